#include "cpu/vector_loops.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "cpu/short_number.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace saltjoin::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Result, typename Rule>
HWY_INLINE void each_pair(Operand a, Operand b, std::span<Result> results, Rule rule) {
  Result* HWY_RESTRICT const to = results.data();
  const std::size_t count = results.size();
  if (a.units != nullptr && b.units != nullptr) {
    for (std::size_t row = 0; row < count; ++row) to[row] = rule(a.units[row], b.units[row]);
  } else if (a.units != nullptr) {
    for (std::size_t row = 0; row < count; ++row) to[row] = rule(a.units[row], b.constant);
  } else if (b.units != nullptr) {
    for (std::size_t row = 0; row < count; ++row) to[row] = rule(a.constant, b.units[row]);
  } else {
    for (std::size_t row = 0; row < count; ++row) to[row] = rule(a.constant, b.constant);
  }
}

std::uint32_t magnitude_bits_here(std::span<const std::int64_t> units) {
  std::uint64_t seen = 0;
  for (const std::int64_t value : units) seen |= static_cast<std::uint64_t>(value ^ (value >> 63));
  return std::bit_width(seen);
}

void widen_here(const std::int32_t* words, std::span<std::int64_t> units) {
  for (std::size_t row = 0; row < units.size(); ++row) units[row] = words[row];
}

void calculate_here(Op op, Operand a, Operand b, std::span<std::int64_t> results) {
  if (op == Op::kAdd) return each_pair(a, b, results, [](std::int64_t x, std::int64_t y) { return x + y; });
  if (op == Op::kSubtract) return each_pair(a, b, results, [](std::int64_t x, std::int64_t y) { return x - y; });
  each_pair(a, b, results, [](std::int64_t x, std::int64_t y) { return x * y; });
}

// Each comparison is one of three tests, or its opposite.
void compare_here(Comparison comparison, Operand a, Operand b, std::span<std::uint8_t> mask) {
  const bool is_opposite = !std::has_single_bit(static_cast<unsigned>(comparison));
  const auto test = is_opposite ? opposite(comparison) : comparison;
  if (test == Comparison::kEqual)
    return each_pair(a, b, mask, [=](std::int64_t x, std::int64_t y) { return (x == y) != is_opposite; });
  const bool is_less = test == Comparison::kLess;
  each_pair(is_less ? a : b, is_less ? b : a, mask,
            [=](std::int64_t x, std::int64_t y) { return (x < y) != is_opposite; });
}

void combine_here(Op op, const std::uint8_t* HWY_RESTRICT other, std::span<std::uint8_t> mask) {
  std::uint8_t* HWY_RESTRICT const to = mask.data();
  const std::size_t count = mask.size();
  if (op == Op::kAnd) {
    for (std::size_t row = 0; row < count; ++row) to[row] &= other[row];
  } else {
    for (std::size_t row = 0; row < count; ++row) to[row] |= other[row];
  }
}

std::uint32_t count_set_here(std::span<const std::uint8_t> mask) {
  std::uint32_t count = 0;
  for (const std::uint8_t is_set : mask) count += is_set;
  return count;
}

// For each eight rows, as the bits of a byte: those that are set, and last their number.
constexpr auto kSetRows = [] {
  std::array<std::array<std::int32_t, 9>, 256> lists{};
  for (std::uint32_t bits = 0; bits < lists.size(); ++bits) {
    for (std::int32_t row = 0; row < 8; ++row) {
      if ((bits >> row & 1) != 0) lists[bits][lists[bits][8]++] = row;
    }
  }
  return lists;
}();

// The multiplication gathers a bit from each byte of a word.
void list_set_here(std::span<const std::uint8_t> mask, std::int32_t* HWY_RESTRICT rows) {
  using Eight [[gnu::vector_size(32)]] = std::int32_t;
  std::int32_t first = 0;
  for (; first + 8 <= std::ssize(mask); first += 8) {
    const auto bytes = load_unaligned<std::uint64_t>(reinterpret_cast<const char*>(&mask[first]));
    const std::array<std::int32_t, 9>& set = kSetRows[bytes * 0x0102040810204080 >> 56];
    Eight listed;
    memcpy(&listed, set.data(), sizeof listed);
    listed += first;
    memcpy(rows, &listed, sizeof listed);
    rows += set[8];
  }
  for (; first < std::ssize(mask); rows += mask[first++]) *rows = first;
}

// Each loop but the one that reads the bitmap is vectorised.
void test_bits_here(const std::int64_t* numbers, Bitmap bitmap, std::span<std::uint8_t> mask) {
  constexpr std::size_t kRows = 256;
  std::array<std::uint32_t, kRows> places;
  std::array<std::uint32_t, kRows> words;
  for (std::size_t first = 0; first < mask.size(); first += kRows) {
    const std::size_t count = std::min(kRows, mask.size() - first);
    std::uint8_t* HWY_RESTRICT const to = &mask[first];
    for (std::size_t row = 0; row < count; ++row) {
      const std::uint64_t place = static_cast<std::uint64_t>(numbers[first + row]) - bitmap.least;
      places[row] = static_cast<std::uint32_t>(std::min<std::uint64_t>(place, bitmap.last_place));
    }
#pragma GCC unroll 8
    for (std::size_t row = 0; row < count; ++row)
      words[row] = load_unaligned<std::uint32_t>(bitmap.bits + std::size_t{places[row] / 32} * 4);
    for (std::size_t row = 0; row < count; ++row) to[row] = words[row] >> places[row] % 32 & 1;
  }
}

// A vector of places at a time is tested for three of the part's bytes.
const char* find_text_here(Cell part, const char* at, const char* end) {
  constexpr hn::CappedTag<std::uint8_t, kSlackBytes> kLanes;
  for (; end - at >= part.size; at += hn::Lanes(kLanes)) {
    const auto has = [&](std::size_t offset) HWY_ATTR {
      return hn::Eq(hn::LoadU(kLanes, reinterpret_cast<const std::uint8_t*>(at + offset)),
                    hn::Set(kLanes, static_cast<std::uint8_t>(part.data[offset])));
    };
    std::uint64_t places = 0;
    hn::StoreMaskBits(kLanes, hn::And(hn::And(has(0), has(part.size / 2)), has(part.size - 1)),
                      reinterpret_cast<std::uint8_t*>(&places));
    for (places &= ~std::uint64_t{0} >> (63 - std::min<std::ptrdiff_t>(end - at - part.size, 63)); places != 0;
         places &= places - 1) {
      const char* const start = at + std::countr_zero(places);
      if (same_value({start, part.size, 0}, part)) return start;
    }
  }
  return nullptr;
}

// As read_one_word(), without a branch. A word holds a text less kZeroDigits, at its top.
void read_words_here(std::span<std::uint64_t> words, char point, std::uint64_t* HWY_RESTRICT scales) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  const std::uint64_t points = kOnes * static_cast<unsigned char>(point ^ '0');
  std::uint64_t* HWY_RESTRICT const all = words.data();
  for (std::size_t row = 0, count = words.size(); row < count; ++row) {
    const std::uint64_t word = all[row];
    const std::uint64_t others = non_digits(word);
    const std::uint64_t wrong =
        ((word ^ points) & (2 * others - (others >> 7))) | (others & (others - 1)) | others >> 63;
    const std::uint64_t up_to_point = 2 * others - 1;
    const std::uint64_t moved = others == 0 ? 0 : up_to_point;
    all[row] = value_of_digits((word & ~moved) | (word << 8 & moved));
    scales[row] = wrong != 0 ? kNotShort : (~up_to_point & kOnes) * kOnes >> 56;
  }
}

}  // namespace saltjoin::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace saltjoin::cpu {

HWY_EXPORT(magnitude_bits_here);
HWY_EXPORT(widen_here);
HWY_EXPORT(calculate_here);
HWY_EXPORT(compare_here);
HWY_EXPORT(combine_here);
HWY_EXPORT(count_set_here);
HWY_EXPORT(list_set_here);
HWY_EXPORT(test_bits_here);
HWY_EXPORT(find_text_here);
HWY_EXPORT(read_words_here);

std::uint32_t magnitude_bits(std::span<const std::int64_t> units) {
  return HWY_DYNAMIC_DISPATCH(magnitude_bits_here)(units);
}

void widen(const std::int32_t* words, std::span<std::int64_t> units) { HWY_DYNAMIC_DISPATCH(widen_here)(words, units); }

void calculate(Op op, Operand a, Operand b, std::span<std::int64_t> results) {
  HWY_DYNAMIC_DISPATCH(calculate_here)(op, a, b, results);
}

void compare(Comparison comparison, Operand a, Operand b, std::span<std::uint8_t> mask) {
  HWY_DYNAMIC_DISPATCH(compare_here)(comparison, a, b, mask);
}

void combine(Op op, const std::uint8_t* other, std::span<std::uint8_t> mask) {
  HWY_DYNAMIC_DISPATCH(combine_here)(op, other, mask);
}

std::uint32_t count_set(std::span<const std::uint8_t> mask) { return HWY_DYNAMIC_DISPATCH(count_set_here)(mask); }

void list_set(std::span<const std::uint8_t> mask, std::int32_t* rows) {
  HWY_DYNAMIC_DISPATCH(list_set_here)(mask, rows);
}

void test_bits(const std::int64_t* numbers, Bitmap bitmap, std::span<std::uint8_t> mask) {
  HWY_DYNAMIC_DISPATCH(test_bits_here)(numbers, bitmap, mask);
}

const char* find_text(Cell part, const char* at, const char* end) {
  return HWY_DYNAMIC_DISPATCH(find_text_here)(part, at, end);
}

void read_short_numbers(std::span<const Cell> texts, char point, std::int64_t* units, std::uint8_t* scales) {
  constexpr std::size_t kRows = 256;
  for (; !texts.empty(); texts = texts.subspan(std::min(kRows, texts.size())), units += kRows, scales += kRows) {
    const std::span words(reinterpret_cast<std::uint64_t*>(units), std::min(kRows, texts.size()));
    for (std::size_t row = 0; row < words.size(); ++row) {
      const Cell text = texts[row];
      words[row] = text.size - 1 < 8 ? (load_unaligned<std::uint64_t>(text.data) ^ kZeroDigits) << (64 - 8 * text.size)
                                     : ~std::uint64_t{0};
    }
    std::array<std::uint64_t, kRows> wide_scales;
    HWY_DYNAMIC_DISPATCH(read_words_here)(words, point, wide_scales.data());
    std::uint8_t seen = 0;
    for (std::size_t row = 0; row < words.size(); ++row) seen |= scales[row] = wide_scales[row];
    for (std::size_t row = 0; seen == kNotShort && row < words.size(); ++row) {
      if (scales[row] != kNotShort) continue;
      ShortNumber number{};
      const bool is_short = texts[row].size != 0 && read_short_number(texts[row], point, number);
      units[row] = is_short ? number.units : 0;
      scales[row] = is_short ? number.scale : kNotShort;
    }
  }
}

}  // namespace saltjoin::cpu
#endif
