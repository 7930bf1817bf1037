// One line on a terminal that is drawn again and again. Calls must not overlap.
#pragma once

#include <chrono>
#include <cstdint>
#include <ostream>

namespace saltjoin {

class ProgressBar {
 public:
  explicit ProgressBar(std::ostream& terminal) : terminal_(terminal) {}

  // Bytes; a total of 0 is unknown. Draws only now and then, so a short job shows no bar.
  void update(std::uint64_t done, std::uint64_t total);
  void erase();

 private:
  using Clock = std::chrono::steady_clock;

  std::ostream& terminal_;
  Clock::time_point started_ = Clock::now();
  Clock::time_point drawn_ = started_;
  bool visible_ = false;
};

}  // namespace saltjoin
