// The index for ids that are unique and lie close together: an array with a word for each number in their range. A
// lookup reads one word of a far smaller table than the hash table is, and compares no key.
#include <algorithm>
#include <atomic>
#include <limits>

#include "cpu/cells.hpp"
#include "cpu/hash_index.hpp"
#include "cpu/prefetch.hpp"

namespace saltjoin::cpu {
namespace {

constexpr std::uint64_t kNoId = std::uint64_t{1} << 63;

// Both numberings give each key a number of its own, or kNoId.
struct WholeNumbers {
  static std::uint64_t id_of(Cell key) {
    if (key.size != kShortDecimalBytes || key.data[kShortDecimalBytes - 1] != 0) return kNoId;
    return load_unaligned<std::uint64_t>(key.data);
  }
};

// Texts of up to eight digits. Shorter ones come first, so 7 and 007 differ.
struct DigitTexts {
  static std::uint64_t id_of(Cell key) {
    constexpr std::array<std::uint32_t, 9> kShorterTexts{0, 0, 10, 110, 1110, 11110, 111110, 1111110, 11111110};
    if (key.size - 1 >= 8) return kNoId;
    std::uint64_t digits = (load_unaligned<std::uint64_t>(key.data) ^ 0x3030303030303030) << (64 - 8 * key.size);
    if (((digits | (digits + 0x7676767676767676)) & 0x8080808080808080) != 0) return kNoId;
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
    return kShorterTexts[key.size] + ((digits * 10000 + (digits >> 32)) & 0xFFFFFFFF);
  }
};

template <typename Numbering>
class DirectIndex final : public HashIndex {
 public:
  // False if the keys do not suit it.
  bool build(std::span<const RowPage> pages, const KeyPlan& key, const Parallel& parallel) {
    constexpr RowCount kLeastShareRows = 20'000;
    constexpr std::uint64_t kMostWordsPerRow = 6;
    RowCount rows = 0;
    for (const RowPage& page : pages) rows += page.rows;
    reach_ = reach_of(pages);
    const std::size_t shares = std::clamp<RowCount>(rows / kLeastShareRows, 1, parallel.width);
    const auto pages_of = [&](std::size_t share) {
      const std::size_t first = share * pages.size() / shares;
      return pages.subspan(first, (share + 1) * pages.size() / shares - first);
    };
    std::vector<Range> ranges(shares);
    parallel.run(shares,
                 [&](std::size_t share) { ranges[share] = range_of(pages_of(share), key, kMostWordsPerRow * rows); });
    Range all;
    for (const Range& range : ranges) all.add(range);
    if (all.ids == 0 || all.width() >= kMostWordsPerRow * rows || all.least == static_cast<std::int64_t>(kNoId))
      return false;

    first_id_ = static_cast<std::uint64_t>(all.least);
    block_ = allocate_zeroed((all.width() + 2) * sizeof(std::uint64_t));
    words_ = {reinterpret_cast<std::uint64_t*>(block_.get()), all.width() + 1};
    null_keys = rows - all.ids;
    std::atomic<bool> has_repeats = false;
    parallel.run(shares, [&](std::size_t share) { fill(pages_of(share), has_repeats); });
    // Two workers may have stored the same id unawares.
    return !has_repeats && words_.size() - std::ranges::count(words_, 0) == all.ids;
  }

  [[nodiscard]] std::vector<std::uint64_t*> key_words() override {
    std::vector<std::uint64_t*> used;
    for (std::uint64_t& word : words_) {
      if (word != 0) used.push_back(&word);
    }
    return used;
  }

  [[gnu::flatten]] void probe(const Rows& rows, const KeyPlan& key, Mark mark, Matches& matches,
                              const std::uint64_t* /*hashes*/, std::uint64_t* __restrict found) const override {
    const Column keys = rows.columns[0];
    const std::span<std::uint64_t> table = words_;
    const std::uint64_t first_id = first_id_;
    const KeyPlan plan = one_part(key);
    PrefetchGroup<std::uint64_t*> words;
    PrefetchGroup<const char*> records;
    Matches counts{.matched = rows.count, .pairs = rows.count};
    for (std::uint32_t first = 0; first < rows.count; first += kPrefetchGroupRows) {
      const std::uint32_t count = std::min(kPrefetchGroupRows, rows.count - first);
      for (std::uint32_t at = 0; at < count; ++at) {
        // The word after the table is always empty.
        words[at] = table.data() + lesser<std::uint64_t>(Numbering::id_of(keys[first + at]) - first_id, table.size());
      }
      prefetch_all(std::span(words.data(), count));
      for (std::uint32_t at = 0; at < count; ++at) {
        found[first + at] = read_word(words[at]).word();
        records[at] = found[first + at] == 0 ? kNoText.data() : Found(found[first + at]).address();
      }
      prefetch_all(std::span(records.data(), count), reach_);
      for (std::uint32_t at = 0, row = first; at < count; ++at, ++row) {
        found[row] = found[row] != 0 ? note_match(words[at], Found(found[row]), mark, counts)
                                     : note_miss(is_null_key(CellsKey{keys + row}, plan), counts);
      }
    }
    matches.matched = counts.matched;
    matches.pairs = counts.pairs;
    matches.null_keys = counts.null_keys;
    matches.newly_marked = counts.newly_marked;
  }

 private:
  // A key without an id makes `least` the least there is.
  struct Range {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t greatest = std::numeric_limits<std::int64_t>::min();
    RowCount ids = 0;

    void add(Range other) {
      *this = {std::min(least, other.least), std::max(greatest, other.greatest), ids + other.ids};
    }
    [[nodiscard]] std::uint64_t width() const {
      return static_cast<std::uint64_t>(greatest) - static_cast<std::uint64_t>(least);
    }
  };

  // It stops as soon as the range is too wide.
  static Range range_of(std::span<const RowPage> pages, const KeyPlan& plan, std::uint64_t most_width) {
    Range range;
    for (const RowPage& page : pages) {
      for (std::uint32_t row = 0; row < page.rows; ++row) {
        const Cell key = RecordKey{record_of(page.bytes.data, row)}.next();
        if (is_null(key) && !plan.nulls_match) continue;
        const std::uint64_t id = Numbering::id_of(key);
        range.add({static_cast<std::int64_t>(id), static_cast<std::int64_t>(id), 1});
        if (id == kNoId || range.width() >= most_width) return range;
      }
    }
    return range;
  }

  void fill(std::span<const RowPage> pages, std::atomic<bool>& has_repeats) const {
    PrefetchGroup<std::uint64_t*> words;
    PrefetchGroup<const char*> records;
    for (const RowPage& page : pages) {
      bool is_repeated = false;
      for (std::uint32_t row = 0; row < page.rows;) {
        std::uint32_t count = 0;
        for (; row < page.rows && count < kPrefetchGroupRows; ++row) {
          records[count] = record_of(page.bytes.data, row);
          const Cell key = RecordKey{records[count]}.next();
          if (!is_null(key)) words[count++] = &words_[Numbering::id_of(key) - first_id_];
        }
        prefetch_all(std::span(words.data(), count));
        for (std::uint32_t at = 0; at < count; ++at) {
          const std::atomic_ref word(*words[at]);
          is_repeated |= word.load(std::memory_order_relaxed) != 0;
          word.store(Found::word_of(records[at]), std::memory_order_relaxed);
        }
      }
      if (is_repeated) has_repeats = true;
      if (has_repeats) return;
    }
  }

  Block block_;
  std::span<std::uint64_t> words_;
  std::uint64_t first_id_ = 0;
  std::size_t reach_ = 0;
};

}  // namespace

std::unique_ptr<HashIndex> build_direct_index(std::span<const RowPage> pages, const KeyPlan& key,
                                              const Parallel& parallel) {
  if (key.parts != 1) return nullptr;
  if (auto index = std::make_unique<DirectIndex<WholeNumbers>>(); index->build(pages, key, parallel)) return index;
  if (auto index = std::make_unique<DirectIndex<DigitTexts>>(); index->build(pages, key, parallel)) return index;
  return nullptr;
}

}  // namespace saltjoin::cpu
