#include "cpu/structural_index.hpp"

#include <bit>
#include <utility>

// Highway compiles this file once for each instruction set, and picks one when it is first called.
#define HWY_WANT_AVX3_DL  // AVX-512 with byte compression, which older versions leave out unless asked.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/structural_index.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace saltjoin::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Lanes = hn::CappedTag<std::uint8_t, kBlockBytes>;

HWY_INLINE std::uint64_t mask_bits(hn::Mask<Lanes> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(Lanes{}, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

// Writing eight positions whether or not they exist is cheaper than a branch that depends on the text.
[[maybe_unused]] HWY_INLINE void write_eight(std::uint64_t& bits, std::uint32_t block, std::uint32_t* to) {
#pragma GCC unroll 8
  for (int index = 0; index < 8; ++index) {
    to[index] = block + static_cast<std::uint32_t>(std::countr_zero(bits));
    bits &= bits - 1;
  }
}

HWY_INLINE void write_positions(std::uint64_t bits, std::uint32_t block, std::uint32_t* structurals,
                                StructuralCounts& counts) {
  std::uint32_t* to = structurals + counts.structurals;
  counts.structurals += static_cast<std::uint32_t>(std::popcount(bits));
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  // One instruction gathers the offsets of all set bits.
  const __m512i all = _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928, 0x2726252423222120,
                                       0x1F1E1D1C1B1A1918, 0x1716151413121110, 0x0F0E0D0C0B0A0908, 0x0706050403020100);
  __m512i offsets = _mm512_mask_compress_epi8(all, bits, all);
  do {
    const __m512i sixteen = _mm512_maskz_cvtepu8_epi32(0xFFFF, _mm512_maskz_extracti32x4_epi32(0xF, offsets, 0));
    _mm512_storeu_si512(to, _mm512_add_epi32(sixteen, _mm512_set1_epi32(static_cast<int>(block))));
    offsets = _mm512_mask_alignr_epi32(offsets, 0xFFFF, offsets, offsets, 4);
  } while ((to += 16) < structurals + counts.structurals);
#else
  write_eight(bits, block, to);
  while (bits != 0) write_eight(bits, block, to += 8);
#endif
}

// Bit masks that have one bit for each byte of a block of text.
struct Masks {
  std::uint64_t delimiters = 0;
  std::uint64_t feeds = 0;
  std::uint64_t returns = 0;
  std::uint64_t quotes = 0;
  std::uint64_t others = 0;
};

HWY_INLINE Masks masks_at(Text text, std::uint32_t block, char delimiter, std::array<char, 2> others) {
  constexpr Lanes kLanes;
  Masks masks;
  for (std::size_t at = 0; at < kBlockBytes; at += hn::Lanes(kLanes)) {
    const auto bytes = hn::LoadU(kLanes, reinterpret_cast<const std::uint8_t*>(text.data) + block + at);
    const auto is = [&](char byte)
                        HWY_ATTR { return hn::Eq(bytes, hn::Set(Lanes{}, static_cast<std::uint8_t>(byte))); };
    masks.delimiters |= mask_bits(is(delimiter)) << at;
    masks.feeds |= mask_bits(is('\n')) << at;
    masks.returns |= mask_bits(is('\r')) << at;
    masks.quotes |= mask_bits(is('"')) << at;
    masks.others |= mask_bits(hn::Or(is(others[0]), is(others[1]))) << at;
  }
  masks.others &= ~masks.delimiters;
  if (text.size - block >= kBlockBytes) [[likely]] {
    return masks;
  }
  const std::uint64_t inside = (std::uint64_t{1} << (text.size - block)) - 1;
  return {masks.delimiters & inside, masks.feeds & inside, masks.returns & inside, masks.quotes & inside,
          masks.others & inside};
}

HWY_INLINE std::uint64_t bytes_equal(Text text, std::uint32_t block, char byte) {
  constexpr Lanes kLanes;
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < kBlockBytes; at += hn::Lanes(kLanes)) {
    const auto bytes = hn::LoadU(kLanes, reinterpret_cast<const std::uint8_t*>(text.data) + block + at);
    bits |= mask_bits(hn::Eq(bytes, hn::Set(kLanes, static_cast<std::uint8_t>(byte)))) << at;
  }
  return text.size - block >= kBlockBytes ? bits : bits & ((std::uint64_t{1} << (text.size - block)) - 1);
}

StructuralCounts find_structurals_here(Text text, const Dialect& dialect, std::array<char, 2> others,
                                       std::uint32_t* structurals) {
  const char delimiter = dialect.delimiter;
  const bool has_rare = dialect.has_rare_structurals();
  const std::array rare{dialect.quote, dialect.escape_byte(), dialect.second_delimiter()};
  StructuralCounts counts;
  for (std::uint32_t block = 0; block < text.size; block += kBlockBytes) {
    Masks masks = masks_at(text, block, delimiter, others);
    if (has_rare) {
      for (const char byte : rare) masks.others |= byte == '"' ? 0 : bytes_equal(text, block, byte);
    }
    counts.line_feeds += static_cast<std::uint32_t>(std::popcount(masks.feeds));
    write_positions(masks.delimiters | masks.feeds | masks.returns | masks.quotes | masks.others, block, structurals,
                    counts);
  }
  return counts;
}

// Prefix XOR: each bit of the result says whether an odd number of bits is set up to it.
HWY_INLINE std::uint64_t parity(std::uint64_t bits) {
  for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

// The bytes that follow an odd number of backslashes. `carry` says so of the block's first byte, and then of the
// next's.
HWY_INLINE std::uint64_t escaped_bytes(std::uint64_t backslashes, std::uint64_t& carry) {
  std::uint64_t escaped = std::exchange(carry, 0);
  for (backslashes &= ~escaped; backslashes != 0;) {
    const std::uint64_t first = backslashes & (0 - backslashes);
    escaped |= first << 1;
    carry = first >> 63;
    backslashes &= ~(first | first << 1);
  }
  return escaped;
}

// Hides the escaped quotes and delimiters, and makes fields special that hold a backslash or may be an empty text.
// False if a line end is escaped.
HWY_INLINE bool apply_rare_rules(Text text, std::uint32_t block, const Dialect& dialect, Masks& masks,
                                 std::uint64_t& carry) {
  if (dialect.keeps_empty_text) masks.others |= masks.quotes & (masks.quotes << 1 | 1);
  if (dialect.escapes == EscapeRule::kNone) return true;
  const std::uint64_t backslashes = bytes_equal(text, block, '\\');
  const std::uint64_t escaped = escaped_bytes(backslashes, carry);
  masks.others |= backslashes;
  masks.quotes &= ~escaped;
  if (dialect.escapes == EscapeRule::kQuoted) return true;
  masks.delimiters &= ~escaped;
  return ((masks.feeds | masks.returns) & escaped) == 0;
}

// Quote parity alone would misread `9" nail`. It is trusted only where every quote that it takes to open or close a
// field stands where the grammar would have one.
template <bool kHasRareRules>
HWY_NOINLINE std::optional<Separators> separators_of(Text text, const Dialect dialect, std::array<char, 2> others,
                                                     std::uint32_t* structurals, std::uint64_t* special) {
  const std::uint64_t may_quote = dialect.quotes == QuoteRule::kNone ? 0 : ~std::uint64_t{0};
  StructuralCounts counts;
  bool has_quoted = false;
  std::uint64_t any_return = 0;
  std::uint64_t any_special = 0;
  // Of the block before.
  std::uint64_t last_ends = ~std::uint64_t{0};
  std::uint64_t last_returns = 0;
  std::uint64_t last_closing = 0;
  std::uint64_t last_quoted = 0;
  std::uint64_t last_escapes = 0;
  for (std::uint32_t block = 0; block < text.size; block += kBlockBytes) {
    Masks masks = masks_at(text, block, dialect.delimiter, others);
    if (kHasRareRules && !apply_rare_rules(text, block, dialect, masks, last_escapes)) return std::nullopt;
    std::uint64_t ends = masks.delimiters | masks.feeds;
    std::uint64_t odd = masks.quotes | masks.others;
    std::uint64_t wrong = (masks.returns << 1 | last_returns >> 63) & ~masks.feeds;
    const std::uint64_t starts = ends << 1 | last_ends >> 63;
    if (((masks.quotes & starts & may_quote) | (last_quoted | last_closing) >> 63) != 0) {
      const std::uint64_t quoted = parity(masks.quotes) ^ (0 - (last_quoted >> 63));
      const std::uint64_t opening = masks.quotes & quoted;
      const std::uint64_t closing = masks.quotes & ~quoted;
      const std::uint64_t after_closing = closing << 1 | last_closing >> 63;
      wrong |= (opening & ~(starts | after_closing)) | (after_closing & ~(ends | masks.returns | masks.quotes)) |
               (masks.feeds & quoted);
      odd = masks.others | (ends & quoted) | (opening & after_closing);
      ends &= ~quoted;
      last_closing = closing;
      last_quoted = quoted;
      has_quoted = true;
    }
    if (wrong != 0) return std::nullopt;
    last_ends = ends;
    any_return |= last_returns = masks.returns;
    any_special |= * special++ = odd;
    counts.line_feeds += static_cast<std::uint32_t>(std::popcount(masks.feeds));
    write_positions(ends, block, structurals, counts);
  }
  return Separators{counts, any_return != 0, has_quoted, any_special != 0};
}

std::optional<Separators> find_separators_here(Text text, const Dialect& dialect, std::array<char, 2> others,
                                               std::uint32_t* structurals, std::uint64_t* special) {
  return dialect.escapes != EscapeRule::kNone || dialect.keeps_empty_text
             ? separators_of<true>(text, dialect, others, structurals, special)
             : separators_of<false>(text, dialect, others, structurals, special);
}

}  // namespace saltjoin::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace saltjoin::cpu {

HWY_EXPORT(find_structurals_here);
HWY_EXPORT(find_separators_here);

StructuralCounts find_structurals(Text text, const Dialect& dialect, std::array<char, 2> other_delimiters,
                                  std::uint32_t* structurals) {
  return HWY_DYNAMIC_DISPATCH(find_structurals_here)(text, dialect, other_delimiters, structurals);
}

std::optional<Separators> find_separators(Text text, const Dialect& dialect, std::array<char, 2> other_delimiters,
                                          std::uint32_t* structurals, std::uint64_t* special) {
  return HWY_DYNAMIC_DISPATCH(find_separators_here)(text, dialect, other_delimiters, structurals, special);
}

}  // namespace saltjoin::cpu
#endif
