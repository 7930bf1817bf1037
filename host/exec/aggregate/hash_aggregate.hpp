// Aggregation in two stages. Each worker combines its own rows, so a hot group has one accumulator for each; their
// partials then meet in partitions by the group's hash, which may spill.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "storage/partitioned_rows.hpp"

namespace saltjoin {

class HashAggregate {
 public:
  // Gets the cells of a finished group, as GroupPlan lays out a partial. Workers call it side by side.
  using Take = std::function<void(Worker&, std::span<const Cell>)>;

  HashAggregate(Run& run, GroupPlan plan)
      : run_(run), plan_(std::move(plan)), combiners_(run.pool.size()), slotted_(run.pool.size()) {}

  // Before the first row: a lookup row decides the group. If `are_distinct`, no other rows are in that group.
  void allow_slots(DenseGroupIds slots, bool are_distinct, std::uint64_t key_bytes);
  Combined add(Task& task, const Rows& rows);
  void add_partials(Task& task, const Rows& partials);
  void finish(const Take& take);

 private:
  [[nodiscard]] std::uint64_t worker_room() const { return run_.budget.group_bytes / run_.pool.size(); }
  Combiner& combiner_of(Task& task);
  void switch_to_slots(Task& task);
  void merge_dense(const Take& take);
  void drain_if_full(Task& task);
  [[nodiscard]] std::uint32_t partitions_for(std::uint64_t bytes) const;
  void drain(Task& task, Combiner& combiner, PartitionedRows& store, std::uint64_t seed) const;
  void hand_over(Task& task, const Rows& groups, const Take& take) const;
  void hand_over(Task& task, Combiner& combiner, const Take& take) const;
  void merge(Task& task, const PageList& partials, std::uint64_t depth, const Take& take) const;

  Run& run_;
  GroupPlan plan_;
  std::vector<std::unique_ptr<Combiner>> combiners_;
  std::optional<DenseGroupIds> slots_;
  bool slots_are_distinct_ = false;
  std::uint64_t slots_pay_bytes_ = 0;    // Of a worker's hashed groups.
  std::vector<DenseCombiner*> slotted_;  // Those of the combiners that have switched.
  std::once_flag has_partials_;
  std::optional<PartitionedRows> partials_;
};

}  // namespace saltjoin
