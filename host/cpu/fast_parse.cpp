// The fast path of parsing. If every line of a batch is a good row, field f of row r ends at separator r * width + f,
// so the cells are cut column by column, without the grammar. Only the fields that hold a quote, an escape or some
// delimiter then go through project().
#include <algorithm>
#include <bit>

#include "cpu/cells.hpp"
#include "cpu/stages.hpp"
#include "cpu/structural_index.hpp"

namespace saltjoin::cpu {
namespace {

Cell span_of(const char* data, std::uint32_t size, std::uint32_t if_empty) {
  return {data, size, size == 0 ? if_empty : 0};
}

class FastParser {
 public:
  FastParser(Arena& arena, Text text, const ParsePlan& plan, const RowRules& rules, const std::uint32_t* structurals,
             Separators found)
      : arena_(arena),
        pool_(arena),
        text_(text),
        plan_(plan),
        rules_(rules),
        structurals_(structurals),
        found_(found),
        may_keep_quotes_(plan.other_delimiters()[0] == plan.dialect.delimiter &&
                         !Format{plan.dialect.delimiter}.for_hadoop() && plan.dialect.escapes != EscapeRule::kAll &&
                         !plan.dialect.keeps_empty_text) {}

  [[nodiscard]] bool has_only_good_rows() const {
    const std::size_t width = plan_.width;
    if (found_.structurals != found_.line_feeds * width) return false;
    const char* text = text_.data;
    const std::uint32_t most_bytes = rules_.dialect.max_row_bytes;
    if (rules_.dialect.ends_in_delimiter && !last_fields_are_empty()) return false;
    // The first bytes of rows that may be blank, be a comment or repeat the header.
    std::array<bool, 256> is_suspect{};
    const char header_start = rules_.header.count == 0 ? ' ' : *rules_.header[0].data;
    for (const unsigned char byte : {' ', '\r', '\n', '"', '\xEF', rules_.dialect.delimiter, header_start,
                                     rules_.dialect.escape_byte(), rules_.dialect.comment[0]}) {
      is_suspect[byte] = true;
    }
    for (const std::uint32_t *row = structurals_, *last = structurals_ + found_.structurals; row != last;
         row += width) {
      const std::uint32_t begin = row[-1] + 1;
      const std::uint32_t end = row[width - 1];
      if (text[end] != '\n' || end - begin > most_bytes) return false;
      if (!is_suspect[static_cast<unsigned char>(text[begin])]) [[likely]] {
        continue;
      }
      const bool is_plainly_quoted = text[begin] == '"' && !is_suspect[static_cast<unsigned char>(text[begin + 1])];
      if (!(found_.has_quoted && is_plainly_quoted) && !is_good(row)) return false;
    }
    return true;
  }

  Batch cut(const std::uint64_t* special) {
    for (const FieldRequest& request : plan_.requests) {
      const std::span cells(columns_.emplace_back(arena_.take<Cell>(found_.line_feeds)), found_.line_feeds);
      cut_spans(cells, request);
      request.first == request.last ? finish_fields(cells, request) : finish_runs(cells, request);
    }
    if (found_.has_special) redo_special(special);
    return {found_.line_feeds, {columns_.begin(), columns_.end()}};
  }

 private:
  // An empty key or value is null, except in Hive's text. Empty output text is only text.
  [[nodiscard]] std::uint32_t flag_if_empty(const FieldRequest& request) const {
    return request.form == Form::kText || (rules_.dialect.is_hives && !rules_.value_nulls.contains({})) ? 0U : kNull;
  }

  // Few values are as long as the one text for null, and begin as it does.
  static void mark_nulls(std::span<Cell> cells, Cell null) {
    for (Cell& cell : cells) {
      if (cell.size == null.size && *cell.data == *null.data && compare_bytes(cell, null) == 0) [[unlikely]] {
        cell = as_null(cell);
      }
    }
  }

  // The field that ends at this separator.
  [[nodiscard]] Field field_before(const std::uint32_t* separator) const {
    const std::uint32_t begin = separator[-1] + 1;
    const std::uint32_t end =
        *separator - (found_.has_returns && *separator != begin && text_.data[*separator - 1] == '\r' ? 1 : 0);
    const std::uint32_t quotes = found_.has_quoted && text_.data[begin] == '"' ? 1 : 0;
    return {begin + quotes, end - quotes, quotes != 0, false};
  }

  [[nodiscard]] bool is_good(const std::uint32_t* row) const {
    RowSplitter splitter(text_, rules_.dialect, ByteFinder{text_, rules_.dialect});
    const std::uint32_t begin = row[-1] + 1;
    return !splitter.is_comment(begin) && !splitter.is_blank(begin, field_before(row + plan_.width - 1).end) &&
           judge_row(splitter, text_, begin, plan_.width, field_before(row), rules_) == Verdict::kGood;
  }

  [[nodiscard]] bool last_fields_are_empty() const {
    for (std::size_t end = plan_.width - 1; end < found_.structurals; end += plan_.width) {
      if (const Field last = field_before(structurals_ + end); last.begin != last.end) return false;
    }
    return true;
  }

  void cut_spans(std::span<Cell> cells, const FieldRequest& request) const {
    const std::size_t width = plan_.width;
    const char* text = text_.data;
    const std::uint32_t* before = structurals_ + request.first - 1;
    const std::uint32_t* after = structurals_ + request.last;
    const std::uint32_t if_empty = flag_if_empty(request);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      const std::uint32_t begin = before[row * width] + 1;
      cells[row] = span_of(text + begin, after[row * width] - begin, if_empty);
    }
    if (!found_.has_returns || request.last + 1 != width) return;
    for (Cell& cell : cells) {
      cell = span_of(cell.data, cell.size - (cell.size != 0 && cell.data[cell.size - 1] == '\r' ? 1 : 0), if_empty);
    }
  }

  void finish_fields(std::span<Cell> cells, const FieldRequest& request) {
    if (found_.has_quoted) {
      const std::uint32_t if_empty = flag_if_empty(request);
      for (Cell& cell : cells) {
        const std::uint32_t quotes = *cell.data == '"' ? 1 : 0;
        cell = span_of(cell.data + quotes, cell.size - 2 * quotes, if_empty);
      }
    }
    if (request.form != Form::kText) {
      const bool loosens = request.form == Form::kKey && rules_.normalization.any();
      if (!loosens && rules_.value_nulls.count == 0) return;
      if (!loosens && rules_.value_nulls.count == 1) return mark_nulls(cells, rules_.value_nulls[0]);
      for (Cell& cell : cells) {
        if (cell.size != 0) cell = project_value(cell, request.form, rules_, From{&pool_});
      }
    } else if (request.format.only_field) {
      for (Cell& cell : cells) {
        const Field field{0, cell.size, false, false};
        cell = project_text(cell.data, &field, {.format = request.format}, rules_, From{&pool_});
      }
    }
  }

  // Several fields in one cell are put together again if they have quotes or the wrong delimiter.
  void finish_runs(std::span<Cell> cells, const FieldRequest& run) {
    const bool keeps_delimiter = run.format.delimiter == rules_.dialect.delimiter;
    if (keeps_delimiter && !found_.has_quoted) return;
    const std::uint32_t* first = structurals_ + run.first;
    for (Cell& cell : cells) {
      const std::span ends(std::exchange(first, first + plan_.width), run.last - run.first + 1);
      const auto is_quoted = [&](const std::uint32_t& end) { return field_before(&end).quoted; };
      if (keeps_delimiter && std::ranges::none_of(ends, is_quoted)) continue;
      char* const start = pool_.take(cell.size + 1);
      char* to = start;
      for (const std::uint32_t& end : ends) {
        const Field field = field_before(&end);
        to = copy_over(to, {text_.data + field.begin, field.end - field.begin, 0});
        *to++ = run.format.delimiter;
      }
      cell = {start, static_cast<std::uint32_t>(to - start - 1), 0};
    }
  }

  void redo_special(const std::uint64_t* special) {
    const std::size_t width = plan_.width;
    auto* fields = arena_.take<Field>(width);
    std::size_t row = 0;
    std::size_t field = width;  // None: no row is at hand.
    for (std::uint32_t block = 0; block < text_.size; block += kBlockBytes) {
      for (std::uint64_t bits = *special++; bits != 0; bits &= bits - 1) {
        const std::uint32_t at = block + std::countr_zero(bits);
        if (field == width || at > structurals_[row * width + width - 1]) {
          if (field != width) redo_row(row, fields);
          while (at > structurals_[row * width + width - 1]) ++row;
          for (field = width; field != 0; --field)
            fields[field - 1] = field_before(structurals_ + row * width + field - 1);
        }
        while (at > structurals_[row * width + field]) ++field;
        fields[field].special = true;
      }
    }
    redo_row(row, fields);
  }

  [[gnu::flatten]] void redo_row(std::size_t row, const Field* fields) {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const FieldRequest& request = plan_.requests[column];
      if (std::ranges::any_of(fields + request.first, fields + request.last + 1, &Field::special)) {
        Cell& cell = columns_[column][row];
        if (!keep_quotes(fields, request, cell)) cell = project(text_.data, fields, request, rules_, From{&pool_});
      }
    }
  }

  // From CSV to CSV, a quoted field that is special holds a delimiter or a quote, and so keeps its quotes. If the run
  // has no other quoted or special field, it is written as it came, but for Spark's \" that becomes "". False if not.
  bool keep_quotes(const Field* fields, const FieldRequest& run, Cell& cell) {
    if (!may_keep_quotes_ || run.form != Form::kText || !run.format.quotes || run.format.escapes != EscapeRule::kNone) {
      return false;
    }
    const std::span own(fields + run.first, fields + run.last + 1);
    if (std::ranges::any_of(own, [](Field field) { return field.quoted != field.special; })) return false;
    const std::uint32_t begin = own.front().begin - (own.front().quoted ? 1 : 0);
    cell = {text_.data + begin, own.back().end + (own.back().quoted ? 1 : 0) - begin, 0};
    if (rules_.dialect.escapes == EscapeRule::kNone) return true;
    const std::string_view text = text_of(cell);
    std::size_t at = text.find('\\');
    if (at == std::string_view::npos) return true;
    char* const copy = pool_.take(cell.size);
    copy_over(copy, cell);
    cell.data = copy;
    for (; at != std::string_view::npos; at = text.find('\\', at + 2)) {
      if (text[at + 1] != '"') return false;
      copy[at] = '"';
    }
    return true;
  }

  Arena& arena_;
  TextPool pool_;
  Text text_;
  const ParsePlan& plan_;
  const RowRules& rules_;
  const std::uint32_t* structurals_;
  Separators found_;
  bool may_keep_quotes_;
  std::vector<Cell*> columns_;
};

bool has_fast_path(const ParsePlan& plan) {
  const Dialect& dialect = plan.dialect;
  const auto marks_nulls = [](const FieldRequest& request) { return request.format.marks_nulls(); };
  return !dialect.has_wide_gaps() && dialect.quote == '"' && dialect.comment[0] != '"' && plan.column_order.empty() &&
         std::ranges::none_of(plan.requests, marks_nulls);
}

}  // namespace

std::optional<Batch> fast_parse(Arena& arena, Text text, const ParsePlan& plan, const RowRules& rules,
                                std::uint32_t* structurals) {
  if (text.size == 0 || text.data[text.size - 1] != '\n' || !has_fast_path(plan)) return std::nullopt;
  auto* special = arena.take<std::uint64_t>(text.size / kBlockBytes + 1);
  const std::optional<Separators> found =
      find_separators(text, plan.dialect, plan.other_delimiters(), structurals, special);
  if (!found) return std::nullopt;
  FastParser parser(arena, text, plan, rules, structurals, *found);
  return parser.has_only_good_rows() ? std::optional(parser.cut(special)) : std::nullopt;
}

}  // namespace saltjoin::cpu
