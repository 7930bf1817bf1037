// The streams of a run, from its inputs through its first so many steps.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "exec/join/join.hpp"
#include "exec/sort/deduplicate.hpp"
#include "exec/text_scan.hpp"

namespace saltjoin {

class Pipeline {
 public:
  // Reads the right side of each step. `wanted` holds all that will be pulled from joined(), but for positions.
  Pipeline(Run& run, std::size_t steps, std::vector<OutputColumn> wanted);

  Operator& joined() { return steps_.empty() ? input(0) : steps_.back(); }
  Operator& input(std::size_t number) { return *inputs_[number]; }
  JoinStep& step(std::size_t number) { return steps_[number]; }
  [[nodiscard]] const RowSource& scan(std::size_t number) const { return *origins_[number]; }

 private:
  std::deque<TextScan> scans_;
  std::vector<RowSource*> origins_;
  std::deque<Deduplicate> thinned_;
  std::vector<Operator*> inputs_;
  std::deque<JoinStep> steps_;
};

}  // namespace saltjoin
