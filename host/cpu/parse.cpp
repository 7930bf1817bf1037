// Text to cells, row by row, by the grammar in row/text/split.hpp. Most batches are simple enough for fast_parse()
// instead.
#include <algorithm>

#include "cpu/cells.hpp"
#include "cpu/stages.hpp"
#include "cpu/structural_index.hpp"

namespace saltjoin::cpu {
namespace {

// A cursor in the positions of the structural bytes. These lie between two sentinels: -1, and the text's size. It
// mostly moves on by one. After a quote fault it jumps far, and then searches, or a run of bad rows would take
// quadratic time.
struct StructuralFinder {
  std::span<const std::uint32_t> positions;
  const std::uint32_t* next = positions.data();

  std::uint32_t operator()(std::uint32_t at) {
    if (*next < at) ++next;
    if (*next < at || next[-1] + 1 > at) [[unlikely]] {
      seek(at);
    }
    return *next;
  }

  [[gnu::noinline]] void seek(std::uint32_t at) {
    const std::uint32_t* const end = positions.data() + positions.size();
    const std::uint32_t* first = next;
    const std::uint32_t* last = next;
    for (std::ptrdiff_t step = 2; first[-1] + 1 > at; step *= 2) first -= std::min(step, first - positions.data());
    for (std::ptrdiff_t step = 2; *last < at; step *= 2) last += std::min(step, end - last);
    next = std::lower_bound(first, last, at);
  }
};

// A file may lack some of its input's columns.
std::uint32_t column_count(const ParsePlan& plan) {
  std::uint32_t count = plan.width;
  for (const std::uint32_t column : plan.column_order) count = std::max(count, column + 1);
  for (const FieldRequest& request : plan.requests) {
    count = std::max({count, request.first + 1, request.last + 1});
  }
  return count;
}

[[gnu::flatten]] Parsed split_rows(Arena& arena, Text text, const ParsePlan& plan, const RowRules& rules,
                                   std::uint32_t* structurals) {
  const StructuralCounts counts = find_structurals(text, plan.dialect, plan.other_delimiters(), structurals);
  structurals[counts.structurals] = text.size;
  std::size_t most_rows = (counts.structurals + 1) / (plan.dialect.may_lack_fields() ? 1 : plan.width) + 1;
  if (!rules.dialect.cr_ends_rows) most_rows = std::min<std::size_t>(most_rows, counts.line_feeds + 1);
  std::vector<Cell*> columns(plan.requests.size());
  for (Cell*& column : columns) column = arena.take<Cell>(most_rows);
  auto* row_lines = arena.take<std::uint32_t>(most_rows);
  const std::uint32_t spare = column_count(plan);  // Takes the fields of a row that is too wide.
  auto* fields = arena.take<Field>(spare + 1);
  std::fill_n(fields, spare, absent_field());
  const auto column_of = [order = plan.column_order.data(), ordered = plan.column_order.size(),
                          spare](std::uint32_t field) {
    return field < ordered ? order[field] : ordered == 0 ? lesser(field, spare) : spare;
  };
  const auto keep_field = [fields, column_of](std::uint32_t index, Field field) { fields[column_of(index)] = field; };

  TextPool pool(arena);
  Parsed parsed{.rows = {0, {columns.begin(), columns.end()}}, .row_lines = row_lines};
  RowSplitter splitter(text, rules.dialect, StructuralFinder{{structurals, counts.structurals}});
  for (std::uint32_t quoted_until = 0; parsed.consumed < text.size;) {
    const std::uint32_t begin = parsed.consumed;
    Split row = splitter.split(begin, keep_field, quoted_until);
    if (row.lines > 1 && quoted_until > begin) row = splitter.split(begin, keep_field);
    if (row.verdict == Verdict::kGood) {
      row.verdict = judge_row(splitter, text, begin, row.fields, fields[column_of(0)], rules);
    }

    if (row.verdict == Verdict::kGood) [[likely]] {
      for (std::uint32_t field = row.fields; field < plan.width; ++field) keep_field(field, absent_field());
      for (std::size_t column = 0; column < columns.size(); ++column) {
        columns[column][parsed.rows.count] = project(text.data, fields, plan.requests[column], rules, From{&pool});
      }
      row_lines[parsed.rows.count++] = parsed.lines;
    } else if (row.verdict == Verdict::kBlank) {
      ++parsed.blank_rows;
    } else if (row.verdict == Verdict::kComment) {
      ++parsed.comment_lines;
    } else if (row.verdict == Verdict::kIncomplete) {
      break;
    } else {
      parsed.bad_rows.push_back({begin, row.end, parsed.lines, row.fields, row.verdict});
      quoted_until = std::max(quoted_until, row.last_quoted_line);
      if (!plan.skips_bad_rows) break;
    }
    parsed.consumed = row.next;
    parsed.lines += row.lines;
  }
  return parsed;
}

// The cells are the parser's own, so it may change them. Within parse(), this loop would have no registers left.
[[gnu::noinline]] void null_the_words(const ParsePlan& plan, Parsed& parsed) {
  for (std::size_t column = 0; column < plan.requests.size(); ++column) {
    const FieldRequest& request = plan.requests[column];
    if (!request.nulls_words()) continue;
    const NullWords words = request.null_words;
    for (Cell& cell : std::span(const_cast<Cell*>(parsed.rows.columns[column]), parsed.rows.count)) {
      if (!is_null_word(cell, words)) [[likely]] {
        continue;
      }
      cell = as_null(cell);
      parsed.null_words += request.counts_null_words ? 1 : 0;
    }
  }
}

}  // namespace

Parsed parse(Arena& arena, Text text, const ParsePlan& plan, bool cr_ends_rows) {
  const RowRules rules = plan.rules(cr_ends_rows);
  std::uint32_t* structurals = arena.take<std::uint32_t>(text.size + kBlockBytes + 2) + 1;
  structurals[-1] = ~std::uint32_t{0};
  const std::optional<Batch> rows = fast_parse(arena, text, plan, rules, structurals);
  Parsed parsed = rows ? Parsed{.rows = *rows, .consumed = text.size, .lines = rows->count}
                       : split_rows(arena, text, plan, rules, structurals);
  null_the_words(plan, parsed);
  return parsed;
}

}  // namespace saltjoin::cpu
