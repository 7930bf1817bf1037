// The first byte of a slot in the indexes that hold copies of their records.
#pragma once

#include <atomic>
#include <cstdint>

#include "cpu/found.hpp"

namespace saltjoin::cpu::slot_state {

constexpr std::uint8_t kEmpty = 0;
constexpr std::uint8_t kInside = 1;
constexpr std::uint8_t kMarked = Found::kMarkBit;
constexpr std::uint8_t kOutside = 4;  // The slot has only the address of what it would hold.
constexpr std::size_t kAddressBytes = 7;

inline std::atomic_ref<std::uint8_t> state_of(char* slot) {
  return std::atomic_ref(*reinterpret_cast<std::uint8_t*>(slot));
}

// False if another worker was first. Whoever copies a cell of the slot before this one reads this byte as slack, and
// ignores it, which the sanitizer cannot know.
[[gnu::no_sanitize_thread]] inline bool set_mark(char* slot, std::uint8_t marked_state) {
  return (__atomic_exchange_n(slot, static_cast<char>(marked_state), __ATOMIC_RELAXED) & kMarked) == 0;
}

// What a slot that is not empty holds, with its mark. Which records fit cannot be predicted, so this takes no branch.
inline Found content_of(const char* slot, std::uint8_t state) {
  const std::uint64_t address =
      load_unaligned<std::uint32_t>(slot + 1) | std::uint64_t{load_unaligned<std::uint32_t>(slot + 4)} << 24;
  const auto inside = reinterpret_cast<std::uint64_t>(slot + 1);
  const std::uint64_t if_outside = std::uint64_t{0} - state / kOutside;
  return Found((inside ^ ((inside ^ address) & if_outside)) << 2 | (state & kMarked));
}

}  // namespace saltjoin::cpu::slot_state
