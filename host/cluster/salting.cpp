#include "cluster/salting.hpp"

#include <algorithm>
#include <map>

namespace saltjoin::cluster {
namespace {

Side salted_side(const SaltedKey& key) { return key.rows[kProbe] >= key.rows[kBuild] ? kProbe : kBuild; }

void keep_hottest(std::vector<SaltedKey>& keys, std::size_t most) {
  sort_by_heat(keys);
  keys.resize(std::min(keys.size(), most));
}

}  // namespace

Sample sample_keys(Runtime& runtime, const ShuffleSchema& schema, std::uint32_t partitions, Operator& rows) {
  constexpr std::size_t kMostKeys = 256;
  HotKeys finder(runtime, runtime.key_plan(schema.key_parts(), schema.nulls_match), {partitions}, false);
  // Which side salts a key is settled later, from all samples. So both sides have the probe side's low bar here.
  rows.run(sources_of(schema.key), {runtime.budget.batch_bytes}, [&](Task& task, const Batch& keys) {
    const auto timing = task.time(Stage::kPartition);
    const Arena::Scope scope(task.lane().arena());
    finder.observe(task, converted(task, keys, schema.key), kProbe, true);
  });
  Sample sample{.keys = {finder.salted_keys()}};
  sample.rows[schema.side] = finder.rows_seen(kProbe);
  for (SaltedKey& key : sample.keys.value) std::swap(key.rows[kProbe], key.rows[schema.side]);
  keep_hottest(sample.keys.value, kMostKeys);
  return sample;
}

std::vector<SaltedKey> choose_hot_keys(const Samples& samples) {
  constexpr std::size_t kMostKeys = 4096;
  const PlannedStage& stage = samples.plan.stages[samples.stage];
  const std::uint32_t partitions = stage.partitions;
  std::array<RowCount, 2> all{};
  std::map<std::string, std::array<RowCount, 2>> sums;
  for (const Sample& sample : samples.samples) {
    for (const Side side : {kProbe, kBuild}) {
      all[side] += sample.rows[side];
      for (const SaltedKey& key : sample.keys.value) sums[key.record][side] += key.rows[side];
    }
  }
  // A semi or anti join must settle each left row in one place, and has no pairs to pay for many copies.
  std::vector<SaltedKey> keys;
  for (const auto& [record, rows] : sums) {
    const SaltedKey key{record, rows};
    const Side side = salted_side(key);
    if (rows[side] < partitions || !is_hot(rows[side], all[side], partitions)) continue;
    if (stage.makes_pairs || rows[kBuild] * partitions <= rows[kProbe]) keys.push_back(key);
  }
  keep_hottest(keys, kMostKeys);
  return keys;
}

std::optional<KeyTable> hot_key_table(Runtime& runtime, const KeyPlan& key, const std::vector<SaltedKey>& keys,
                                      std::optional<Side> marked) {
  if (keys.empty()) return std::nullopt;
  std::vector<std::string_view> all;
  std::vector<std::string_view> to_mark;
  for (const SaltedKey& hot : keys) {
    all.emplace_back(hot.record);
    if (salted_side(hot) == marked) to_mark.emplace_back(hot.record);
  }
  const Executor pool(runtime.pool);
  std::optional<KeyTable> table(std::in_place, runtime, pool, all, key);
  pool.for_each(to_mark.empty() ? 0 : 1, [&](Task& task, std::size_t /*item*/) {
    const RowPage page = make_page(to_mark, task.worker.input);
    task.lane().probe(task.lane().load({&page, 1}, key.parts), key, table->index.get(), Mark::kYes);
  });
  return table;
}

}  // namespace saltjoin::cluster
