#include "io/text/sniffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "io/fs/job_outputs.hpp"
#include "io/text/bad_rows.hpp"
#include "job/message.hpp"
#include "job/syntax.hpp"
#include "row/format.hpp"
#include "row/number.hpp"

namespace saltjoin {
namespace {

constexpr std::string_view kCandidates = "\x01\t,;|";  // A tie goes to the first of Hadoop's two.
constexpr std::uint32_t kMostColumns = 1'000'000;

bool is_hadoops(char delimiter) { return Format{delimiter}.for_hadoop(); }

// The first rows of an input in one dialect. They may reach over several files.
struct Sample {
  Dialect dialect;
  Head* head = nullptr;               // The first file that has rows,
  std::vector<HeadRow> rows;          // and its rows.
  std::vector<std::uint32_t> widths;  // Of all rows; 0 for a bad one.
};

Sample sample_of(const std::function<Head*(std::size_t)>& head_of, Dialect dialect) {
  Sample sample{dialect};
  for (std::size_t file = 0; sample.widths.size() < kFirstRows; ++file) {
    Head* head = head_of(file);
    if (head == nullptr) break;
    const std::vector<HeadRow> rows = head->rows(dialect, kFirstRows - sample.widths.size());
    for (const HeadRow& row : rows) sample.widths.push_back(row.is_good() ? row.split.fields : 0);
    if (sample.rows.empty() && !rows.empty()) sample = {dialect, head, rows, sample.widths};
    if (!head->is_whole()) break;
  }
  return sample;
}

// The first among equals; 1 if no row is good.
std::uint32_t commonest(const std::vector<std::uint32_t>& widths) {
  std::uint32_t best = 1;
  std::ptrdiff_t best_count = 0;
  for (const std::uint32_t width : widths) {
    if (const auto count = std::ranges::count(widths, width); width != 0 && count > best_count) {
      best = width;
      best_count = count;
    }
  }
  return best;
}

bool holds_names(const Sample& sample, const HeadRow& row, const std::vector<std::string>& names) {
  if (!row.is_good() || row.split.fields > kMostColumns) return false;
  std::unordered_set<std::string> held;
  for (const std::string& field : sample.head->fields_of(row, sample.dialect)) held.insert(loose_name(field));
  return std::ranges::all_of(names, [&](const std::string& name) { return held.contains(loose_name(name)); });
}

const HeadRow& header_row(const Sample& sample, const std::vector<std::string>& names) {
  if (names.empty()) {
    const std::uint32_t width = commonest(sample.widths);
    const auto found = std::ranges::find_if(sample.rows, [&](const HeadRow& row) {
      return row.is_good() && row.split.fields == width && 2 * row.filled_fields >= width;
    });
    return found == sample.rows.end() ? sample.rows[0] : *found;
  }
  std::uint32_t fullest = sample.rows[0].filled_fields;
  for (const HeadRow& row : sample.rows) {
    if (row.filled_fields > fullest && holds_names(sample, row, names)) return row;
    fullest = std::max(fullest, row.filled_fields);
  }
  return sample.rows[0];
}

class ShapeFinder {
 public:
  ShapeFinder(const InputOptions& options, const HeaderRequest& request,
              const std::function<Head*(std::size_t)>& head_of, const Warn& warn)
      : options_(options), request_(request), head_of_(head_of), warn_(warn), name_(printable(options.path)) {}

  SniffedFormat find() {
    sample_ = sample_of(head_of_, dialect_for(find_delimiter(), options_));
    shape_ = {.dialect = sample_.dialect, .has_rows = !sample_.rows.empty(), .has_header = request_.has_header};
    Schema& schema = shape_.schema;
    schema = {.path = options_.path, .names = options_.columns};
    schema.has_names = request_.has_header || !options_.columns.empty();
    schema.width = static_cast<std::uint32_t>(options_.columns.size());
    if (!shape_.has_rows) return shape_;

    const HeadRow& top = request_.has_header ? header_row(sample_, request_.names) : sample_.rows[0];
    if (schema.width == 0) schema.width = request_.has_header ? top.split.fields : commonest(sample_.widths);
    if (std::max(schema.width, request_.has_header ? top.split.fields : 0) > kMostColumns) {
      fail(fmt::format("{}:{}: more than {} columns; --delimiter names the delimiter", printable(sample_.head->name()),
                       top.line, count_text(kMostColumns)));
    }
    note_preamble(top);
    note_causes(top);
    if (request_.has_header) {
      take_header(top);
    } else if (!options_.header) {
      doubt_first_row();
    }
    return shape_;
  }

 private:
  [[nodiscard]] bool yields_named_columns(const Sample& sample) const {
    if (!options_.columns.empty()) {
      return options_.columns.size() > 1 && std::ranges::count(sample.widths, options_.columns.size()) != 0;
    }
    if (request_.names.empty() || sample.rows.empty()) return false;
    const HeadRow& row = header_row(sample, request_.names);
    return row.split.fields > 1 && holds_names(sample, row, request_.names);
  }

  char find_delimiter() {
    if (options_.delimiter) return *options_.delimiter;
    if (delimiter_of_extension(head_of_(0)->name()) == '\t') return '\t';
    std::string fitting;
    std::string naming;
    std::string both;
    for (const char candidate : kCandidates) {
      const Sample sample = sample_of(head_of_, dialect_for(candidate, options_));
      if (sample.rows.empty()) return candidate == kCandidates[0] ? delimiter_of_nothing() : candidate;
      const std::uint32_t width = commonest(sample.widths);
      const bool fits = width > 1 && 2 * std::ranges::count(sample.widths, width) > std::ssize(sample.widths);
      const bool names = yields_named_columns(sample);
      if (fits) fitting += candidate;
      if (names) naming += candidate;
      if (fits && names) both += candidate;
    }
    const std::string& left = fitting.empty() ? naming : both.empty() ? fitting : both;
    if (left.empty()) return kNoDelimiter;
    if (left.size() == 1 || is_hadoops(left[0])) return left[0];
    fail_usage(fmt::format("{}: the delimiter could be {} or {}; say which with --delimiter", name_,
                           delimiter_name(left[0]), delimiter_name(left[1])));
  }

  // An input with no rows has no delimiter, unless its blank rows are made of one.
  [[nodiscard]] char delimiter_of_nothing() const {
    return sample_of(head_of_, dialect_for(kNoDelimiter, options_)).rows.empty() ? kNoDelimiter : kCandidates[0];
  }

  [[nodiscard]] bool any_row_holds(std::string_view bytes) const {
    return std::ranges::any_of(sample_.rows, [&](const HeadRow& row) {
      return sample_.head->text_of(row).find_first_of(bytes) != std::string_view::npos;
    });
  }

  [[nodiscard]] std::string skip_hint(const HeadRow& top, const HeadRow& start) const {
    return fmt::format("line {} is {}: if the table starts at line {}, --skip {} passes over what is above it",
                       top.line, shown(sample_.head->text_of(top)), start.line, start.line - 1);
  }

  void note_preamble(const HeadRow& top) {
    const auto width = options_.columns.empty() ? commonest(sample_.widths) : options_.columns.size();
    const auto start = std::ranges::find_if(sample_.rows, [&](const HeadRow& row) {
      return row.line >= top.line && row.is_good() && row.split.fields == width;
    });
    if (start == sample_.rows.end() || start->line == top.line) return;
    shape_.preamble_lines = start->line - 1;
    shape_.preamble_hint = skip_hint(top, *start);
  }

  // Why a column that the user asks for might be missing.
  void note_causes(const HeadRow& top) {
    std::string& hint = shape_.schema.hint;
    const auto named = std::ranges::find_if(sample_.rows, [&](const HeadRow& row) {
      return row.line > top.line && !request_.names.empty() && holds_names(sample_, row, request_.names);
    });
    if (any_row_holds({"\0", 1})) {
      hint = "its first rows hold NUL bytes: if it is UTF-16 without a BOM, give --encoding UTF-16LE or UTF-16BE";
      warn_(name_ + ": " + hint);
    } else if (named != sample_.rows.end() && !holds_names(sample_, top, request_.names)) {
      hint = skip_hint(top, *named);
    } else if (shape_.schema.width == 1 && any_row_holds(std::string(kCandidates) + " ")) {
      shape_.schema.lacks_delimiter = true;
      hint = fmt::format("it was read as one column, as in {}: --delimiter names what separates its fields",
                         shown(sample_.head->text_of(sample_.rows.back())));
    } else if (!shape_.preamble_hint.empty()) {
      hint = shape_.preamble_hint;
    } else if (request_.has_header && options_.columns.empty()) {
      hint = fmt::format("line {} was taken as its header: --skip N passes over N lines above the real one", top.line);
    }
    if (sample_.dialect.delimiter == kNoDelimiter && any_row_holds(kCandidates)) {
      warn_(name_ + " is read as one column, though a row holds a possible delimiter; --delimiter names one");
    }
  }

  void take_header(const HeadRow& top) {
    if (top.split.verdict == Verdict::kTooLong) {
      fail_too_long(sample_.head->name(), top.line, sample_.dialect.max_row_bytes);
    }
    if (!top.is_good()) {
      fail(
          fmt::format("{}:{}: {} in the header, {}; --skip N passes over lines above the real one, and --quote none "
                      "makes quotes ordinary characters",
                      printable(sample_.head->name()), top.line, cause_of(top.split.verdict, 0, 0),
                      shown(sample_.head->text_of(top))));
    }
    shape_.header = sample_.head->fields_of(top, sample_.dialect);
    shape_.header_file = sample_.head->name();
    if (options_.columns.empty()) shape_.schema.names = shape_.header;
  }

  [[nodiscard]] bool has_text_above_numbers() const {
    const std::uint32_t width = shape_.schema.width;
    std::vector<bool> suspects(width, true);
    std::vector<bool> has_number(width);
    for (const HeadRow& row : sample_.rows) {
      const bool is_first = &row == sample_.rows.data();
      if (!row.is_good() || row.split.fields != width) {
        if (is_first) return false;
        continue;
      }
      const std::vector<std::string> fields = sample_.head->fields_of(row, sample_.dialect);
      for (std::uint32_t column = 0; column < width; ++column) {
        const Cell cell{fields[column].data(), static_cast<std::uint32_t>(fields[column].size()), 0};
        Number number{};
        const bool is_number = read_number(cell, '.', number) || read_number(cell, ',', number);
        const bool is_null = trimmed(cell).size == 0 || std::ranges::count(options_.nulls, fields[column]) != 0;
        if (is_first != (!is_number && !is_null)) suspects[column] = false;
        if (is_number) has_number[column] = true;
      }
    }
    for (std::uint32_t column = 0; column < width; ++column) {
      if (suspects[column] && has_number[column]) return true;
    }
    return false;
  }

  void doubt_first_row() const {
    if (delimiter_of_extension(sample_.head->name()) != ',' && !has_text_above_numbers()) return;
    warn_(fmt::format("{}: its first row, {}, is read as data; --header says whether it is a header", name_,
                      shown(sample_.head->text_of(sample_.rows[0]))));
  }

  const InputOptions& options_;
  const HeaderRequest& request_;
  const std::function<Head*(std::size_t)>& head_of_;
  const Warn& warn_;
  std::string name_;
  Sample sample_;
  SniffedFormat shape_;
};

}  // namespace

Dialect dialect_for(char delimiter, const InputOptions& options) {
  QuoteRule quotes = options.quote == Quoting::kNone ? QuoteRule::kNone : QuoteRule::kRfc4180;
  if (options.quote == Quoting::kAuto && is_hadoops(delimiter)) quotes = QuoteRule::kSameLine;
  return {delimiter, quotes, false, static_cast<std::uint32_t>(options.max_row_size)};
}

SniffedFormat sniff_format(const InputOptions& options, const HeaderRequest& request,
                           const std::function<Head*(std::size_t)>& head_of, const Warn& warn) {
  return ShapeFinder(options, request, head_of, warn).find();
}

std::optional<HeadRow> find_header(Head& head, const SniffedFormat& shape, const HeaderRequest& request,
                                   const Warn& warn) {
  if (!shape.has_header) return std::nullopt;
  const Sample sample = sample_of([&](std::size_t file) { return file == 0 ? &head : nullptr; }, shape.dialect);
  if (sample.rows.empty()) return std::nullopt;
  const auto is_the_header = [&](const HeadRow& row) {
    return row.is_good() && row.split.fields == shape.header.size() &&
           head.fields_of(row, shape.dialect) == shape.header;
  };
  if (is_the_header(sample.rows[0])) return sample.rows[0];
  // A short file cannot tell which width is the commonest, but the first file has told.
  const auto same = std::ranges::find_if(sample.rows, is_the_header);
  const HeadRow& header =
      request.names.empty() && same != sample.rows.end() ? *same : header_row(sample, request.names);
  if (!is_the_header(header)) {
    fail(fmt::format("{}:{}: its header, {}, differs from that of {}", printable(head.name()), header.line,
                     shown(head.text_of(header)), printable(shape.header_file)));
  }
  if (head.name() == shape.header_file) {
    warn(fmt::format("{}: the header is on line {}; what is above it is skipped, from {} on", printable(head.name()),
                     header.line, shown(head.text_of(sample.rows[0]))));
  } else {
    warn(fmt::format("{}: rows above the header are skipped in files after the first", printable(shape.schema.path)));
  }
  return header;
}

}  // namespace saltjoin
