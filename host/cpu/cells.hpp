// Small steps on cells that several stages share. On the CPU every cell points at readable memory, even an empty one.
#pragma once

#include <algorithm>
#include <array>

#include "engine/engine.hpp"
#include "row/record.hpp"

namespace saltjoin::cpu {

inline constexpr std::array<char, kSlackBytes> kNoText{};
inline constexpr Cell kMissingCell{kNoText.data(), 0, kMissing};

// Room for the rules of a row to rewrite a text in.
struct From {
  TextPool* pool;
  char* operator()(std::uint32_t size) const { return pool->take(size); }
};

inline void hash_keys(const Rows& rows, const KeyPlan& key, std::uint64_t* __restrict hashes) {
  if (key.parts == 0) std::fill_n(hashes, rows.count, 0);
  for (std::uint32_t part = 0; part < key.parts; ++part) {
    const Column cells = rows.columns[part];
    const std::uint64_t mask = part + 1 == key.parts ? key.hash_mask : ~std::uint64_t{0};
    for (std::uint32_t row = 0, count = rows.count; row < count; ++row) {
      hashes[row] = hash_part(part == 0 ? 0 : hashes[row], cells[row]) & mask;
    }
  }
}

inline bool record_has_key(const char* record, const Column* key, std::uint32_t parts, std::uint32_t row) {
  for (std::uint32_t part = 0; part < parts; ++part) {
    if (!same_bytes(read_cell(record), key[part][row])) return false;
  }
  return true;
}

}  // namespace saltjoin::cpu
