#include "exec/aggregate/hash_aggregate.hpp"

#include <algorithm>

#include "runtime/batches.hpp"

namespace saltjoin {

Combiner& HashAggregate::combiner_of(Task& task) {
  std::unique_ptr<Combiner>& combiner = combiners_[task.worker.id];
  if (combiner == nullptr) combiner = task.lane().combiner(plan_);
  return *combiner;
}

// A few groups stay in cache when they are hashed, and would be scattered in slots.
void HashAggregate::allow_slots(DenseGroupIds slots, bool are_distinct, std::uint64_t key_bytes) {
  constexpr std::uint64_t kMostBytesPerColumn = 32;
  constexpr std::uint64_t kCachedBytes = 4 << 20;
  if (slots.count == 0 || slots.count * plan_.width() * kMostBytesPerColumn + key_bytes > worker_room()) return;
  slots_ = slots;
  slots_are_distinct_ = are_distinct;
  slots_pay_bytes_ = run_.setup.hooks.uses_dense_groups_at_once ? 0 : std::max(kCachedBytes, 2 * slots.count);
}

void HashAggregate::switch_to_slots(Task& task) {
  if (slotted_[task.worker.id] != nullptr) return;
  std::unique_ptr<DenseCombiner> slotted = task.lane().dense_combiner(plan_, *slots_);
  if (slotted == nullptr) return;
  combiner_of(task).drain(run_.budget.slice_rows(plan_.width()),
                          [&](const Rows& rows) { slotted->add_partials(rows); });
  slotted_[task.worker.id] = slotted.get();
  combiners_[task.worker.id] = std::move(slotted);
}

void HashAggregate::merge_dense(const Take& take) {
  constexpr std::uint64_t kRangeSlots = 8192;
  run_.pool.on_each_worker([&](Task& task) { switch_to_slots(task); });
  const bool is_final = slots_are_distinct_ && !partials_;
  if (!is_final && !partials_) partials_.emplace(run_, plan_.width(), partitions_for(combiners_[0]->bytes()));
  Executor(run_.pool).for_each((slots_->count - 1) / kRangeSlots + 1, [&](Task& task, std::size_t range) {
    const auto timing = task.time(Stage::kAggregate);
    const std::uint64_t end = std::min((range + 1) * kRangeSlots, slots_->count);
    slotted_[task.worker.id]->merge_dense(slotted_, range * kRangeSlots, end, [&](const Rows& groups) {
      is_final ? hand_over(task, groups, take) : partials_->add_by_key(task, groups, plan_.key, 0);
    });
  });
  for (DenseCombiner* slotted : slotted_) slotted->drop_dense();
}

void HashAggregate::drain_if_full(Task& task) {
  if (combiner_of(task).bytes() <= worker_room()) return;
  std::call_once(has_partials_, [&] { partials_.emplace(run_, plan_.width(), run_.budget.most_partitions()); });
  drain(task, combiner_of(task), *partials_, 0);
}

Combined HashAggregate::add(Task& task, const Rows& rows) {
  const auto timing = task.time(Stage::kAggregate);
  Combined combined = combiner_of(task).add_rows(rows);
  if (slots_ && combiner_of(task).bytes() > slots_pay_bytes_) switch_to_slots(task);
  drain_if_full(task);
  return combined;
}

void HashAggregate::add_partials(Task& task, const Rows& partials) {
  const auto timing = task.time(Stage::kAggregate);
  combiner_of(task).add_partials(partials);
  drain_if_full(task);
}

std::uint32_t HashAggregate::partitions_for(std::uint64_t bytes) const {
  const std::uint64_t each = std::min(run_.budget.partition_bytes, worker_room()) / 2 + 1;
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes / each + 1, run_.budget.most_partitions()));
}

void HashAggregate::drain(Task& task, Combiner& combiner, PartitionedRows& store, std::uint64_t seed) const {
  const auto timing = task.time(Stage::kAggregate);
  combiner.drain(run_.budget.slice_rows(plan_.width()),
                 [&](const Rows& partials) { store.add_by_key(task, partials, plan_.key, seed); });
}

void HashAggregate::hand_over(Task& task, const Rows& groups, const Take& take) const {
  const auto timing = task.time(Stage::kFormat);
  if (run_.engine.device_bytes()) {
    return for_each_on_host(run_.budget, task.worker, groups,
                            [&](const HostRow& row) { take(task.worker, row.cells); });
  }
  std::vector<Cell> cells(plan_.width());
  for (std::uint32_t row = 0; row < groups.count; ++row) {
    std::ranges::transform(groups.columns, cells.begin(), [row](Column column) { return column[row]; });
    take(task.worker, cells);
  }
}

void HashAggregate::hand_over(Task& task, Combiner& combiner, const Take& take) const {
  const auto timing = task.time(Stage::kAggregate);
  combiner.drain(run_.budget.slice_rows(plan_.width()), [&](const Rows& groups) { hand_over(task, groups, take); });
}

// Groups whose hashes are equal never part, so after a few tries they are merged whatever memory that takes.
void HashAggregate::merge(Task& task, const PageList& partials, std::uint64_t depth, const Take& take) const {
  constexpr std::uint64_t kMostDepth = 4;
  const std::unique_ptr<Combiner> combiner = task.lane().combiner(plan_);
  std::optional<PartitionedRows> overflow;
  partials.read(Executor(task), run_.budget.batch_bytes, [&](Task& /*task*/, const Rows& rows) {
    const auto timing = task.time(Stage::kAggregate);
    combiner->add_partials(rows);
    if (combiner->bytes() <= worker_room() || depth == kMostDepth || partials.rows == 1) return;
    if (!overflow) overflow.emplace(run_, plan_.width(), std::max(partitions_for(2 * partials.bytes), 2U));
    drain(task, *combiner, *overflow, depth);
  });
  if (!overflow) return hand_over(task, *combiner, take);
  drain(task, *combiner, *overflow, depth);
  for (std::uint32_t part = 0; part < overflow->partitions(); ++part) {
    if (overflow->page_list(part).rows != 0) merge(task, overflow->page_list(part), depth + 1, take);
  }
}

void HashAggregate::finish(const Take& take) {
  if (std::ranges::count(slotted_, nullptr) != std::ssize(slotted_)) merge_dense(take);
  std::uint64_t bytes = 0;
  unsigned holders = 0;
  for (const std::unique_ptr<Combiner>& combiner : combiners_) {
    bytes += combiner == nullptr ? 0 : combiner->bytes();
    holders += combiner == nullptr ? 0 : 1;
  }
  if (!partials_ && holders > 1) partials_.emplace(run_, plan_.width(), partitions_for(bytes));
  run_.pool.on_each_worker([&](Task& task) {
    if (const std::unique_ptr<Combiner> combiner = std::move(combiners_[task.worker.id])) {
      partials_ ? drain(task, *combiner, *partials_, 0) : hand_over(task, *combiner, take);
    }
  });
  if (!partials_) return;
  Executor(run_.pool).for_each(partials_->partitions(), [&](Task& task, std::size_t part) {
    const PageList& page_list = partials_->page_list(static_cast<std::uint32_t>(part));
    if (page_list.rows != 0) merge(task, page_list, 1, take);
  });
  partials_.reset();
}

}  // namespace saltjoin
