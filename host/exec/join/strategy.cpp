#include "exec/join/strategy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"

namespace saltjoin {
namespace {

std::uint32_t partitions_for(const JoinNode& join, const Budget& budget, std::uint64_t free_bytes,
                             std::optional<double> need) {
  if (join.partitions != 0) return join.partitions;
  if (!need) return budget.most_partitions();
  const unsigned workers = budget.pool.lanes;
  const std::uint64_t each = std::min(budget.partition_bytes, free_bytes / workers / 2) + 1;
  const double wanted = std::max({*need / static_cast<double>(each), 4.0 * workers, 1.0 * join.salts});
  return static_cast<std::uint32_t>(std::min<double>(wanted, budget.most_partitions()));
}

}  // namespace

std::uint64_t index_need(const Engine& engine, RowCount rows, std::uint64_t record_bytes, std::uint32_t width) {
  return rows < Engine::kMostIndexRows ? engine.index_bytes(rows, record_bytes, width) : std::uint64_t{1} << 50;
}

JoinStrategy choose_strategy(const JoinNode& join, const Budget& budget, std::uint64_t free_bytes, std::uint64_t need,
                             std::optional<double> growth) {
  constexpr double kDoubt = 2;  // A guess from the first rows must be this clear before the rest is not even tried.
  const std::optional<double> expected = growth ? std::optional(static_cast<double>(need) * *growth) : std::nullopt;
  const std::uint32_t partitions = partitions_for(join, budget, free_bytes, expected);
  if (join.strategy == Strategy::kRepartition) return {partitions, "as asked"};
  // In a chain, each join leaves some memory for one that may have to repartition.
  const std::uint64_t usable = free_bytes - std::min(join.shares_memory ? budget.index_bytes / 4 : 0, free_bytes);
  const std::string& name = join.sides[kBuild].alias;
  if (need <= usable && expected.value_or(0) <= kDoubt * static_cast<double>(usable)) {
    return {0, fmt::format("the index of {} needs at most {}, and {} is free for it", name, size_text(need),
                           size_text(usable))};
  }
  return {partitions,
          fmt::format("the index of {} needs more than the {} that is free for it", name, size_text(usable))};
}

bool can_filter_by_probe_keys(const JoinNode& join, std::uint64_t free_bytes) {
  return join.sides[kProbe].expected_bytes.value_or(free_bytes) <= free_bytes / 8;
}

// A scan that is handed the keys drops most of the rows that would have been probed.
bool copying_pays(const JoinNode& join, const Runtime& runtime, RowCount rows) {
  constexpr RowCount kLeastRows = 1 << 18;
  constexpr std::uint64_t kLeastSizeRatio = 3;
  if (runtime.engine.device_bytes() || !join.conditions.empty()) return false;
  if (runtime.hooks.copies_records_at_once) return true;
  const std::optional<std::uint64_t> probed = join.sides[kProbe].expected_bytes;
  const std::optional<std::uint64_t> built = join.sides[kBuild].expected_bytes;
  const bool is_whole_table = join.sides[kBuild].most_rows.value_or(rows) < 2 * rows;
  return rows >= kLeastRows && (!join.filters_probe_scan || is_whole_table) &&
         (!probed || !built || *probed >= kLeastSizeRatio * *built);
}

}  // namespace saltjoin
