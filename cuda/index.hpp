// The GPU's index: records in order of hash and key, cut into a segment for each key, under a directory.
#pragma once

#include "cuda/kernel.hpp"
#include "cuda/memory.hpp"
#include "cuda/work.hpp"

namespace saltjoin::gpu {

// What a probe finds for a row. For a match it is the key's segment and mark, so that later stages need not go back.
class Found {
 public:
  static constexpr std::uint64_t kNothing = 0;
  static constexpr std::uint64_t kNullKey = 1;
  static constexpr std::uint64_t kMarkBit = std::uint64_t{1} << 63;
  static_assert(Engine::kMostIndexRows < kMarkBit >> 32);

  SJ_HOST_DEVICE static std::uint64_t word_of(std::uint32_t first, std::uint32_t rows) {
    return std::uint64_t{rows} << 32 | first;
  }

  SJ_DEVICE explicit Found(std::uint64_t word) : word_(word) {}

  [[nodiscard]] SJ_DEVICE bool is_null_key() const { return word_ == kNullKey; }
  [[nodiscard]] SJ_DEVICE bool matched() const { return word_ > kNullKey; }
  [[nodiscard]] SJ_DEVICE bool marked() const { return (word_ & kMarkBit) != 0; }
  [[nodiscard]] SJ_DEVICE std::uint32_t first() const { return static_cast<std::uint32_t>(word_); }
  [[nodiscard]] SJ_DEVICE std::uint32_t rows() const { return static_cast<std::uint32_t>((word_ & ~kMarkBit) >> 32); }

 private:
  std::uint64_t word_;
};

struct alignas(16) Segment {
  std::uint64_t hash;
  std::uint64_t found;  // Probes of many lanes read and mark it at once.
};

struct IndexView {
  Span<const char*> records;
  Span<Segment> segments;
  Span<std::uint32_t> directory;  // Slot s holds the segments [directory[s], directory[s + 1]). One slot for each.

  [[nodiscard]] SJ_DEVICE std::uint64_t slot_of(std::uint64_t hash) const { return scale_hash(hash, segments.size()); }
};

struct SortedIndex final : Index {
  explicit SortedIndex(DeviceMemory& memory) : arena(memory.arena()) {}

  Arena arena;
  IndexView view;
  Span<std::uint32_t> keys;  // If it is ordered: each record's segment.
};

// A null index gives the view of an empty one.
inline IndexView view_of(const Index* index) {
  return index == nullptr ? IndexView{} : static_cast<const SortedIndex*>(index)->view;
}

inline Span<const std::uint64_t> found_words(const Matches& matches) {
  return Span<const std::uint64_t>(matches.found, matches.count);
}

}  // namespace saltjoin::gpu
