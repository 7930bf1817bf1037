// Some rows of a result as an aligned table, for a person to look at.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/column_type.hpp"

namespace saltjoin {

// The rows that are shown of a result, which may have many more.
struct Excerpt {
  using Row = std::vector<std::optional<std::string>>;  // The values as text. None is a null.

  std::vector<NamedColumn> columns;
  std::vector<Row> first_rows;
  std::vector<Row> last_rows;         // Empty if the first are all, or if the end is not known.
  std::optional<std::uint64_t> rows;  // In the whole result, if that is known.
};

struct TableStyle {
  std::optional<std::size_t> width;  // In a terminal's cells. Texts are cut to fit it, and then columns are left out.
  bool dims = false;                 // Types, nulls and lines are faint.
};

// A value as an Excerpt keeps it: only the start of a long one.
std::string excerpt_of(std::string_view value);
// A decimal whose digits show only in its values is just "decimal".
std::string type_label(const ColumnType& type);
bool is_aligned_right(const ColumnType& type);

// Counts the rows, and says how many rows and columns are shown if those are not all.
std::string count_line(const Excerpt& excerpt, std::size_t shown_columns);
// That is its last line.
std::string draw_table(const Excerpt& excerpt, const TableStyle& style);

}  // namespace saltjoin
