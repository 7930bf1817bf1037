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
constexpr std::size_t kLineBytes = 64;

template <typename T>
using PrefetchGroup = std::array<T, kPrefetchGroupRows>;

// Fetches up to `kLines` cache lines for each address: its own, the one `reach` bytes on, and one between them.
//
// A processor may drop the prefetches that it has no room for, as Zen 3 does with many. So the loop also reads a byte
// of each line that it asked for a few rows earlier, and thereby waits for it. That byte may belong to another object
// or thread, which the sanitizers would report. But its value is not used, and it lies on the page of the address.
template <int kLines, typename T>
[[gnu::noinline, gnu::no_sanitize_address, gnu::no_sanitize_thread]] void fetch_lines(std::span<T*> addresses,
                                                                                      std::size_t reach) {
  constexpr std::size_t kRowsUnderWay = 24;
  constexpr std::uintptr_t kPageMask = 4095;
  for (std::size_t at = 0; at < addresses.size() + kRowsUnderWay; ++at) {
    if (at < addresses.size()) {
      const auto* first = reinterpret_cast<const char*>(addresses[at]);
      prefetch(first);
      if constexpr (kLines > 2) prefetch(first + kLineBytes);
      if constexpr (kLines > 1) prefetch(first + reach);
    }
    if (at < kRowsUnderWay) continue;
    const auto* first = reinterpret_cast<const volatile char*>(addresses[at - kRowsUnderWay]);
    const std::size_t on_page = ~reinterpret_cast<std::uintptr_t>(first) & kPageMask;
    static_cast<void>(+first[0]);
    if constexpr (kLines > 2) static_cast<void>(+first[lesser(kLineBytes, on_page)]);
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
  (reach > kLineBytes ? fetch_lines<3, Byte> : fetch_lines<2, Byte>)(records, reach);
}

inline std::size_t reach_of(std::uint64_t bytes, RowCount records) {
  return lesser<std::uint64_t>(bytes / greater<RowCount>(records, 1), 128);
}

// A size that so many sixteenths of the records keep to, from a sample. size_of(record, the next record) measures one.
template <typename SizeOf>
std::size_t size_of_most(std::span<const RowPage> pages, int sixteenths, SizeOf size_of) {
  constexpr std::size_t kSamples = 256;
  std::vector<std::size_t> sizes;
  for (std::size_t sample = 0; sample < kSamples && !pages.empty(); ++sample) {
    const RowPage& page = pages[sample * pages.size() / kSamples];
    if (page.rows < 2) continue;
    const auto row = static_cast<std::uint32_t>(sample % (page.rows - 1));
    sizes.push_back(size_of(record_of(page.bytes.data, row), record_of(page.bytes.data, row + 1)));
  }
  if (sizes.empty()) return 0;
  const auto most = sizes.begin() + std::ssize(sizes) * sixteenths / 16;
  std::ranges::nth_element(sizes, most);
  return *most;
}

// One line that was not asked for costs as much as twenty that were, so this reaches to the end of nearly all records.
inline std::size_t reach_of(std::span<const RowPage> pages) {
  return reach_of(size_of_most(pages, 15, [](const char* record, const char* next) { return next - record - 1; }), 1);
}

}  // namespace saltjoin::cpu
