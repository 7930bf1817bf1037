// Chooses between broadcast and repartition, and the number of partitions. A join asks again as its build side grows,
// so no estimate can make it run out of memory. --explain and `skew` ask too.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "plan/plan.hpp"
#include "runtime/runtime.hpp"

namespace saltjoin {

struct JoinStrategy {
  std::uint32_t partitions = 0;  // 0: broadcast.
  std::string reason;

  [[nodiscard]] const char* name() const { return partitions == 0 ? "broadcast" : "repartition"; }
};

// The memory for an index over these records. It is too much for any machine if they are too many for one index.
std::uint64_t index_need(const Engine& engine, RowCount rows, std::uint64_t record_bytes, std::uint32_t width);

// `need` is that of the build rows so far, and `growth` how many times as many there will be, if that is known.
JoinStrategy choose_strategy(const JoinNode& join, const Budget& budget, std::uint64_t free_bytes, std::uint64_t need,
                             std::optional<double> growth);

// Whether the join will use its third input, to drop the build rows that cannot match.
bool can_filter_by_probe_keys(const JoinNode& join, std::uint64_t free_bytes);

// Whether an index of so many rows is large enough, and will be probed often enough, to be worth copying their records.
bool copying_pays(const JoinNode& join, const Runtime& runtime, RowCount rows);

}  // namespace saltjoin
