// Expressions as engines run them: a straight list of instructions, without jumps.
//
// Where one part of an expression guards another, as in `y <> 0 and x / y > 1`, a kGuard instruction narrows the set
// of rows, and the instructions under it run for those rows alone. Values lie in slots, which are numbered so:
//
//   | the input columns | the constants | registers |
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/plans.hpp"
#include "row/operation.hpp"

namespace saltjoin {

struct EvaluationSettings {
  char point = '.';
  bool bad_numbers_are_null = false;
};

struct Program {
  struct Constant {
    Type type = Type::kText;
    bool is_null = false;
  };

  std::uint32_t columns = 0;
  std::vector<Constant> constants;
  Texts constant_cells;  // The bytes of each constant, as a column of its type holds them.
  std::uint32_t registers = 0;
  std::uint32_t guards = 1;
  std::vector<Instruction> instructions;
  std::uint32_t results = 0;     // The columns that its kStore instructions make.
  std::uint32_t kept_guard = 0;  // For a filter: the guard that the true rows pass.
  EvaluationSettings settings;

  [[nodiscard]] std::uint32_t first_register() const { return columns + static_cast<std::uint32_t>(constants.size()); }
  [[nodiscard]] Cell constant(std::uint32_t index) const {
    const Cell cell = constant_cells.view()[index];
    return constants[index].is_null ? as_null(cell) : cell;
  }
};

struct Fault {
  std::uint32_t row = 0;
  std::uint32_t instruction = 0;
  FaultKind kind = FaultKind::kNone;
  std::string value;  // The start of the text that could not be read, for the kinds that have one.

  static constexpr std::uint32_t kMostValueBytes = 200;
};

// What a program met in a batch of rows.
struct Incidents {
  RowCount bad_values = 0;     // Those that --bad-numbers null made null.
  bool has_rounded = false;    // A number had to lose decimals to fit 38 digits.
  std::optional<Fault> fault;  // The first in the first faulty row. Its value counted as null.
};

}  // namespace saltjoin
