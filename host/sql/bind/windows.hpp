// The calls of a SELECT that have a window. Those with the same partition and order share one node.
#pragma once

#include "sql/bind/aggregate_functions.hpp"
#include "sql/bind/grouping.hpp"

namespace saltjoin::sql {

// Whether it calls a function that only a window can have, such as `rank`.
bool needs_window(const Syntax& call);
// Appends the outermost calls in it that have a window.
void find_windows(const Syntax& syntax, std::size_t visible_items, std::vector<FoundCall>& calls);
// Adds their columns to the rows, and tells the binder of their values.
void bind_windows(ExpressionBinder& binder, Node& rows, const Select& select, const std::vector<FoundCall>& calls);

// What to sort by for one item of an order.
struct SortValue {
  Value value;
  bool descending = false;
};

// A node for each partition and order, and the columns that they read.
class PendingWindows {
 public:
  struct Window {
    Values partition;
    std::vector<SortValue> order;
    logical::Window node;
  };

  void add(Window window);
  // Computes the call's argument at once, and gives the column that the call will make.
  ColumnId add(Context& context, Node& rows, Values partition, const PartitionCall& call, std::string_view text);
  // Puts the nodes above the rows.
  void place(Context& context, Node& rows);

 private:
  std::vector<Window> windows_;
};

// Adds what to sort by for one item of an order: its value, and before that whether it is null, if nulls are not least.
void add_sort_values(Typer& typer, Value value, const SortItem& item, std::vector<SortValue>& keys);
// Lets the rows offer them.
std::vector<logical::OrderKey> order_keys(Context& context, Node& rows, const std::vector<SortValue>& keys);

}  // namespace saltjoin::sql
