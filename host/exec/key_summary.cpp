#include "exec/key_summary.hpp"

#include <algorithm>
#include <optional>

#include "cpu/vector_loops.hpp"
#include "row/compare.hpp"

namespace saltjoin {
namespace {

std::string with_slack(std::string_view bytes) { return std::string(bytes).append(kSlackBytes, '\0'); }

Cell without_slack(const std::string& bytes) {
  return {bytes.data(), static_cast<std::uint32_t>(bytes.size() - kSlackBytes), 0};
}

// The number that a view would have for the key, which is not null.
std::optional<std::int64_t> number_of_key(Cell key, Type type) {
  if (type == Type::kDate) return days_since_1970(read_date_cell(key));
  if (!is_held_as_decimal(type) || key.size != kShortDecimalBytes || key.data[kShortDecimalBytes - 1] != 0)
    return std::nullopt;
  return load_unaligned<std::int64_t>(key.data);
}

// A key's bits are all in one word of the Bloom filter, so a test costs one cache line.
std::uint64_t bloom_bits(std::uint64_t hash) {
  return std::uint64_t{1} << (hash & 63) | std::uint64_t{1} << (hash >> 6 & 63) | std::uint64_t{1} << (hash >> 12 & 63);
}

std::uint64_t distance_from(std::int64_t least, std::int64_t number) {
  return static_cast<std::uint64_t>(number) - static_cast<std::uint64_t>(least);
}

}  // namespace

// The key of a text may be normalised, and statistics leave out the NaN of floats.
bool KeySummary::has_range() const { return !is_textual(type_) && !is_float(type_); }

int KeySummary::order(Cell value, const std::string& bound) const {
  return order_values(load_value(value, type_), load_value(without_slack(bound), type_), type_);
}

void KeySummary::widen_range(Cell key) {
  if (!has_range()) return;
  if (least_.empty() || order(key, least_) < 0) least_ = with_slack(text_of(key));
  if (greatest_.empty() || order(key, greatest_) > 0) greatest_ = with_slack(text_of(key));
}

void KeySummary::add(std::span<const Cell> keys) {
  std::vector<std::int64_t> words;
  words.reserve(keys.size());
  std::vector<Cell> bounds;  // The keys that may widen the range.
  using Numbered = std::pair<std::int64_t, const Cell*>;
  Numbered least{std::numeric_limits<std::int64_t>::max(), nullptr};
  Numbered greatest{std::numeric_limits<std::int64_t>::min(), nullptr};
  for (const Cell& key : keys) {
    if (is_null(key)) continue;
    const std::optional<std::int64_t> number = number_of_key(key, type_);
    words.push_back(number ? *number : static_cast<std::int64_t>(hash_part(0, key)));
    if (!number) bounds.push_back(key);
    if (number && *number <= least.first) least = {*number, &key};
    if (number && *number >= greatest.first) greatest = {*number, &key};
  }
  const std::lock_guard lock(mutex_);
  are_numbers_ &= bounds.empty();
  if (least.second != nullptr) bounds.insert(bounds.end(), {*least.second, *greatest.second});
  for (const Cell bound : bounds) widen_range(bound);
  least_number_ = std::min(least_number_, least.first);
  greatest_number_ = std::max(greatest_number_, greatest.first);
  count_ += words.size();
  words_.push_back(std::move(words));
}

void KeySummary::close() {
  constexpr std::uint64_t kCheapBits = 1 << 24;
  constexpr std::uint64_t kMostBitsPerKey = 64;
  static_assert(kMostBitsPerKey * kMostKeys < std::numeric_limits<std::uint32_t>::max());
  constexpr std::uint64_t kKeysPerBloomWord = 4;
  const std::vector<std::vector<std::int64_t>> lists = std::move(words_);
  const std::uint64_t spread = distance_from(least_number_, greatest_number_);
  is_bitmap_ = are_numbers_ && spread < std::max(kCheapBits, kMostBitsPerKey * count_);
  bit_words_ = (is_bitmap_ ? (spread + 1) / 64 : count_ / kKeysPerBloomWord) + 1;
  bits_ = allocate_zeroed(bit_words_ * sizeof(std::uint64_t));
  auto* const bits = reinterpret_cast<std::uint64_t*>(bits_.get());
  for (const std::vector<std::int64_t>& words : lists) {
    for (const std::int64_t word : words) {
      const std::uint64_t place = distance_from(least_number_, word);
      const std::uint64_t hash = scramble(word);
      bits[is_bitmap_ ? place / 64 : scale_hash(hash, bit_words_)] |=
          is_bitmap_ ? std::uint64_t{1} << place % 64 : bloom_bits(hash);
    }
  }
}

bool KeySummary::rules_out(const ValueRange& values) const {
  if (count_ == 0 || !values.has_values) return true;
  if (!has_range() || !values.least || !values.greatest) return false;
  return order(without_slack(with_slack(*values.greatest)), least_) < 0 ||
         order(without_slack(with_slack(*values.least)), greatest_) > 0;
}

void KeySummary::test_words(const std::int64_t* words, std::span<std::uint8_t> mask) const {
  const std::uint64_t count = bit_words_;
  if (is_bitmap_) {
    const auto last_place = static_cast<std::uint32_t>(64 * count - 1);
    return cpu::test_bits(words, {bits_.get(), static_cast<std::uint64_t>(least_number_), last_place}, mask);
  }
  const auto* const bits = reinterpret_cast<const std::uint64_t*>(bits_.get());
  for (std::size_t row = 0; row < mask.size(); ++row) {
    const std::uint64_t hash = scramble(words[row]);
    mask[row] = (bloom_bits(hash) & ~bits[scale_hash(hash, count)]) == 0 ? 1 : 0;
  }
}

void KeySummary::test_cells(Column cells, std::span<std::uint8_t> mask, Arena& arena) const {
  auto* const words = arena.take<std::int64_t>(mask.size());
  for (std::size_t row = 0; row < mask.size(); ++row) {
    const std::optional<std::int64_t> number = is_null(cells[row]) ? 0 : number_of_key(cells[row], type_);
    words[row] = number ? *number : static_cast<std::int64_t>(hash_part(0, cells[row]));
  }
  test_words(words, mask);
  for (std::size_t row = 0; row < mask.size(); ++row) mask[row] &= is_null(cells[row]) ? 0 : 1;
}

std::uint8_t* KeySummary::mask_of(const ColumnView& view, std::uint32_t count, Lane& lane) const {
  const std::span mask(lane.arena().take<std::uint8_t>(count), count);
  if (view.layout == ColumnView::Layout::kUnits && view.scale == 0) {
    test_words(view.units, mask);
  } else if (view.layout == ColumnView::Layout::kDays) {
    auto* const days = lane.arena().take<std::int64_t>(count);
    cpu::widen(view.words, {days, count});
    test_words(days, mask);
  } else if (view.layout == ColumnView::Layout::kCodes) {
    auto* const passes = lane.arena().take<std::uint8_t>(view.entries);
    test_cells(view.cells, {passes, view.entries}, lane.arena());
    std::transform(view.words, view.words + count, mask.begin(), [=](std::int32_t code) { return passes[code]; });
  } else {
    test_cells(lane.cells_of({&view, 1}, count).columns[0], mask, lane.arena());
  }
  if (view.are_valid != nullptr) cpu::combine(Op::kAnd, view.are_valid, mask);
  return mask.data();
}

}  // namespace saltjoin
