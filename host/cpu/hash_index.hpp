// What ordering a key's rows needs of the CPU's join index.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/abbreviation.hpp"
#include "engine/engine.hpp"

namespace saltjoin::cpu {

class HashIndex : public Index {
 public:
  // The word of each key, as Found reads it. If most rows repeat a key, the words first move to fewer buckets.
  [[nodiscard]] virtual std::vector<std::uint64_t*> key_words() = 0;

  std::vector<Block> ordered_blocks;       // The memory of `ordered`.
  std::optional<Abbreviator> abbreviator;  // For the first condition's bounds, if the index is abbreviated.
};

}  // namespace saltjoin::cpu
