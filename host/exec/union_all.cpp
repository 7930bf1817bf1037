#include "exec/union_all.hpp"

namespace saltjoin {

RowTraits UnionAll::prepare() {
  RowTraits traits{true, {node_.position}};
  for (Operator* input : inputs_) {
    const RowTraits own = input->open();
    traits.is_in_order &= own.is_in_order;
    traits.order.insert(traits.order.end(), own.order.begin(), own.order.end());
    traits.memory_claims = std::max(traits.memory_claims, own.memory_claims);
  }
  return traits;
}

void UnionAll::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  hints.ranges = nullptr;
  hints.horizon = nullptr;
  for (std::size_t input = 0; input < inputs_.size(); ++input) run_input(input, columns, hints, consumer);
}

// The input's batches get two more columns: its number, and a missing one for the positions of the other inputs.
void UnionAll::run_input(std::size_t input, const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  constexpr std::uint32_t kAdded = 2;
  ColumnSet wanted;
  std::vector<std::uint32_t> picks;
  for (const ColumnId column : columns) {
    if (const auto made = node_.columns.find(column); made != node_.columns.end()) {
      picks.push_back(kAdded + wanted.add(made->second[input]));
    } else if (std::ranges::count(node_.row_ids[input], column) != 0) {
      picks.push_back(kAdded + wanted.add(column));
    } else {
      picks.push_back(column == node_.position ? 0 : 1);
    }
  }
  std::array<std::uint64_t, 1 + kSlackBytes / sizeof(std::uint64_t)> words{};
  const Cell number = position_cell(input, words[0]);
  const bool needs_number = std::ranges::count(picks, 0U) != 0;
  const bool needs_missing = std::ranges::count(picks, 1U) != 0;
  const auto added_columns = [&](Lane& lane, std::uint32_t count) {
    return std::array{needs_number ? lane.repeat(number, count) : nullptr,
                      needs_missing ? lane.missing(count) : nullptr};
  };
  const Consumer take_cells = [&](Task& task, Batch rows) {
    const Arena::Scope scope(task.lane().arena());
    const auto [numbers, missing] = added_columns(task.lane(), rows.count);
    rows.columns.insert(rows.columns.begin(), {numbers, missing});
    consumer(task, rows.pick(picks));
  };
  inputs_[input]->run(wanted.columns(), hints, take_cells, [&](Task& task, ViewBatch rows) {
    const Arena::Scope scope(task.lane().arena());
    const auto [numbers, missing] = added_columns(task.lane(), rows.count);
    rows.columns.insert(rows.columns.begin(), {view_of_cells(numbers), view_of_cells(missing)});
    give_views(task, rows.pick(picks), consumer);
    return true;
  });
}

}  // namespace saltjoin
