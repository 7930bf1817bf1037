// Compiles expressions to a program for the engines, and words the faults that it meets.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/program.hpp"
#include "logical/columns.hpp"

namespace saltjoin {

struct Compiled {
  // Where an instruction came from.
  struct Origin {
    std::uint32_t expression = 0;
    // Indices into `columns`, for the first two operands: the first column that each is made from, or else the first
    // of the whole expression. None if that reads no column.
    std::optional<std::uint32_t> columns[2];
  };

  Program program;
  ColumnIds columns;               // The program's input, as values.
  std::vector<std::string> texts;  // Each expression, as typed.
  std::vector<Origin> origins;     // For each instruction.
  // It should run on no more rows at a time, because its values may be far larger than its columns.
  std::uint32_t most_rows = 0;

  // The column whose row is to blame for the fault, or none if the expression reads none.
  [[nodiscard]] std::optional<ColumnId> column_of(const Fault& fault) const;
  // The value, the expression, the cause and the way out. The caller puts the place before it.
  [[nodiscard]] std::string describe(const Fault& fault) const;
};

// For Lane::evaluate(): one result for each expression. What they share is computed once.
Compiled compile(std::span<const Expression> expressions, EvaluationSettings settings);

// For Lane::filter(): a row is kept if all conjuncts are true, and each sees only the rows that those before it kept.
Compiled compile_filter(std::span<const Expression> conjuncts, EvaluationSettings settings);

// The options under which the text would be a number, each followed by "; ".
std::string number_format_hints(std::string_view text, char point);

// For a value that is no number: the options that would read it, if any, and else how to pass over it.
std::string bad_number_hint(std::string_view value, char point);
// For a value that is no time: why, or what would read it.
std::string bad_time_hint(std::string_view value);

// These two follow a value and its place.
constexpr std::string_view kLacksDateOrder =
    "may have its day or its month first, and the start of its input does not show which; give --dates dmy or --dates "
    "mdy";
constexpr std::string_view kIsLongField =
    "has over 38 digits, which no number at the start of its input has; --types x:float64 computes with floats";

// For a column whose profile `may_be_grouped`, and which is read as numbers.
std::string grouping_warning(const ColumnInfo& column);

}  // namespace saltjoin
