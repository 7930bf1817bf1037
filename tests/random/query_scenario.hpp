// A random job with expressions: filters, computed columns and keys, join conditions, orders and limits.
#pragma once

#include "random/scenario.hpp"

namespace saltjoin::test {

// Of the recipe it uses the sizes, the keys, the kind of join, and whether there are groups.
Scenario draw_query_scenario(Dice& dice, const Recipe& recipe);

}  // namespace saltjoin::test
