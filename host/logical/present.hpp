// The tasks of a cluster each bind their job anew, at different times, and must all take one instant for the present.
#pragma once

#include <chrono>
#include <optional>

namespace saltjoin {

// If it is set, `current_timestamp` and its kin give this. Only a process that does one call for a cluster sets it,
// before it binds anything.
inline std::optional<std::chrono::system_clock::time_point>& pinned_present() {
  static std::optional<std::chrono::system_clock::time_point> instant;
  return instant;
}

}  // namespace saltjoin
