#include "io/text/header_guess.hpp"

#include <algorithm>

#include "io/text/lines.hpp"

namespace saltjoin {
namespace {

using Value = Sample::Value;

bool holds_number(const Sample& sample, const SampleRow& row) {
  return std::ranges::count(sample.values_of(row), Value::kNumber) != 0;
}

std::size_t row_with_names(const Sample& sample, const WantedNames& names) {
  const std::span<const SampleRow> rows = sample.rows();
  std::uint32_t fullest = rows[0].filled_fields;
  for (std::size_t at = 1; at < rows.size(); ++at) {
    if (rows[at].filled_fields > fullest && sample.holds_names(rows[at], names)) return at;
    fullest = std::max(fullest, rows[at].filled_fields);
  }
  return 0;
}

bool is_title(const Sample& sample, std::size_t at) {
  const SampleRow& row = sample.rows()[at];
  std::uint32_t width = row.width();
  std::uint32_t filled = row.filled_fields;
  if (!row.is_good()) {  // A title may hold quotes anywhere.
    Dialect unquoted = sample.dialect();
    unquoted.quotes = QuoteRule::kNone;
    filled = 0;
    const auto count_filled = [&](std::uint32_t /*index*/, Field field) { filled += field.begin != field.end ? 1 : 0; };
    width = splitter_of(row.text(), unquoted, true).split(0, count_filled).fields;
  }
  return (filled <= 1 || 2 * width < sample.commonest_width()) &&
         std::ranges::any_of(sample.rows().subspan(at + 1),
                             [&](const SampleRow& later) { return later.is_good() && later.filled_fields > filled; });
}

// Rows that look like titles may be the sparse or narrow start of the table. Then the first full row goes on with their
// numbers, or nothing follows it.
std::size_t first_row_below_titles(const Sample& sample) {
  const std::span<const SampleRow> rows = sample.rows();
  std::size_t first = 0;
  while (is_title(sample, first)) ++first;
  if (first < 2 || rows[first - 1].width() != rows[first - 2].width()) return first;
  if (first + 1 < rows.size() && !sample.share_numbers(rows[first - 1], rows[first])) return first;
  std::size_t start = first - 1;
  while (start != 0 && rows[start - 1].width() == rows[start].width()) --start;
  return start;
}

// Whether a column has text in that row and numbers below it. It does not count if it also has numbers in several rows
// from `above` on: the text is then an odd value in the middle of the table.
bool heads_numbers(const Sample& sample, std::size_t above, std::size_t at) {
  const std::span<const SampleRow> rows = sample.rows();
  const std::vector<Value> values = sample.values_of(rows[at]);
  const std::vector<bool> numbers_below = sample.number_columns(rows.subspan(at + 1), rows[at].width());
  std::vector<int> numbers_above(values.size());
  for (const SampleRow& row : rows.subspan(above, at - above)) {
    const std::vector<Value> earlier = sample.values_of(row);
    for (std::size_t column = 0; column < std::min(earlier.size(), values.size()); ++column) {
      numbers_above[column] += earlier[column] == Value::kNumber ? 1 : 0;
    }
  }
  for (std::size_t column = 0; column < values.size(); ++column) {
    if (values[column] == Value::kText && numbers_below[column] && numbers_above[column] < 2) return true;
  }
  return false;
}

}  // namespace

std::size_t guess_header(const Sample& sample, const WantedNames& names) {
  if (!names.empty()) return row_with_names(sample, names);
  const std::span<const SampleRow> rows = sample.rows();
  const std::size_t first = first_row_below_titles(sample);
  if (!rows[first].is_good()) return first;
  std::uint32_t fullest = rows[first].filled_fields;
  for (std::size_t at = first + 1; at < rows.size(); ++at) {
    if (rows[at].filled_fields <= fullest || !rows[at].is_good()) continue;
    if (!holds_number(sample, rows[at]) && heads_numbers(sample, first + 1, at)) return at;
    fullest = rows[at].filled_fields;
  }
  return first;
}

bool has_text_above_numbers(const Sample& sample, std::size_t row) { return heads_numbers(sample, row, row); }

bool resembles_data(const Sample& sample, const SampleRow& row, const SampleRow& typical) {
  if (!row.is_good()) return row.filled_fields != 0;
  if (row.filled_fields < 2) return false;
  return holds_number(sample, typical) ? sample.share_numbers(row, typical) : 2 * row.width() >= typical.width();
}

}  // namespace saltjoin
