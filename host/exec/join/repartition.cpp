#include "exec/join/repartition.hpp"

#include <algorithm>

#include "runtime/batches.hpp"

namespace saltjoin {

Repartition::Repartition(Run& run, const BoundStep& step, std::uint32_t partitions)
    : run_(run),
      step_(step),
      key_(run.key_plan(step.left.size())),
      spread_{partitions, run.job.execution.salts == 0 ? partitions : std::min(run.job.execution.salts, partitions)},
      hot_keys_(run, key_, spread_) {}

void Repartition::add(Task& task, const Rows& rows, Side side) {
  const auto timing = task.time(Stage::kPartition);
  // A semi or anti join must settle each left row in one place, so it never copies them.
  const bool may_claim = run_.job.execution.salts != 1 && (side == kLeft || step_.adds_columns());
  const HotKeys::Advice advice = hot_keys_.observe(task, rows, side, may_claim);
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  const Matches hot = lane.probe(rows, key_, advice.table == nullptr ? nullptr : advice.table->index.get(), Mark::kNo);
  Spread spread = spread_;
  spread.first_row = routed_rows_.fetch_add(rows.count);
  stores_[side]->add(task, rows, lane.route(hot, spread, advice.anchors));
}

void Repartition::copy_rows(Side side, const HotTable& hot) {
  PageList homes{stores_[side]->page_list().width};
  for (std::uint32_t home = 0; home < spread_.partitions; ++home) {
    if (hot.homes[home]) homes.add(stores_[side]->page_list(home));
  }
  PartitionedRows& copies = copies_[side].emplace(run_, homes.width, spread_.partitions);
  homes.read(Executor(run_.pool), run_.budget.wide_batch_bytes, [&](Task& task, const Rows& rows) {
    const Matches matches = task.lane().probe(rows, key_, hot.index.get(), Mark::kYes);
    if (!step_.adds_columns()) return;
    keep_rows(run_.budget, task, rows, matches, Emit::matched(),
              [&](Task& /*task*/, const Rows& kept) { copies.add_by_key(task, kept, key_, spread_.seed); });
  });
  if (!step_.adds_columns()) copy_matched_keys(hot);
}

// For a semi or anti join, one row says that a key is there.
void Repartition::copy_matched_keys(const HotTable& hot) {
  PartitionedRows& copies = *copies_[kRight];
  Executor(run_.pool).for_each(1, [&](Task& task, std::size_t /*item*/) {
    Lane& lane = task.lane();
    Rows keys = lane.load({&hot.keys, 1}, key_.parts);
    keys.columns.resize(copies.page_list().width, lane.missing(keys.count));
    keep_rows(run_.budget, task, keys, lane.probe(keys, key_, hot.index.get(), Mark::kNo), {.marked = true},
              [&](Task& /*task*/, const Rows& kept) { copies.add_by_key(task, kept, key_, spread_.seed); });
  });
}

Partition Repartition::partition(std::uint32_t number) const {
  Partition partition;
  for (const Side side : {kLeft, kRight}) {
    partition.own[side] = stores_[side]->page_list(number);
    partition.copies[side].width = partition.own[side].width;
    for (std::uint32_t salt = 1; salt < spread_.salts && copies_[side]; ++salt) {
      partition.copies[side].add(copies_[side]->page_list((number + spread_.partitions - salt) % spread_.partitions));
    }
  }
  return partition;
}

void Repartition::join(const Matcher& matcher) {
  StepCounters& counters = matcher.counters;
  hot_keys_.report(counters);
  run_.counters.salted_keys += counters.salted_keys;
  if (const HotTable* hot = hot_keys_.table(kLeft)) copy_rows(kRight, *hot);
  if (const HotTable* hot = hot_keys_.table(kRight)) copy_rows(kLeft, *hot);

  // A partition is one worker's task, unless it needs more than one worker's share of the memory or of the time.
  const unsigned workers = run_.pool.size();
  const std::uint64_t share = run_.index_room / workers;
  const RowCount fair_rows = stores_[kLeft]->size_so_far().rows / (2 * workers);
  std::vector<std::uint32_t> small;
  std::vector<std::uint32_t> large;
  for (std::uint32_t number = 0; number < spread_.partitions; ++number) {
    const Partition part = partition(number);
    const RowCount rows = part.rows(kLeft) + part.rows(kRight);
    counters.largest_partition_rows = std::max(counters.largest_partition_rows, rows);
    counters.mean_partition_rows += static_cast<double>(rows) / spread_.partitions;
    const bool is_long = part.rows(kLeft) > fair_rows && part.own[kLeft].bytes > run_.budget.batch_bytes;
    (is_long || part.index_need(run_.engine) > share ? large : small).push_back(number);
  }
  const Executor pool(run_.pool);
  pool.for_each(small.size(), [&](Task& task, std::size_t item) {
    join_partition(matcher, Executor(task), partition(small[item]), share);
  });
  for (const std::uint32_t number : large) join_partition(matcher, pool, partition(number), run_.index_room);
}

}  // namespace saltjoin
