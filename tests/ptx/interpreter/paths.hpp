// Schedules the lanes of a warp that have taken different branches within one call.
//
// The path that is furthest behind in the code runs first, so paths meet again where their branches end. A path that
// waits for other lanes is set aside until no other is ready.
#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "ptx/interpreter/function.hpp"

namespace saltjoin::ptx {

struct Path {
  std::uint32_t position;  // Of the next instruction.
  Lanes lanes;
};

class Paths {
 public:
  // The running path must give way when it gets this far.
  [[nodiscard]] std::uint32_t first_ready_position() const {
    return ready_.empty() ? std::numeric_limits<std::uint32_t>::max() : ready_.back().position;
  }

  void add(Path path) {
    if (path.lanes == 0) return;
    const auto place = std::ranges::find_if(ready_, [&](Path other) { return other.position <= path.position; });
    if (place != ready_.end() && place->position == path.position) {
      place->lanes |= path.lanes;
    } else {
      ready_.insert(place, path);
    }
  }

  void set_aside(Path path) { aside_.push_back(path); }

  // Takes back the lanes that were set aside at this position.
  Lanes take_aside(std::uint32_t position) {
    Lanes lanes = 0;
    for (const Path path : aside_) lanes |= path.position == position ? path.lanes : 0;
    std::erase_if(aside_, [&](Path path) { return path.position == position; });
    return lanes;
  }

  std::optional<Path> take_next() {
    if (!ready_.empty()) {
      const Path next = ready_.back();
      ready_.pop_back();
      return next;
    }
    if (aside_.empty()) return std::nullopt;
    const std::uint32_t position = aside_.front().position;
    return Path{position, take_aside(position)};
  }

 private:
  std::vector<Path> ready_;  // By falling position.
  std::vector<Path> aside_;  // The oldest comes first.
};

}  // namespace saltjoin::ptx
