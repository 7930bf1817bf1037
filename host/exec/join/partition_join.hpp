// Joins one partition in the memory that it is given. If its index does not fit, it is split again with a new seed. If
// it is mostly one key, which no seed can split, its build rows are indexed chunk by chunk.
#pragma once

#include <array>
#include <cstdint>

#include "exec/join/hot_keys.hpp"
#include "exec/join/matcher.hpp"
#include "storage/partitioned_rows.hpp"

namespace saltjoin {

// Both by Side. Copies are rows of hot keys that live in another partition: here they only make pairs.
struct Partition {
  std::array<PageList, 2> own;
  std::array<PageList, 2> copies;

  [[nodiscard]] RowCount rows(Side side) const { return own[side].rows + copies[side].rows; }
  [[nodiscard]] std::uint64_t index_need(const Matcher& matcher) const;
};

void join_partition(const Matcher& matcher, const Executor& executor, const Partition& partition,
                    std::uint64_t budget_bytes);

}  // namespace saltjoin
