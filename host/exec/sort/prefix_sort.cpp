// Prefix sort: packs the first bits in which the keys differ above each entry's offset, and sorts those 64-bit words
// with SIMD. Entries that tie are sorted again by the bits that follow.
#include "exec/sort/prefix_sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace saltjoin {
namespace {

// A window is 24 consecutive bytes of a key, held as big-endian words so that they compare as the bytes do.
using Window = std::array<std::uint64_t, 3>;

constexpr std::size_t kGroupEntries = 16;
using WordGroup = std::array<std::uint64_t, kGroupEntries>;
using WindowGroup = std::array<WordGroup, std::tuple_size_v<Window>>;  // The windows of some entries, word by word.

// Gathers the leading bits of a window that a mask names. Digits, for one, differ in only half of theirs.
class BitPicker {
 public:
  BitPicker(const Window& mask, int most_bits) {
    for (std::size_t word = 0; word < mask.size(); ++word) {
      for (std::uint64_t rest = mask[word]; rest != 0;) {
        const int above = std::countl_zero(rest);
        const int bits = std::min(std::countl_one(rest << above), most_bits - taken_);
        if (bits == 0) {
          covered_bytes_ = 8 * word + above / 8;
          return;
        }
        const std::uint64_t run = ~(~std::uint64_t{0} >> bits);
        runs_.push_back({word, run >> above, above - taken_});
        rest &= ~runs_.back().mask;
        taken_ += bits;
      }
    }
  }

  // Packs each window's picked bits at the top of a word.
  WordGroup operator()(const WindowGroup& windows) const {
    WordGroup picked{};
    for (const BitRun run : runs_) {
      const int left = std::max(run.turn, 0);
      const int right = std::max(-run.turn, 0);
      for (std::size_t at = 0; at < kGroupEntries; ++at)
        picked[at] |= (windows[run.word][at] & run.mask) << left >> right;
    }
    return picked;
  }
  // Two windows that give the same bits agree in this many leading bytes.
  [[nodiscard]] std::size_t covered_bytes() const { return covered_bytes_; }

 private:
  struct BitRun {
    std::size_t word;
    std::uint64_t mask;
    int turn;
  };

  std::vector<BitRun> runs_;
  int taken_ = 0;
  std::size_t covered_bytes_ = sizeof(Window);
};

class EntrySorter {
 public:
  explicit EntrySorter(std::string_view buffer)
      : buffer_(buffer.data()), offset_bits_(static_cast<int>(std::bit_width(buffer.size() | 1))) {}

  // Sorts entries whose keys are known to agree in their first `depth` bytes.
  void sort(std::span<std::uint64_t> offsets, std::size_t depth, int level) const {
    constexpr std::size_t kFew = 8;
    constexpr std::size_t kSmallGroup = 128;
    constexpr int kMostLevels = 32;
    // Finding the bits that differ would cost a small group more than it saves.
    if (offsets.size() <= kSmallGroup && level != 0 && level < kMostLevels / 4)
      return sort_by_next_bytes(offsets, depth, level);
    if (offsets.size() <= kFew || level == kMostLevels) {
      std::ranges::sort(offsets, {}, [&](std::uint64_t offset) { return Entry(buffer_ + offset).key(); });
      return;
    }
    Window differing{};
    for (;; depth += sizeof(Window)) {
      const Window first = window_at(offsets[0], depth);
      std::size_t longest = 0;
      visit(offsets, [&](std::uint64_t offset) {
        const Window window = window_at(offset, depth);
        for (std::size_t word = 0; word < window.size(); ++word) differing[word] |= window[word] ^ first[word];
        longest = std::max(longest, Entry(buffer_ + offset).key().size());
      });
      if (differing != Window{}) break;
      if (longest <= depth + sizeof(Window)) return;
    }
    const BitPicker pick(differing, 64 - offset_bits_);
    add_prefixes(offsets, depth, pick);
    if (!std::ranges::is_sorted(offsets)) vector_sort_(offsets.data(), offsets.size(), hwy::SortAscending());
    sort_ties(offsets, depth + pick.covered_bytes(), level + 1);
  }

 private:
  template <typename Action>
  void visit(std::span<std::uint64_t> offsets, Action action) const {
    for (std::size_t at = 0; at < offsets.size(); ++at) {
      if (at + kEntriesAhead < offsets.size()) prefetch_entry(buffer_ + offsets[at + kEntriesAhead]);
      action(offsets[at]);
    }
  }

  void sort_by_next_bytes(std::span<std::uint64_t> offsets, std::size_t depth, int level) const {
    const int bytes = (64 - offset_bits_) / 8;
    for (std::uint64_t& offset : offsets) offset |= leading_word(key_part(offset, depth, bytes));
    std::ranges::sort(offsets);  // The vector sort asks the system for random numbers each time.
    sort_ties(offsets, depth + bytes, level + 1);
  }

  // The bits are picked for some entries at a time, a run at a time, which compiles to vector code.
  void add_prefixes(std::span<std::uint64_t> offsets, std::size_t depth, const BitPicker& pick) const {
    WindowGroup windows{};
    for (std::size_t first = 0; first < offsets.size(); first += kGroupEntries) {
      const std::size_t count = std::min(kGroupEntries, offsets.size() - first);
      for (std::size_t at = 0; at < count; ++at) {
        prefetch_entry(buffer_ + offsets[std::min(first + at + kEntriesAhead, offsets.size() - 1)]);
        const Window window = window_at(offsets[first + at], depth);
        for (std::size_t word = 0; word < window.size(); ++word) windows[word][at] = window[word];
      }
      const WordGroup picked = pick(windows);
      for (std::size_t at = 0; at < count; ++at) offsets[first + at] |= picked[at];
    }
  }

  void sort_ties(std::span<std::uint64_t> offsets, std::size_t depth, int level) const {
    const std::uint64_t offset_mask = (std::uint64_t{1} << offset_bits_) - 1;
    for (std::size_t first = 0, last = 0; first < offsets.size(); first = last) {
      const std::uint64_t prefix = offsets[first] & ~offset_mask;
      for (; last < offsets.size() && (offsets[last] & ~offset_mask) == prefix; ++last) {
        offsets[last] &= offset_mask;
        const std::size_t ahead = last + 2 * kEntriesAhead;
        if (ahead >= offsets.size() || (offsets[ahead] ^ offsets[ahead - 1]) > offset_mask) continue;
        for (const std::size_t tied : {ahead - 1, ahead}) prefetch_entry(buffer_ + (offsets[tied] & offset_mask));
      }
      if (last - first > 1) sort(offsets.subspan(first, last - first), depth, level);
    }
  }

  [[nodiscard]] std::string_view key_part(std::uint64_t offset, std::size_t depth, std::size_t most) const {
    const std::string_view key = Entry(buffer_ + offset).key();
    const std::size_t skipped = std::min(depth, key.size());
    return {key.data() + skipped, std::min(key.size() - skipped, most)};
  }

  // No key is a prefix of another, so the zeros that pad a window after a key's end never decide an order.
  [[nodiscard]] Window window_at(std::uint64_t offset, std::size_t depth) const {
    static constexpr std::array<Window, 2> kOnesThenZeros{{{~0ULL, ~0ULL, ~0ULL}, {}}};
    const std::string_view key = key_part(offset, depth, sizeof(Window));
    const char* mask = reinterpret_cast<const char*>(&kOnesThenZeros) + sizeof(Window) - key.size();
    Window window;
    for (std::size_t word = 0; word < window.size(); ++word) {
      window[word] = swap_bytes(load_unaligned<std::uint64_t>(key.data() + 8 * word) &
                                load_unaligned<std::uint64_t>(mask + 8 * word));
    }
    return window;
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
