// SQL's aggregate functions, in terms of the few totals that a group or a window's frame can have: counts, sums and
// extremes. A mean is a sum over a count, so it can be merged, and so can a variance.
#pragma once

#include "sql/bind/expression_binder.hpp"

namespace saltjoin::sql {

// What to sort by for one item of an order.
struct SortValue {
  Value value;
  bool descending = false;
};

// A window function over all rows of a group, or of a window's partition.
struct PartitionCall {
  logical::WindowFunction function = logical::WindowFunction::kRowNumber;
  std::optional<Value> argument;
  std::vector<SortValue> order;
  bool ignores_nulls = false;
  bool follows_input_order = false;  // Ties keep the order of a subquery's ORDER BY.
};

// Makes totals of some rows: those of each group, or of each frame.
class Totals {
 public:
  virtual ~Totals() = default;

  // `function` is none of kAvg, kMinText and kMaxText. Only a count of rows has no argument.
  virtual ColumnId total(Function function, std::optional<Value> argument, bool is_distinct, std::string_view text) = 0;
  // One of the values of a set of rows that no total reaches beyond.
  virtual ColumnId any_value(Value argument) = 0;
  // Adds a column to the rows, before any total is taken of them.
  virtual ColumnId over_partition(PartitionCall call, std::string_view text) = 0;

  [[nodiscard]] virtual bool is_window() const = 0;
  // Whether each total is of all rows of a group, or of a partition.
  [[nodiscard]] virtual bool covers_partition() const = 0;
  // Only for a window: a list of its frame, or the argument beside the least or the greatest key there.
  virtual ColumnId over_frame(logical::WindowFunction function, Value argument, std::optional<Value> key) = 0;
};

Value bind_aggregate(ExpressionBinder& binder, const Syntax& call, Totals& totals);

}  // namespace saltjoin::sql
