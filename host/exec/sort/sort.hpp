// Sorts rows for a later operator, and applies --limit and --distinct-on. Rows that are in the wanted order already
// just stream through.
#pragma once

#include <vector>

#include "exec/operator.hpp"
#include "plan/plan.hpp"

namespace saltjoin {

// False if the rows are in the wanted order as they come.
inline bool must_sort(const SortNode& order, const RowTraits& traits) {
  return !order.keys.empty() || !(traits.is_in_order || order.in_any_order);
}

class Sort final : public Operator {
 public:
  Sort(Runtime& runtime, const SortNode& node, Operator& input) : runtime_(runtime), node_(node), input_(input) {}

 private:
  RowTraits prepare() override;
  void produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) override;
  void pass_first_rows(const ColumnIds& columns, ScanHints hints, const Consumer& consumer);
  [[nodiscard]] bool streams_distinct_rows() const;
  [[nodiscard]] bool has_horizon() const;
  void pass_distinct_rows(const ColumnSet& payload, const std::vector<std::uint32_t>& picks, ScanHints hints,
                          const Consumer& consumer);

  Runtime& runtime_;
  const SortNode& node_;
  Operator& input_;
  RowTraits input_traits_;
};

}  // namespace saltjoin
