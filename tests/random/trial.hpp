// Runs random scenarios and compares all that they write with the naive reference.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "random/scenario.hpp"
#include "support/ways.hpp"

namespace saltjoin::test {

struct Trial {
  Recipe recipe;
  std::string flags;
  TestHooks hooks;
};

class TrialTest : public WayTest {
 protected:
  // Tries `seeds` seeds, starting at the environment's SALTJOIN_FIRST_SEED or else 0. `draw` also gets the seed
  // itself. Returns the reports of the jobs that were not refused. The first failure ends it, prints the seed and the
  // command, and leaves the inputs in the temporary directory.
  std::vector<Report> try_seeds(std::size_t seeds, const std::function<Trial(Dice&, std::size_t)>& draw);
};

// Any strategy, salts, partitions, threads, batch size, hash width and memory.
Trial with_any_execution(Dice& dice, Recipe recipe);

}  // namespace saltjoin::test
