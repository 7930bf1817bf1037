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

// Fetches the lines from each address to `kLines` - 1 further places, the last of which is `reach` bytes after it.
//
// A processor may drop the prefetches that it has no room for, as Zen 3 does with many. So the loop also reads a byte
// of each line that it asked for a few rows earlier, and thereby waits for it. That byte may belong to another object
// or thread, which the sanitizers would report. But its value is not used, and it lies on the page of the address.
template <int kLines, typename T>
[[gnu::noinline, gnu::no_sanitize_address, gnu::no_sanitize_thread]] void fetch_lines(std::span<T*> addresses, std::size_t reach) {
  constexpr std::size_t kRowsUnderWay = 24;
  constexpr std::uintptr_t kPageMask = 4095;
  for (std::size_t at = 0; at < addresses.size() + kRowsUnderWay; ++at) {
    if (at < addresses.size()) {
      const auto* first = reinterpret_cast<const char*>(addresses[at]);
      prefetch(first);
      if constexpr (kLines > 2) prefetch(first + 64);
      if constexpr (kLines > 1) prefetch(first + reach);
    }
    if (at < kRowsUnderWay) continue;
    const auto* first = reinterpret_cast<const volatile char*>(addresses[at - kRowsUnderWay]);
    const std::size_t on_page = ~reinterpret_cast<std::uintptr_t>(first) & kPageMask;
    static_cast<void>(+first[0]);
    if constexpr (kLines > 2) static_cast<void>(+first[lesser<std::size_t>(64, on_page)]);
    if constexpr (kLines > 1) static_cast<void>(+first[lesser(reach, on_page)]);
  }
}

// Each address must be readable.
template <typename T>
void prefetch_all(std::span<T*> addresses) {
  fetch_lines<1>(addresses, 0);
}

// Even a short record often lies across two cache lines. `reach` is the offset of the last byte that is likely needed.
template <typename Byte>
void prefetch_all(std::span<Byte*> records, std::size_t reach) {
  (reach > 64 ? fetch_lines<3, Byte> : fetch_lines<2, Byte>)(records, reach);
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
  return reach_of(*most - 1, 1);
}

}  // namespace saltjoin::cpu
