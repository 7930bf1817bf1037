// Each offset gets the next bits of its key above it, and these numbers are sorted with SIMD. Ties go on with the bits
// after those.
#include "driver/entry_sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>

namespace saltjoin {
namespace {

class EntrySorter {
 public:
  explicit EntrySorter(std::string_view buffer)
      : buffer_(buffer.data()), offset_bits_(static_cast<int>(std::bit_width(buffer.size()))) {}

  // The keys' first `depth` bytes are equal.
  void sort(std::span<std::uint64_t> offsets, std::size_t depth, int level) const {
    constexpr std::size_t kFew = 8;
    constexpr int kMostLevels = 32;
    if (offsets.size() <= kFew || level == kMostLevels) {
      std::ranges::sort(offsets, {}, [&](std::uint64_t offset) { return Entry(buffer_ + offset).key(); });
      return;
    }
    std::uint64_t differing = 0;
    for (bool goes_on = true; goes_on; depth += 8) {
      const std::uint64_t first = word_at(offsets[0], depth);
      goes_on = false;
      for (const std::uint64_t offset : offsets) {
        differing |= word_at(offset, depth) ^ first;
        goes_on |= Entry(buffer_ + offset).key().size() > depth + 8;
      }
      if (differing != 0) break;
    }
    if (differing == 0) return;

    const int equal_bits = std::countl_zero(differing);
    const std::uint64_t offset_mask = (std::uint64_t{1} << offset_bits_) - 1;
    for (std::uint64_t& offset : offsets) offset |= word_at(offset, depth) << equal_bits & ~offset_mask;
    if (!std::ranges::is_sorted(offsets)) vector_sort_(offsets.data(), offsets.size(), hwy::SortAscending());

    depth += std::min(equal_bits + 64 - offset_bits_, 64) / 8;
    for (std::size_t first = 0, last = 0; first < offsets.size(); first = last) {
      const std::uint64_t prefix = offsets[first] & ~offset_mask;
      for (; last < offsets.size() && (offsets[last] & ~offset_mask) == prefix; ++last) offsets[last] &= offset_mask;
      if (last - first > 1) sort(offsets.subspan(first, last - first), depth, level + 1);
    }
  }

 private:
  // No key begins another, so the zeros after its end decide nothing.
  [[nodiscard]] std::uint64_t word_at(std::uint64_t offset, std::size_t depth) const {
    const std::string_view key = Entry(buffer_ + offset).key();
    if (key.size() <= depth) return 0;
    return __builtin_bswap64(load_word(key.data() + depth, static_cast<std::uint32_t>(key.size() - depth)));
  }

  const char* buffer_;
  int offset_bits_;
  hwy::Sorter vector_sort_;
};

}  // namespace

void sort_entries(std::string_view buffer, std::span<std::uint64_t> offsets) {
  EntrySorter(buffer).sort(offsets, 0, 0);
}

}  // namespace saltjoin
