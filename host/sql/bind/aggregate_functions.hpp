// SQL's aggregate functions, in terms of the few totals that a group or a window's frame can have: counts, sums and
// extremes. A mean is a sum over a count, so it can be merged, and so can a variance.
#pragma once

#include "logical/ordered_aggregates.hpp"
#include "sql/bind/expression_binder.hpp"

namespace saltjoin::sql {

// Makes totals of some rows: those of each group, or of each frame.
class Totals : public AggregatedRows {
 public:
  // `function` is none of kAvg, kMinText and kMaxText. Only a count of rows has no argument.
  virtual ColumnId total(Function function, std::optional<Value> argument, bool is_distinct, std::string_view text) = 0;
  // One of the values of a set of rows that no total reaches beyond.
  virtual ColumnId any_value(Value argument) = 0;

  ColumnId least(Term value, std::string_view text) final {
    return total(Function::kMin, typed_value(std::move(value)), false, text);
  }
  [[nodiscard]] virtual bool is_window() const = 0;
};

Value bind_aggregate(ExpressionBinder& binder, const Syntax& call, Totals& totals);

}  // namespace saltjoin::sql
