// A plan as text, for --explain.
#pragma once

#include <functional>
#include <string>

#include "plan/planner.hpp"

namespace saltjoin {

// One line for each operator, from the result down to the inputs. `strategy_of` words what a join is expected to do.
std::string explain(const Plan& plan, const BoundJob& bound,
                    const std::function<std::string(const PlanNode&)>& strategy_of);

}  // namespace saltjoin
