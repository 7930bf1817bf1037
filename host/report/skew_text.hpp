// What `saltjoin skew` prints.
#pragma once

#include <string>

#include "job/skew.hpp"

namespace saltjoin {

// The top keys as TSV with a header. A key of several parts takes a column for each.
std::string skew_table(const Skew& skew);

// For standard error: distinct and null keys, the result's size, the partitions' loads and the plan.
std::string skew_summary(const Skew& skew);

}  // namespace saltjoin
