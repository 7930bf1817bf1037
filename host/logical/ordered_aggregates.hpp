// The aggregates that depend on an order of their rows: first, last, min_by, max_by, the percentiles and the lists.
//
// A window below the aggregation sorts each group, and gives every row the answer or its rank. A plain minimum then
// takes that out of the group. So they spill as a sort does, and no number of threads changes them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "logical/nodes.hpp"
#include "logical/typer.hpp"

namespace saltjoin {

// A window function over all rows of a group, or of a window's partition.
struct PartitionCall {
  struct Key {
    Term value;
    bool descending = false;
  };

  logical::WindowFunction function = logical::WindowFunction::kRowNumber;
  std::optional<Term> argument;
  std::vector<Key> order;
  bool ignores_nulls = false;
  bool follows_input_order = false;  // Ties keep the order of a subquery's ORDER BY.
};

// The call of a node, which gets a new column for its result. `argument` holds that of `call`, if it has one.
logical::Window::Call window_call_for(ColumnTable& columns, const PartitionCall& call, std::optional<ColumnId> argument,
                                      std::string name);

// The rows of each group, or those of each frame of a window, as a front end has them.
class AggregatedRows {
 public:
  virtual ~AggregatedRows() = default;

  // Adds a column to the rows, before any total is taken of them.
  virtual ColumnId over_partition(PartitionCall call, std::string_view text) = 0;
  // The least value, where texts go by their bytes.
  virtual ColumnId least(Term value, std::string_view text) = 0;

  // Whether each total is of all rows of a group, or of a partition.
  [[nodiscard]] virtual bool covers_partition() const { return true; }
  // A list of a window's frame, or the argument beside the least or the greatest key there. Groups give none.
  virtual std::optional<ColumnId> over_frame(logical::WindowFunction /*function*/, const Term& /*argument*/,
                                             const std::optional<Term>& /*key*/) {
    return std::nullopt;
  }
};

struct AggregateCall {
  std::string_view name;  // The usual one.
  Terms arguments;
  std::string_view text;
  std::optional<Expression> filter;
  bool is_distinct = false;
  bool ignores_nulls = false;
};

// Takes the usual name.
bool is_ordered_aggregate(std::string_view name);

// It also takes `approx_count_distinct`, for a window.
Term bind_ordered_aggregate(Typer& typer, const ColumnTable& columns, AggregateCall call, AggregatedRows& rows);

// Refuses all but the constants true and false.
bool constant_truth(const Typer& typer, Term term);

}  // namespace saltjoin
