// Group prefetching: the random reads of a group of rows are started together, in a loop that does nothing else. A
// prefetch occupies the core until its address is translated, so in a loop with other work only a few would overlap.
#pragma once

#include <array>
#include <cstdint>
#include <span>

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

inline std::size_t reach_of(std::span<const RowPage> pages) {
  RowCount rows = 0;
  std::uint64_t bytes = 0;
  for (const RowPage& page : pages) {
    rows += page.rows;
    bytes += page.bytes.size - std::size_t{kRecordStartBytes} * page.rows;
  }
  return reach_of(bytes, rows);
}

}  // namespace saltjoin::cpu
