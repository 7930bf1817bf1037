// Sorts rows for a later operator. The rows wait as records, each behind its normalized key.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "exec/operator.hpp"
#include "exec/sort/external_sort.hpp"
#include "plan/plan.hpp"

namespace saltjoin {

// False if the rows are in the wanted order as they come.
inline bool must_sort(const SortNode& order, const RowTraits& traits) {
  return !order.keys.empty() || order.limit || !traits.is_in_order;
}

// Appends the row id to a sort key.
void append_row_id(std::string& key, std::span<const Cell> positions);

// Closes a sort whose payloads are records of `width` cells, and hands on the cells that `picks` names, in order.
void emit_sorted(ExternalSort& sort, std::uint32_t width, const std::vector<std::uint32_t>& picks,
                 std::size_t batch_bytes, const Consumer& consumer);

class Sort final : public Operator {
 public:
  Sort(Runtime& runtime, const SortNode& node, Operator& input) : runtime_(runtime), node_(node), input_(input) {}

 private:
  RowTraits prepare() override;
  void produce(const std::vector<ColumnRef>& columns, Pace pace, const Consumer& consumer) override;

  Runtime& runtime_;
  const SortNode& node_;
  Operator& input_;
  RowTraits input_traits_;
};

}  // namespace saltjoin
