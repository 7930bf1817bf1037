// Hash aggregation in two stages. Each worker first combines its own rows, so a hot group has an accumulator for each
// worker. The workers' partial results then meet in partitions, by the hash of their group, and may spill there.
// A few tables that fit the memory are merged where they lie instead.
//
// Two things keep memory from growing with the number of workers. Where a lookup row decides the group, all workers
// share one dense array, indexed by that row's position. Otherwise, on many cores, a worker's own table stays small,
// and is flushed into tables that all share, one for each partition.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "storage/partitioned_rows.hpp"

namespace saltjoin {

class HashAggregate {
 public:
  HashAggregate(Runtime& runtime, const GroupPlan& plan, std::uint64_t budget_bytes);

  // Before the first row. If `are_distinct`, rows with different ids are in different groups.
  void allow_dense_groups(DenseGroupIds ids, bool are_distinct, std::uint64_t key_bytes);
  Combined add(Task& task, const Batch& rows);
  void add_partials(Task& task, const Batch& partials);
  // Hands over each group once, as GroupPlan lays out a partial.
  void finish(const Consumer& take);

 private:
  enum class DenseUse : std::uint8_t { kNotYet, kNow, kNoLonger };
  struct alignas(64) WorkerState {
    std::unique_ptr<Combiner> combiner;
    DenseUse dense = DenseUse::kNotYet;
  };
  struct SharedTable {
    std::mutex mutex;
    std::unique_ptr<Combiner> combiner;
  };

  Combiner& combiner_of(Task& task);
  template <typename ToArray, typename ToTable>
  void add_to_either(Task& task, ToArray to_array, ToTable to_table);
  bool merge_in_place(const Consumer& take);
  void switch_to_dense(Task& task);
  void finish_dense(const Consumer& take);
  void flush_if_full(Task& task);
  void flush(Task& task, Combiner& combiner);
  void add_to_shared_tables(Task& task, const Batch& partials);
  [[nodiscard]] std::uint32_t partitions_for(std::uint64_t bytes) const;
  void drain(Task& task, Combiner& combiner, const Consumer& take) const;
  void spill(Task& task, Combiner& combiner, PartitionedRows& store, std::uint64_t seed) const;
  void merge(Task& task, std::unique_ptr<Combiner> combiner, const PageList& partials, std::uint64_t depth,
             const Consumer& take) const;

  Runtime& runtime_;
  const GroupPlan& plan_;
  std::uint64_t budget_bytes_;
  std::uint64_t worker_bytes_;  // One worker's share of the budget.
  std::uint64_t flush_bytes_;   // The size at which it flushes its own table.
  std::vector<WorkerState> workers_;

  std::unique_ptr<DenseGroups> dense_;
  std::uint64_t dense_count_ = 0;
  bool dense_groups_are_distinct_ = false;
  std::uint64_t dense_pays_bytes_ = 0;  // Of a worker's own table.
  std::atomic<bool> dense_pays_ = false;

  std::once_flag has_partials_;
  std::optional<PartitionedRows> partials_;
  std::deque<SharedTable> shared_tables_;  // None, or one for each partition of `partials_`.
};

}  // namespace saltjoin
