// Evaluates numbers over views, in plain 64-bit loops. It first looks at the sizes of the operands, and declines where
// a result could outgrow those. So whatever it gives is exact, and the engine's program would have met no fault in it.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "cpu/vector_loops.hpp"
#include "exec/views/view_batch.hpp"
#include "logical/expression.hpp"

namespace saltjoin {

// Sums of this many bits still fit a word, with room for one more addition.
constexpr std::uint32_t kMostUnitBits = 61;

struct Units {
  cpu::Operand operand;
  std::uint32_t scale = 0;
  const std::uint8_t* are_valid = nullptr;  // As in a ColumnView.
};

class ViewValues {
 public:
  // `ids` names the columns of `rows`, which gain the texts that it parses. Both outlive it, and its results lie in the
  // arena.
  ViewValues(ViewBatch& rows, const ColumnIds& ids, char point, Arena& arena)
      : rows_(rows), ids_(ids), point_(point), arena_(arena) {}

  // Null if the rows lack the column.
  [[nodiscard]] const ColumnView* column(ColumnId id) const;
  // A date gives its days.
  std::optional<Units> units_of(const Expression& node);
  std::optional<ColumnView> view_of(const Expression& node);
  // Gives both the greater of their scales, if they allow it.
  bool align(Units& a, Units& b);
  const std::uint8_t* both_valid(const Units& a, const Units& b);

 private:
  std::optional<Units> evaluate(const Expression& node);
  std::optional<ColumnView> texts_of(const Expression& number);
  std::optional<Units> load(const ColumnView& view, Type type);
  std::optional<Units> calculate(Op op, Units a, Units b);
  [[nodiscard]] std::uint32_t bits_of(const Units& units) const;

  ViewBatch& rows_;
  const ColumnIds& ids_;
  char point_;
  Arena& arena_;
  std::vector<std::pair<const Expression*, Units>> known_;
};

}  // namespace saltjoin
