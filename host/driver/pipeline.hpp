// The streams of a run, from its inputs through its first so many steps.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "driver/duplicates.hpp"
#include "driver/scan.hpp"
#include "driver/step.hpp"

namespace saltjoin {

class Pipeline {
 public:
  // Reads the right side of each step. `wanted` holds all that will be pulled from joined(), but for positions.
  Pipeline(Run& run, std::size_t steps, std::vector<Wanted> wanted);

  Stream& joined() { return steps_.empty() ? input(0) : steps_.back(); }
  Stream& input(std::size_t number) { return *inputs_[number]; }
  JoinStep& step(std::size_t number) { return steps_[number]; }
  [[nodiscard]] const Origin& scan(std::size_t number) const { return *origins_[number]; }

 private:
  std::deque<Scan> scans_;
  std::vector<Origin*> origins_;
  std::deque<OnePerKey> thinned_;
  std::vector<Stream*> inputs_;
  std::deque<JoinStep> steps_;
};

}  // namespace saltjoin
