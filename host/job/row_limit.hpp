// Limits such as --max-unmatched, which are a number of rows or a percentage.
#pragma once

#include <cstdint>

#include "saltjoin/job.hpp"

namespace saltjoin {

// Whether `count` is more than the limit allows of `all` rows.
inline bool exceeds(const RowLimit& limit, std::uint64_t count, std::uint64_t all) {
  if (!limit.percent) return count > limit.rows;
  constexpr double kRounding = 1 + 1e-12;  // 0.3% of 1000 is 3, whatever binary fractions make of it.
  return count > limit.rows && 100 * static_cast<double>(count) > *limit.percent * static_cast<double>(all) * kRounding;
}

}  // namespace saltjoin
