// Group prefetching: the random reads of a group of rows are started together, in a loop that does nothing else. A
// prefetch occupies the core until its address is translated, so in a loop with other work only a few would overlap.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/engine.hpp"
#include "row/record.hpp"

namespace saltjoin::cpu {

constexpr std::uint32_t kPrefetchGroupRows = kCachedRows;

template <typename T>
using PrefetchGroup = std::array<T, kPrefetchGroupRows>;

template <typename T>
void prefetch_all(std::span<T*> addresses) {
  for (const T* address : addresses) prefetch(address);
}

// Even a short record often lies across two cache lines. `reach` is the offset of the last byte that is likely needed.
template <typename Byte>
void prefetch_all(std::span<Byte*> records, std::size_t reach) {
  for (const char* record : records) {
    prefetch(record);
    if (reach > 64) prefetch(record + 64);
    prefetch(record + reach);
  }
}

inline std::size_t reach_of(std::uint64_t bytes, RowCount records) {
  return lesser<std::uint64_t>(bytes / greater<RowCount>(records, 1), 128);
}

// One line that was not asked for costs as much as twenty that were, so this reaches to the end of nearly all records.
inline std::size_t reach_of(std::span<const RowPage> pages) {
  constexpr std::size_t kSamples = 256;
  std::vector<std::size_t> sizes;
  for (std::size_t sample = 0; sample < kSamples && !pages.empty(); ++sample) {
    const RowPage& page = pages[sample * pages.size() / kSamples];
    if (page.rows < 2) continue;
    const auto row = static_cast<std::uint32_t>(sample % (page.rows - 1));
    sizes.push_back(record_of(page.bytes.data, row + 1) - record_of(page.bytes.data, row));
  }
  if (sizes.empty()) return 0;
  const auto most = sizes.begin() + std::ssize(sizes) * 15 / 16;
  std::ranges::nth_element(sizes, most);
  return reach_of(*most, 1);
}

}  // namespace saltjoin::cpu
