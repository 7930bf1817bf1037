#include "io/codec/snappy_stretch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <numeric>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "row/cell.hpp"

namespace saltjoin {

// Each round doubles what there is of the pattern.
void copy_pattern(char* to, std::size_t offset, std::size_t size) {
  constexpr std::size_t kStep = 16;
  std::size_t at = 0;
  std::size_t period = offset;
  for (; period < kStep && at < size; period *= 2) {
    std::memmove(to + at, to - offset, kStep);
    at += period;
  }
  for (; at < size; at += kStep) std::memmove(to + at, to + at - period, kStep);
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): Highway has no permutation of bytes across a whole vector.
#define SJ_PERMUTES_BYTES [[gnu::target("avx512f,avx512bw,avx512vl,avx512vbmi,bmi,bmi2,popcnt")]]

namespace {

constexpr std::size_t kWindow = 64;
constexpr std::size_t kMostInWindow = kWindow / 2;  // An element has at least two bytes.
constexpr std::size_t kStretchBytes = 32 * kWindow;
constexpr std::size_t kMostOffset = 0xFFFF;
constexpr std::size_t kQuickBytes = 16;
constexpr std::size_t kWordBytes = 8;
constexpr char kStop = 127;  // No listed element ends so far from the start of its window.

struct Elements {
  static constexpr std::size_t kMost = kStretchBytes / 2 + 2 * kMostInWindow;
  static constexpr std::uint8_t kIsSlow = 128;  // One vector cannot copy it.
  struct Head {
    std::uint8_t size;  // With kIsSlow. At first, its tag.
    std::uint8_t kind;  // 0 for a literal.
  };

  std::size_t count = 0;
  std::size_t read = 0;
  // How far its source lies before the output's end or, for a literal, before the stretch's greatest end.
  alignas(kWindow) std::array<std::uint16_t, kMost> distances;
  alignas(kWindow) std::array<Head, kMost> heads;
  alignas(kWindow) std::array<std::uint16_t, kMost> own_bits;  // Those of a literal that begins a word, and else 0.
};

template <typename Byte>
constexpr std::array<char, kWindow> table_of(Byte byte) {
  std::array<char, kWindow> bytes{};
  for (std::size_t at = 0; at < kWindow; ++at) bytes[at] = static_cast<char>(byte(at));
  return bytes;
}

constexpr auto kPlaces = table_of([](std::size_t at) { return at; });
constexpr auto kPlacesBeyond = table_of([](std::size_t at) { return kWindow + at; });

SJ_PERMUTES_BYTES __m512i all(int byte) { return _mm512_set1_epi8(static_cast<char>(byte)); }
SJ_PERMUTES_BYTES __m512i pairs(std::size_t value) { return _mm512_set1_epi16(static_cast<std::int16_t>(value)); }

// For each byte of a window: where the next element begins, if one begins there. A long literal and a far copy stop.
SJ_PERMUTES_BYTES __m512i next_places(__m512i tags) {
  const __m512i kinds = tags & all(3);
  const __m512i upper = _mm512_srli_epi16(tags, 2) & all(63);
  const __mmask64 are_literals = _mm512_testn_epi8_mask(kinds, kinds);
  const __m512i bytes = _mm512_mask_add_epi8(_mm512_add_epi8(kinds, all(1)), are_literals, upper, all(2));
  const __mmask64 stops =
      _mm512_mask_cmpge_epu8_mask(are_literals, upper, all(60)) | _mm512_cmpeq_epi8_mask(kinds, all(3));
  return _mm512_mask_add_epi8(all(kStop), ~stops, bytes, _mm512_loadu_si512(kPlaces.data()));
}

// Lists the tag of each element, and the two bytes after it. Each element of a window has two lanes.
//
// Pointer doubling: round r knows the place that lies 2^r elements after each, and each element whose number has bit r
// takes that step. A place beyond the window stays as it is.
SJ_PERMUTES_BYTES void list_elements(const char* stretch, std::size_t windows, Elements& elements) {
  constexpr std::array<std::uint64_t, 5> kLanesWithBit{0xCCCCCCCCCCCCCCCC, 0xF0F0F0F0F0F0F0F0, 0xFF00FF00FF00FF00,
                                                       0xFFFF0000FFFF0000, 0xFFFFFFFF00000000};
  const __m512i beyond = _mm512_loadu_si512(kPlacesBeyond.data());
  __m512i entry = all(0);
  __m512i to_end = pairs(kStretchBytes - 1);
  std::size_t count = 0;
  for (std::size_t window = 0; window < windows * kWindow; window += kWindow) {
    const __m512i bytes = _mm512_loadu_si512(stretch + window);
    __m512i steps = next_places(bytes);
    __m512i places = entry;
#pragma GCC unroll 5
    for (const std::uint64_t lanes : kLanesWithBit) {
      places = _mm512_mask2_permutex2var_epi8(steps, places, lanes, beyond);
      steps = _mm512_permutex2var_epi8(steps, steps, beyond);
    }
    const __m512i exit = _mm512_maskz_permutexvar_epi8(~0ULL, entry, steps);
    const __m512i tags = _mm512_maskz_permutexvar_epi8(~0ULL, places, bytes);
    const __m512i offsets = _mm512_permutex2var_epi8(bytes, _mm512_add_epi8(places, pairs(0x0201)),
                                                     _mm512_loadu_si512(stretch + window + kWindow));
    _mm512_storeu_si512(&elements.heads[count], tags);
    _mm512_storeu_si512(
        &elements.distances[count],
        _mm512_mask_sub_epi16(offsets, _mm512_testn_epi16_mask(tags, pairs(3)), to_end, _mm512_srli_epi16(places, 8)));
    const int inside = std::popcount(_mm512_testn_epi16_mask(places, pairs(kWindow)));
    const auto end = static_cast<std::uint8_t>(_mm512_cvtsi512_si32(exit));
    count += inside;
    elements.read = window + end;
    if (end == kStop) {
      std::array<std::uint8_t, kWindow> starts{};
      _mm512_storeu_si512(starts.data(), places);
      elements.read = window + starts[2 * inside - 2];
      --count;
      break;
    }
    entry = _mm512_sub_epi8(exit, all(kWindow));
    to_end = _mm512_sub_epi16(to_end, pairs(kWindow));
  }
  elements.count = count;
}

SJ_PERMUTES_BYTES __mmask32 first_lanes(std::size_t count) { return _bzhi_u32(~0U, std::min(count, kMostInWindow)); }

// Turns the tags into sizes and kinds, and completes the offsets. Gives the sum of the sizes.
SJ_PERMUTES_BYTES std::size_t read_tags(Elements& elements) {
  __m512i written = all(0);
  for (std::size_t at = 0, count = elements.count; at < count; at += kMostInWindow) {
    const __m512i tags = _mm512_load_si512(&elements.heads[at]);
    const __m512i kinds = tags & pairs(0x300);
    const __m512i upper = _mm512_srli_epi16(tags, 10);
    const __mmask32 are_near = _mm512_cmpeq_epi16_mask(kinds, pairs(0x100));
    const __m512i sizes =
        _mm512_mask_add_epi16(_mm512_add_epi16(upper, pairs(1)), are_near, upper & pairs(7), pairs(4));
    __m512i distances = _mm512_load_si512(&elements.distances[at]);
    distances = _mm512_mask_mov_epi16(distances, are_near,
                                      (distances & pairs(0xFF)) | (_mm512_slli_epi16(upper, 5) & pairs(0x700)));
    const __mmask32 are_slow = _mm512_mask_cmplt_epu16_mask(_mm512_test_epi16_mask(kinds, kinds), distances, sizes) |
                               _mm512_cmpgt_epu16_mask(sizes, pairs(kQuickBytes));
    _mm512_store_si512(&elements.distances[at], distances);
    _mm512_store_si512(&elements.heads[at],
                       _mm512_mask_add_epi16(sizes, are_slow, sizes, pairs(Elements::kIsSlow)) | kinds);
    written = _mm512_mask_add_epi16(written, first_lanes(count - at), written, sizes);
  }
  std::array<std::uint16_t, kMostInWindow> sums{};
  _mm512_storeu_si512(sums.data(), written);
  return std::reduce(sums.begin(), sums.end(), 0U);
}

// A number of eight bytes mostly compresses to a *word*: a literal with its low bytes, and a copy of the high bytes of
// an earlier number. Gives whether nearly all elements are parts of words.
SJ_PERMUTES_BYTES bool mark_words(Elements& elements) {
  std::size_t words = 0;
  for (std::size_t at = 0, count = elements.count; at < count; at += kMostInWindow) {
    const __m512i heads = _mm512_load_si512(&elements.heads[at]);
    const __m512i next = _mm512_loadu_si512(&elements.heads[at + 1]);
    const __mmask32 are_words =
        first_lanes(count - at - 1) & _mm512_test_epi16_mask(next, pairs(0xFF00)) &
        _mm512_cmpeq_epi16_mask(_mm512_add_epi16(heads, next & pairs(0xFF)), pairs(kWordBytes)) &
        _mm512_cmpge_epu16_mask(_mm512_loadu_si512(&elements.distances[at + 1]), pairs(kWordBytes));
    _mm512_store_si512(&elements.own_bits[at], _mm512_maskz_slli_epi16(are_words, heads, 3));
    words += std::popcount(are_words);
    if (words < kMostInWindow / 4) return false;
  }
  return 2 * words >= elements.count - elements.count / 8;
}

// False if an offset is 0, or leads before the output. That cannot be once the output is longer than any offset.
//
// A word is loaded and stored whole. The processor can then hand one that it has just stored to the next load, where it
// would have to wait for bytes that two stores have made.
template <bool kChecksOffsets, bool kHasWords>
SJ_PERMUTES_BYTES bool copy_elements(const Elements& elements, const char* stretch, std::span<char> done) {
  using Quick [[gnu::vector_size(kQuickBytes)]] = char;
  const char* const literals_end = stretch + kStretchBytes;
  char* to = done.data() + done.size();
  const auto is_before_output = [&](std::size_t distance) {
    return kChecksOffsets && distance > static_cast<std::size_t>(to - done.data());
  };
#pragma GCC unroll 4
  for (std::size_t at = 0, count = elements.count; at < count; ++at) {
    const std::size_t distance = elements.distances[at];
    if (kHasWords && elements.own_bits[at] != 0 && !is_before_output(elements.distances[at + 1])) [[likely]] {
      const std::uint64_t own = _bzhi_u64(~0ULL, elements.own_bits[at]);
      const auto earlier = load_unaligned<std::uint64_t>(to - elements.distances[++at]);
      store_unaligned(to, (load_unaligned<std::uint64_t>(literals_end - distance) & own) | (earlier & ~own));
      to += kWordBytes;
      continue;
    }
    const std::size_t size = elements.heads[at].size;
    // Literals and copies alternate at random, so the source is chosen without a branch.
    const char* end = to;
    asm("cmpb $0, %2; cmove %1, %0" : "+r"(end) : "r"(literals_end), "m"(elements.heads[at].kind) : "cc");
    if (is_before_output(distance) && elements.heads[at].kind != 0) return false;
    if (size < Elements::kIsSlow) [[likely]] {
      store_unaligned(to, load_unaligned<Quick>(end - distance));
      to += size;
      continue;
    }
    if (elements.heads[at].kind == 0 || distance >= size - Elements::kIsSlow) {
      _mm512_storeu_si512(to, _mm512_loadu_si512(end - distance));
    } else if (distance != 0) {
      copy_pattern(to, distance, size - Elements::kIsSlow);
    } else {
      return false;
    }
    to += size - Elements::kIsSlow;
  }
  return true;
}

}  // namespace

bool can_inflate_stretches() { return __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vl"); }

SnappyAdvance inflate_snappy_stretch(std::string_view rest, std::span<char> done, std::size_t room) {
  if (rest.size() < 2 * kWindow) return {};
  Elements elements;
  list_elements(rest.data(), std::min(rest.size() - kWindow, kStretchBytes) / kWindow, elements);
  const std::size_t written = read_tags(elements);
  if (written > room) return {};
  constexpr std::array kLoops{std::array{copy_elements<false, false>, copy_elements<false, true>},
                              std::array{copy_elements<true, false>, copy_elements<true, true>}};
  const bool is_whole = kLoops[done.size() < kMostOffset][mark_words(elements)](elements, rest.data(), done);
  return is_whole ? SnappyAdvance{elements.read, written} : SnappyAdvance{};
}
// NOLINTEND(portability-simd-intrinsics)
#else
bool can_inflate_stretches() { return false; }

SnappyAdvance inflate_snappy_stretch(std::string_view /*rest*/, std::span<char> /*done*/, std::size_t /*room*/) {
  return {};
}
#endif

}  // namespace saltjoin
