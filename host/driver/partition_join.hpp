// Joins one partition in the memory that it is given: whole, split with a new seed, or chunk by chunk.
#pragma once

#include <array>
#include <cstdint>

#include "driver/hot_keys.hpp"
#include "driver/matcher.hpp"
#include "driver/store.hpp"

namespace saltjoin {

// Both by Side. Copies are rows of hot keys that live in another partition: here they only make pairs.
struct Partition {
  std::array<Pile, 2> own;
  std::array<Pile, 2> copies;

  [[nodiscard]] RowCount rows(Side side) const { return own[side].rows + copies[side].rows; }
  [[nodiscard]] std::uint64_t index_need(const Engine& engine) const;
};

void join_partition(const Matcher& matcher, const Team& team, const Partition& partition, std::uint64_t room);

}  // namespace saltjoin
