// `saltjoin skew`: the census of a job's keys, and the partitions that they would fill.
#include <algorithm>
#include <map>
#include <numeric>

#include "cpu/engine.hpp"
#include "diagnose/key_histogram.hpp"
#include "driver/driver.hpp"
#include "exec/join/hot_keys.hpp"
#include "exec/join/strategy.hpp"
#include "job/message.hpp"
#include "row/record.hpp"

namespace saltjoin {
namespace {

constexpr std::uint32_t kShownPartitions = 64;

// One worker's share of the keys.
class Tally {
 public:
  Tally(const Run& run, std::uint64_t top, std::uint32_t partitions)
      : run_(&run), spread_{partitions}, top_(top), plain_(partitions), salted_(partitions) {}

  void add(const KeyCount& count) {
    const KeyPlan key = run_->key_plan(count.key.size());
    const bool is_null = is_null_key(CellsKey{count.key.data()}, key);
    const bool is_dropped = is_null && run_->job.null_keys == NullKeys::kDrop;
    const RowCount rows = is_dropped ? 0 : count.left + count.right;
    const bool joins = !run_->job.steps.empty() && !is_dropped;
    const RowCount weight = joins ? joined_rows(run_->job.steps[0].how, count, !is_null) : rows;
    weight_ += weight;
    for (const Side side : {kLeft, kRight}) {
      const RowCount own = side == kLeft ? count.left : count.right;
      if (is_null) null_keys_[side] += own;
      if (!is_null && own != 0) ++distinct_[side];
    }
    if (is_null) {
      null_rows_ += rows;
      return;
    }
    top_.offer(count, weight);
    ++frequencies_[rows];
    place(count, spread_.home(hash_key(CellsKey{count.key.data()}, key)));
  }

  void add_to(Skew& skew, TopKeys& top, std::map<RowCount, RowCount, std::greater<>>& frequencies) const {
    top.add(top_);
    for (const auto& [rows, keys] : frequencies_) frequencies[rows] += keys;
    skew.total_weight += weight_;
    skew.salted_keys += salted_keys_;
    for (std::size_t side = 0; side < skew.inputs.size(); ++side) {
      skew.inputs[side].distinct_keys += distinct_[side];
      skew.inputs[side].null_keys += null_keys_[side];
    }
    for (std::uint32_t partition = 0; partition < spread_.partitions; ++partition) {
      const RowCount nulls = share_of(null_rows_, partition, spread_.partitions);
      skew.plain_loads[partition] += plain_[partition] + nulls;
      skew.salted_loads[partition] += salted_[partition] + nulls;
    }
  }

 private:
  static RowCount share_of(RowCount rows, std::uint32_t part, std::uint32_t parts) { return (rows + part) / parts; }

  void place(const KeyCount& count, std::uint32_t home) {
    plain_[home] += count.left + count.right;
    const std::uint32_t asked = run_->job.execution.salts;
    const bool by_right = count.right > count.left && BoundStep{run_->job.steps[0].how}.adds_columns();
    const RowCount spread = by_right ? count.right : count.left;
    const bool is_salted = asked == 0
                               ? is_hot(spread, run_->counters.inputs[by_right ? 1 : 0].rows_read, spread_.partitions)
                               : asked > 1 && spread > 1;
    const std::uint32_t salts = !is_salted ? 1 : asked == 0 ? spread_.partitions : std::min(asked, spread_.partitions);
    salted_keys_ += is_salted ? 1 : 0;
    for (std::uint32_t salt = 0; salt < salts; ++salt) {
      salted_[(home + salt) % spread_.partitions] += share_of(spread, salt, salts) + count.left + count.right - spread;
    }
  }

  const Run* run_;
  Spread spread_;
  TopKeys top_;
  std::map<RowCount, RowCount> frequencies_;
  std::array<RowCount, 2> distinct_{};
  std::array<RowCount, 2> null_keys_{};
  RowCount null_rows_ = 0;
  RowCount weight_ = 0;
  RowCount salted_keys_ = 0;
  std::vector<RowCount> plain_;
  std::vector<RowCount> salted_;
};

// For the default columns, a record holds about the row's text, its position and two heads.
StepPlan likely_plan(const Run& run) {
  const InputCounters& right = run.counters.inputs[1];
  const std::uint64_t bytes = right.bytes_read + right.rows_read * (kRecordStartBytes + kPositionBytes + 1);
  StepPlan plan = plan_step(run, 0, index_need(run.engine, right.rows_read, bytes, 3), 1);
  if (filters_right(run, 0)) plan = {0, "a is small, so its keys first drop the rows of b that cannot match"};
  return plan;
}

}  // namespace

Skew measure_skew(const Job& job, const std::string& key, std::uint64_t top, const RunOptions& run_options) {
  if (job.inputs.size() == 1 && key.empty()) fail_usage("one input needs --key");
  Job census = job;
  census.aggregation.group_by = job.steps.empty() ? key : "";
  census.aggregation.agg = "count";
  Counters counters;
  Setup setup(census, run_options, counters);
  setup.sniff(census);
  const std::unique_ptr<Engine> engine = make_cpu_engine();
  const std::uint32_t partitions = job.execution.partitions != 0 ? job.execution.partitions : kShownPartitions;

  Run run(setup, census, *engine, counters, nullptr, true);
  std::vector<Tally> tallies(run.pool.size(), Tally(run, top, partitions));
  count_keys(run, 0, [&](Worker& worker, const KeyCount& count) { tallies[worker.id].add(count); });

  Skew skew{.plain_loads = std::vector<RowCount>(partitions), .salted_loads = std::vector<RowCount>(partitions)};
  for (const InputCounters& input : counters.inputs) skew.inputs.push_back({input.path, input.rows_read});
  TopKeys heaviest(top);
  std::map<RowCount, RowCount, std::greater<>> frequencies;
  for (const Tally& tally : tallies) tally.add_to(skew, heaviest, frequencies);
  skew.top = heaviest.keys();
  for (const auto& [rows, keys] : frequencies) skew.frequencies.push_back({rows, keys});
  if (job.steps.empty()) return skew;
  run.index_room = make_budget(job, setup.hooks, std::nullopt, false).index_bytes;
  const StepPlan plan = likely_plan(run);
  skew.strategy = plan.strategy();
  skew.reason = plan.reason;
  return skew;
}

}  // namespace saltjoin
