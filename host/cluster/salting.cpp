#include "cluster/salting.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "row/record.hpp"
#include "runtime/batches.hpp"

namespace saltjoin::cluster {
namespace {

using Key = std::vector<std::string>;

Side salted_side(const HotKey& key) { return key.left_rows >= key.right_rows ? kLeft : kRight; }

RowPage page_of(const std::vector<HotKey>& keys, Buffer& buffer) {
  std::vector<std::string> records;
  for (const HotKey& key : keys) {
    std::string& record = records.emplace_back();
    for (const std::string& part : key.key) {
      const Cell cell = part.empty() ? as_null(cell_of(part)) : cell_of(part);
      record.resize(record.size() + packed_size(cell));
      copy_cell(write_cell_head(record.data() + record.size() - packed_size(cell), cell), cell);
    }
  }
  return make_page(std::vector<std::string_view>(records.begin(), records.end()), buffer);
}

void keep_hottest(std::vector<HotKey>& keys, std::size_t most) {
  std::ranges::stable_sort(keys, std::greater(), [](const HotKey& key) { return key.left_rows + key.right_rows; });
  keys.resize(std::min(keys.size(), most));
}

}  // namespace

Sample sample_keys(Run& run, const ShuffleSchema& schema, Operator& stream) {
  constexpr RowCount kFineRows = 8192;  // The stride grows by one with so many rows, so the sample stays small.
  constexpr std::uint32_t kLeastHits = 8;
  constexpr std::size_t kMostKeys = 256;
  struct Seen {
    RowCount rows = 0;
    std::uint32_t hits = 0;
  };
  const KeyPlan key = run.key_plan(schema.key.size());
  std::mutex mutex;
  std::map<Key, Seen> seen;
  RowCount all = 0;
  stream.pull(schema.key, run.budget.batch_bytes, [&](Task& task, const Rows& rows) {
    const auto timing = task.time(Stage::kPartition);
    const std::lock_guard lock(mutex);
    all += rows.count;
    const RowCount stride = all / kFineRows | 1;
    const RowCount first = scramble(all) % stride;
    if (first >= rows.count) return;
    const Rows sampled = task.lane().every(rows, static_cast<std::uint32_t>(first),
                                           static_cast<std::uint32_t>(std::min<RowCount>(stride, rows.count)));
    for_each_on_host(run.budget, task.worker, sampled, [&](const HostRow& row) {
      if (is_null_key(CellsKey{row.cells.data()}, key)) return;
      Seen& count = seen[texts_of(row.cells)];
      count.rows += stride;
      ++count.hits;
    });
  });

  const bool is_left = schema.side == kLeft;
  Sample sample{is_left ? all : 0, is_left ? 0 : all};
  for (const auto& [parts, count] : seen) {
    if (count.hits < kLeastHits) continue;
    sample.keys.value.push_back({parts, is_left ? count.rows : 0, is_left ? 0 : count.rows});
  }
  keep_hottest(sample.keys.value, kMostKeys);
  return sample;
}

std::vector<HotKey> choose_hot_keys(const Job& job, const Samples& samples) {
  constexpr std::size_t kMostKeys = 4096;
  const std::uint32_t partitions = samples.plan.steps[samples.step].partitions;
  std::array<RowCount, 2> all{};
  std::map<Key, std::array<RowCount, 2>> sums;
  for (const Sample& sample : samples.samples) {
    all[kLeft] += sample.left_rows;
    all[kRight] += sample.right_rows;
    for (const HotKey& key : sample.keys.value) {
      sums[key.key][kLeft] += key.left_rows;
      sums[key.key][kRight] += key.right_rows;
    }
  }
  // A semi or anti join must settle each left row in one place, and has no pairs to pay for many copies.
  const bool makes_pairs = BoundStep{job.steps[samples.step].how}.adds_columns();
  std::vector<HotKey> keys;
  for (const auto& [parts, rows] : sums) {
    const HotKey key{parts, rows[kLeft], rows[kRight], partitions};
    const Side side = salted_side(key);
    if (rows[side] < partitions || !is_hot(rows[side], all[side], partitions)) continue;
    if (makes_pairs || rows[kRight] * partitions <= rows[kLeft]) keys.push_back(key);
  }
  keep_hottest(keys, kMostKeys);
  return keys;
}

SaltedKeys::SaltedKeys(Run& run, KeyPlan key, const std::vector<HotKey>& keys)
    : run_(run), key_(key), keys_(keys), records_(run.engine) {
  if (keys.empty()) return;
  const RowPage page = page_of(keys, records_);
  index_ = Executor(run.pool).index(run.engine, {&page, 1}, key.parts, key);
}

void SaltedKeys::mark_those_salted_on(Side side) {
  std::vector<HotKey> keys = keys_;
  std::erase_if(keys, [&](const HotKey& key) { return salted_side(key) != side; });
  if (keys.empty()) return;
  Executor(run_.pool).for_each(1, [&](Task& task, std::size_t /*item*/) {
    const RowPage page = page_of(keys, task.worker.input);
    task.lane().probe(task.lane().load({&page, 1}, key_.parts), key_, index(), Mark::kYes);
  });
}

}  // namespace saltjoin::cluster
