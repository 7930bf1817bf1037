// Column pruning: works out, from the root down, which columns each operator may be asked for.
#pragma once

#include <vector>

#include "plan/plan.hpp"

namespace saltjoin {

// Fills in `columns` of the node and of all below it, given what will be asked of the node.
void prune_columns(PlanNode& node, const std::vector<OutputColumn>& asked);

}  // namespace saltjoin
