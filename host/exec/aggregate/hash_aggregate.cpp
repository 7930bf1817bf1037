#include "exec/aggregate/hash_aggregate.hpp"

#include <algorithm>

namespace saltjoin {
namespace {

constexpr std::uint64_t kCachedBytes = 4 << 20;

// Flushing costs each row a second hashing, so a few workers keep tables of their own as long as the budget lasts.
std::uint64_t flush_bytes_for(const Runtime& runtime, std::uint64_t worker_bytes) {
  constexpr std::uint64_t kAllOwnTablesBytes = 256 << 20;
  const unsigned workers = runtime.pool.lanes();
  if (runtime.engine.device_bytes() || workers <= 2) return worker_bytes;
  const std::uint64_t bytes =
      runtime.hooks.row_memory != 0 ? worker_bytes / 4 : std::max(kAllOwnTablesBytes / workers, kCachedBytes);
  return bytes <= worker_bytes / 4 ? bytes : worker_bytes;
}

}  // namespace

HashAggregate::HashAggregate(Runtime& runtime, const GroupPlan& plan, std::uint64_t budget_bytes)
    : runtime_(runtime),
      plan_(plan),
      budget_bytes_(budget_bytes),
      worker_bytes_(budget_bytes / runtime.pool.lanes()),
      flush_bytes_(flush_bytes_for(runtime, worker_bytes_)),
      workers_(runtime.pool.lanes()) {}

Combiner& HashAggregate::combiner_of(Task& task) {
  std::unique_ptr<Combiner>& combiner = workers_[task.worker.id].combiner;
  if (combiner == nullptr) combiner = task.lane().combiner(plan_);
  return *combiner;
}

// A few groups stay in cache when they are hashed, and would be scattered in the array. So it is used only once a
// worker's table has grown. A device has no such cache, and takes the array at once.
void HashAggregate::allow_dense_groups(DenseGroupIds ids, bool are_distinct, std::uint64_t key_bytes) {
  const bool is_on_device = runtime_.engine.device_bytes().has_value();
  const std::uint64_t most_column_bytes = is_on_device ? 64 : 32;
  const std::uint64_t float_bytes = std::ranges::count_if(plan_.measures, &Measure::adds_floats) * sizeof(FloatTotal);
  const std::uint64_t bytes = ids.count * (plan_.width() * most_column_bytes + float_bytes) + key_bytes;
  if (ids.count == 0 || bytes > budget_bytes_ / 2) return;
  dense_ = runtime_.engine.dense_groups(plan_, ids, runtime_.pool.lanes());
  dense_pays_ = is_on_device;
  dense_count_ = ids.count;
  dense_groups_are_distinct_ = are_distinct;
  worker_bytes_ = (budget_bytes_ - bytes + key_bytes) / workers_.size() / 2;
  flush_bytes_ = std::min(flush_bytes_, worker_bytes_);
  const std::uint64_t pays = std::max(kCachedBytes, 2 * ids.count) / std::max<std::size_t>(workers_.size() / 2, 1);
  dense_pays_bytes_ = runtime_.hooks.uses_dense_groups_at_once ? 0 : pays;
}

void HashAggregate::switch_to_dense(Task& task) {
  WorkerState& state = workers_[task.worker.id];
  if (state.dense != DenseUse::kNotYet) return;
  state.dense = DenseUse::kNow;
  if (const std::unique_ptr<Combiner> hashed = std::move(state.combiner)) {
    drain(task, *hashed, [&](Task& /*task*/, const Batch& rows) {
      dense_->add_partials(task.lane(), task.worker.id, rows, combiner_of(task));
    });
  }
}

template <typename ToArray, typename ToTable>
void HashAggregate::add_to_either(Task& task, ToArray to_array, ToTable to_table) {
  const auto timing = task.time(Stage::kAggregate);
  WorkerState& state = workers_[task.worker.id];
  if (dense_pays_.load(std::memory_order_relaxed)) switch_to_dense(task);
  if (state.dense == DenseUse::kNow) {
    to_array();
    if (dense_->text_bytes(task.worker.id) > worker_bytes_) state.dense = DenseUse::kNoLonger;
  } else {
    to_table();
    if (dense_ != nullptr && state.combiner->bytes() > dense_pays_bytes_) dense_pays_ = true;
  }
  flush_if_full(task);
}

Combined HashAggregate::add(Task& task, const Batch& rows) {
  Combined combined;
  add_to_either(
      task, [&] { combined = dense_->add_rows(task.lane(), task.worker.id, rows, combiner_of(task)); },
      [&] { combined = combiner_of(task).add_rows(rows); });
  return combined;
}

void HashAggregate::add_partials(Task& task, const Batch& partials) {
  add_to_either(
      task, [&] { dense_->add_partials(task.lane(), task.worker.id, partials, combiner_of(task)); },
      [&] { combiner_of(task).add_partials(partials); });
}

void HashAggregate::flush_if_full(Task& task) {
  if (combiner_of(task).bytes() <= flush_bytes_) return;
  std::call_once(has_partials_, [&] {
    constexpr std::uint32_t kMostSharedTables = 64;
    const std::uint32_t partitions = runtime_.budget.most_partitions();
    if (flush_bytes_ < worker_bytes_) shared_tables_.resize(std::min(partitions, kMostSharedTables));
    partials_.emplace(runtime_, plan_.width(), shared_tables_.empty() ? partitions : shared_tables_.size());
  });
  flush(task, combiner_of(task));
}

void HashAggregate::flush(Task& task, Combiner& combiner) {
  if (shared_tables_.empty()) return spill(task, combiner, *partials_, 0);
  drain(task, combiner, [&](Task& /*task*/, const Batch& partials) { add_to_shared_tables(task, partials); });
}

void HashAggregate::add_to_shared_tables(Task& task, const Batch& partials) {
  Lane& lane = task.lane();
  const std::uint32_t count = partials_->partitions();
  const std::uint64_t table_bytes = worker_bytes_ * workers_.size() / 2 / count;
  const std::uint32_t* routes = lane.route(partials, plan_.key, nullptr, {count}, {});
  pack_rows(runtime_.budget, lane, partials, routes, count, [&](const Packed& packed) {
    // Each worker starts at another table, so that they do not queue behind one another.
    for (std::uint32_t visited = 0; visited < count; ++visited) {
      const std::uint32_t partition = (task.worker.id * count / workers_.size() + visited) % count;
      const RowPage page = packed.page(partition);
      if (page.rows == 0) continue;
      const Arena::Scope scope(lane.arena());
      const Batch rows = lane.load({&page, 1}, plan_.width());
      SharedTable& table = shared_tables_[partition];
      const std::lock_guard lock(table.mutex);
      if (table.combiner == nullptr) table.combiner = lane.combiner(plan_);
      table.combiner->add_partials(rows);
      if (table.combiner->bytes() > table_bytes) spill(task, *table.combiner, *partials_, 0);
    }
  });
}

std::uint32_t HashAggregate::partitions_for(std::uint64_t bytes) const {
  const std::uint64_t each = std::min(runtime_.budget.partition_bytes, worker_bytes_) / 2 + 1;
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(bytes / each + 1, runtime_.budget.most_partitions()));
}

void HashAggregate::drain(Task& task, Combiner& combiner, const Consumer& take) const {
  const auto timing = task.time(Stage::kAggregate);
  combiner.drain(runtime_.budget.slice_rows(plan_.width()), [&](const Batch& partials) {
    const Arena::Scope scope(task.lane().arena());
    take(task, partials);
  });
}

void HashAggregate::spill(Task& task, Combiner& combiner, PartitionedRows& store, std::uint64_t seed) const {
  drain(task, combiner,
        [&](Task& /*task*/, const Batch& partials) { store.add_by_key(task, partials, plan_.key, seed); });
}

// A partition whose groups do not fit is split again with another seed. Groups with equal hashes never part, so after
// a few tries they are merged whatever memory that takes.
void HashAggregate::merge(Task& task, std::unique_ptr<Combiner> combiner, const PageList& partials, std::uint64_t depth,
                          const Consumer& take) const {
  constexpr std::uint64_t kMostDepth = 4;
  if (combiner == nullptr && partials.rows == 0) return;
  if (combiner == nullptr) combiner = task.lane().combiner(plan_);
  std::optional<PartitionedRows> overflow;
  partials.read(Executor(task), runtime_.budget.batch_bytes, [&](Task& /*task*/, const Batch& rows) {
    const auto timing = task.time(Stage::kAggregate);
    combiner->add_partials(rows);
    if (combiner->bytes() <= worker_bytes_ || depth == kMostDepth || partials.rows == 1) return;
    if (!overflow) overflow.emplace(runtime_, plan_.width(), std::max(partitions_for(2 * partials.bytes), 2U));
    spill(task, *combiner, *overflow, depth);
  });
  if (!overflow) return drain(task, *combiner, take);
  spill(task, *combiner, *overflow, depth);
  combiner.reset();
  for (std::uint32_t part = 0; part < overflow->partitions(); ++part) {
    merge(task, nullptr, overflow->page_list(part), depth + 1, take);
  }
}

// The array's groups are final unless some of their rows may also lie in a hashed table.
void HashAggregate::finish_dense(const Consumer& take) {
  const std::uint64_t each = runtime_.engine.device_bytes() ? runtime_.budget.slice_rows(2 * plan_.width()) : 8192;
  runtime_.pool.on_each_lane([&](Task& task) { switch_to_dense(task); });
  dense_->close();
  const bool are_final = dense_groups_are_distinct_ && !partials_ &&
                         std::ranges::count(workers_, DenseUse::kNoLonger, &WorkerState::dense) == 0;
  if (!are_final && !partials_)
    partials_.emplace(runtime_, plan_.width(), partitions_for(dense_count_ * plan_.width() * sizeof(Cell)));
  Executor(runtime_.pool).for_each(divide_up(dense_count_, each), [&](Task& task, std::size_t range) {
    const auto timing = task.time(Stage::kAggregate);
    const std::uint64_t first = range * each;
    dense_->read(task.lane(), first, std::min(first + each, dense_count_), [&](const Batch& groups) {
      are_final ? take(task, groups) : partials_->add_by_key(task, groups, plan_.key, 0);
    });
  });
}

// Each group is looked up in all earlier tables, so this pays only while those are few.
bool HashAggregate::merge_in_place(const Consumer& take) {
  constexpr std::size_t kMostTables = 4;
  std::vector<HostGroups*> tables;
  for (const WorkerState& state : workers_) {
    if (state.combiner != nullptr) tables.push_back(state.combiner->as_host_groups());
  }
  if (tables.size() > kMostTables || std::ranges::count(tables, nullptr) != 0) return false;
  const std::uint64_t each = std::min(runtime_.budget.slice_rows(plan_.width()), 2048U);
  const auto in_ranges = [&](const HostGroups& table, auto work) {
    Executor(runtime_.pool).for_each(divide_up(table.count(), each), [&](Task& task, std::size_t range) {
      const auto timing = task.time(Stage::kAggregate);
      work(task, range * each, std::min((range + 1) * each, table.count()));
    });
  };
  const std::size_t in_order = std::ranges::count_if(tables, &HostGroups::is_in_key_order);
  if (in_order != 0 && in_order != tables.size())
    Executor(runtime_.pool).for_each(tables.size(), [&](Task& /*task*/, std::size_t at) { tables[at]->hash_groups(); });
  for (std::size_t later = 1; later < tables.size(); ++later) {
    in_ranges(*tables[later], [&](Task& /*task*/, std::uint64_t first, std::uint64_t end) {
      for (HostGroups* const earlier : std::span(tables).first(later)) tables[later]->merge_into(*earlier, first, end);
    });
  }
  for (HostGroups* const table : tables) {
    in_ranges(*table, [&](Task& task, std::uint64_t first, std::uint64_t end) {
      table->read(task.lane().arena(), first, end, [&](const Batch& groups) { take(task, groups); });
    });
  }
  for (WorkerState& state : workers_) state.combiner.reset();
  return true;
}

void HashAggregate::finish(const Consumer& take) {
  if (dense_pays_) finish_dense(take);
  dense_.reset();
  std::uint64_t bytes = 0;
  unsigned holders = 0;
  for (const WorkerState& state : workers_) {
    bytes += state.combiner == nullptr ? 0 : state.combiner->bytes();
    holders += state.combiner == nullptr ? 0 : 1;
  }
  if (!partials_ && merge_in_place(take)) return;
  if (!partials_ && holders > 1) partials_.emplace(runtime_, plan_.width(), partitions_for(bytes));
  if (holders == 0 && !partials_) return;
  runtime_.pool.on_each_lane([&](Task& task) {
    if (const std::unique_ptr<Combiner> combiner = std::move(workers_[task.worker.id].combiner)) {
      partials_ ? flush(task, *combiner) : drain(task, *combiner, take);
    }
  });
  if (!partials_) return;
  Executor(runtime_.pool).for_each(partials_->partitions(), [&](Task& task, std::size_t part) {
    merge(task, shared_tables_.empty() ? nullptr : std::move(shared_tables_[part].combiner),
          partials_->page_list(static_cast<std::uint32_t>(part)), 1, take);
  });
  partials_.reset();
}

}  // namespace saltjoin
