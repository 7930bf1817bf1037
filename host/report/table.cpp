#include "report/table.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <limits>

#include "job/message.hpp"

namespace saltjoin {
namespace {

constexpr std::string_view kEllipsis = "…";
constexpr std::size_t kGapWidth = 3;  // Between two columns.

struct Glyph {
  std::size_t bytes;
  std::size_t width;
};

// The first character of a printable text. Terminals follow wcwidth(), which differs from utf8proc in two kinds.
Glyph first_glyph(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto bytes = static_cast<std::size_t>(
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code));
  const bool ends_hangul_syllable = code >= 0x1160 && code <= 0x11FF;
  if (ends_hangul_syllable) return {bytes, 0};
  if (utf8proc_category(code) == UTF8PROC_CATEGORY_MC) return {bytes, 1};
  return {bytes, static_cast<std::size_t>(utf8proc_charwidth(code))};
}

// The longest start of a printable text that has at most `most` cells.
Glyph start_within(std::string_view text, std::size_t most) {
  Glyph start{0, 0};
  while (start.bytes < text.size()) {
    const Glyph next = first_glyph(text.substr(start.bytes));
    if (start.width + next.width > most) break;
    start = {start.bytes + next.bytes, start.width + next.width};
  }
  return start;
}

std::size_t width_of(std::string_view text) {
  return start_within(text, std::numeric_limits<std::size_t>::max()).width;
}

struct TableCell {
  std::string text;  // Printable.
  bool is_faint = false;
};

struct TableColumn {
  std::vector<TableCell> cells;  // Its name, its type, and its rows.
  bool aligns_right = false;
  std::size_t width = 0;
  std::size_t least_width = 0;
};

TableColumn column_of(const Excerpt& excerpt, std::size_t number) {
  constexpr std::size_t kLeastTextWidth = 12;
  const auto& [name, type] = excerpt.columns[number];
  TableColumn column{{{printable(excerpt_of(name))}, {printable(type_label(type)), true}}, is_aligned_right(type)};
  const auto add = [&](const std::vector<Excerpt::Row>& rows) {
    for (const Excerpt::Row& row : rows)
      column.cells.push_back({printable(row[number].value_or("NULL")), !row[number]});
  };
  add(excerpt.first_rows);
  if (excerpt.rows != excerpt.first_rows.size()) column.cells.push_back({"⋮", true});
  add(excerpt.last_rows);
  // A part of a number or of a time would mislead.
  const bool stays_whole = !type.is_text() && !type.is_nested() && type.kind != ColumnType::Kind::kBinary;
  for (std::size_t line = 0; line < column.cells.size(); ++line) {
    const std::size_t width = width_of(column.cells[line].text);
    column.width = std::max(column.width, width);
    column.least_width =
        std::max(column.least_width, stays_whole && line > 1 ? width : std::min(width, kLeastTextWidth));
  }
  return column;
}

// Keeps as many of the outer columns as fit, and puts one of dots in place of the others. Gives the number kept.
std::size_t drop_columns(std::vector<TableColumn>& columns, std::size_t width) {
  std::size_t needed = 0;
  for (const TableColumn& column : columns) needed += column.least_width + kGapWidth;
  if (needed <= width + kGapWidth || columns.size() == 1) return columns.size();
  std::size_t used = columns[0].least_width + kGapWidth + 1;
  std::size_t left = 1;
  std::size_t right = columns.size();
  const auto takes = [&](std::size_t column) {
    const bool fits = used + kGapWidth + columns[column].least_width <= width;
    if (fits) used += kGapWidth + columns[column].least_width;
    return fits;
  };
  for (bool has_grown = true; has_grown && left + 1 < right;) {
    has_grown = takes(right - 1);
    if (has_grown) --right;
    if (left + 1 >= right || !takes(left)) continue;
    ++left;
    has_grown = true;
  }
  const std::size_t kept = left + columns.size() - right;
  columns[left] = {std::vector<TableCell>(columns[0].cells.size(), {std::string(kEllipsis), true}), false, 1, 1};
  columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(left + 1),
                columns.begin() + static_cast<std::ptrdiff_t>(right));
  return kept;
}

// The widest columns give way first. In a very narrow terminal the first column is cut whatever it holds.
void narrow_columns(std::vector<TableColumn>& columns, std::size_t width) {
  std::size_t total = kGapWidth * (columns.size() - 1);
  for (const TableColumn& column : columns) total += column.width;
  const auto spare_width = [](const TableColumn& own) { return own.width > own.least_width ? own.width : 0; };
  for (; total > width; --total) {
    TableColumn& widest = *std::ranges::max_element(columns, {}, spare_width);
    if (widest.width <= 1) return;
    --widest.width;
  }
}

std::string faint(const std::string& text, const TableStyle& style) {
  return style.dims ? "\033[2m" + text + "\033[0m" : text;
}

std::string draw_cell(const TableColumn& column, const TableCell& cell, const TableStyle& style) {
  std::string text = cell.text;
  if (width_of(text) > column.width)
    text = text.substr(0, start_within(text, column.width - 1).bytes).append(kEllipsis);
  const std::string padding(column.width - width_of(text), ' ');
  if (cell.is_faint) text = faint(text, style);
  return column.aligns_right ? padding + text : text + padding;
}

std::string draw_line(const std::vector<TableColumn>& columns, std::size_t number, const TableStyle& style) {
  std::string line;
  for (const TableColumn& column : columns)
    line += (&column == columns.data() ? "" : " " + faint("│", style) + " ") +
            draw_cell(column, column.cells[number], style);
  return line.erase(line.find_last_not_of(' ') + 1) + "\n";
}

std::string draw_rule(const std::vector<TableColumn>& columns, const TableStyle& style) {
  std::string rule;
  for (const TableColumn& column : columns) {
    if (!rule.empty()) rule += "─┼─";
    for (std::size_t cell = 0; cell < column.width; ++cell) rule += "─";
  }
  return faint(rule, style) + "\n";
}

}  // namespace

std::string count_line(const Excerpt& excerpt, std::size_t shown_columns) {
  const std::size_t shown_rows = excerpt.first_rows.size() + excerpt.last_rows.size();
  std::string line = excerpt.rows ? counted(*excerpt.rows, "row") : "the first " + counted(shown_rows, "row");
  if (excerpt.rows && *excerpt.rows != shown_rows) line += fmt::format(" ({} shown)", shown_rows);
  if (shown_columns != excerpt.columns.size())
    line += fmt::format(", {} ({} shown)", counted(excerpt.columns.size(), "column"), shown_columns);
  return line;
}

std::string excerpt_of(std::string_view value) {
  constexpr std::size_t kMostBytes = 1000;
  if (value.size() <= kMostBytes) return std::string(value);
  std::size_t cut = kMostBytes;
  while (cut > kMostBytes - 3 && (value[cut] & 0xC0) == 0x80) --cut;
  return std::string(value.substr(0, cut)).append(kEllipsis);
}

std::string type_label(const ColumnType& type) {
  return type.kind == ColumnType::Kind::kDecimal && type.precision == 0 ? "decimal" : type.name();
}

bool is_aligned_right(const ColumnType& type) {
  using Kind = ColumnType::Kind;
  return type.kind == Kind::kInteger || type.kind == Kind::kDecimal || type.kind == Kind::kFloat;
}

std::string draw_table(const Excerpt& excerpt, const TableStyle& style) {
  if (excerpt.columns.empty()) return count_line(excerpt, 0) + "\n";
  std::vector<TableColumn> columns;
  for (std::size_t number = 0; number < excerpt.columns.size(); ++number) columns.push_back(column_of(excerpt, number));
  std::size_t shown_columns = columns.size();
  if (style.width) {
    shown_columns = drop_columns(columns, *style.width);
    narrow_columns(columns, *style.width);
  }
  std::string table = draw_line(columns, 0, style) + draw_line(columns, 1, style) + draw_rule(columns, style);
  for (std::size_t line = 2; line < columns[0].cells.size(); ++line) table += draw_line(columns, line, style);
  return table + count_line(excerpt, shown_columns) + "\n";
}

}  // namespace saltjoin
