// Chooses, for each join of a cluster's job, between broadcasting one side and repartitioning both.
#pragma once

#include <cstdint>
#include <vector>

#include "exec/join/strategy.hpp"
#include "logical/plan.hpp"

namespace saltjoin::cluster {

// Gives the strategies by the joins' numbers, and notes in the plan which joins of a query index their left side. The
// sides that are broadcast have at most `broadcast_bytes` together.
std::vector<JoinStrategy> choose_join_strategies(logical::Plan& plan, bool must_repartition, std::uint32_t partitions,
                                                 std::uint64_t broadcast_bytes);

}  // namespace saltjoin::cluster
