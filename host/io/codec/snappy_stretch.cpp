#include "io/codec/snappy_stretch.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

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
#define SJ_PERMUTES_BYTES [[gnu::target("avx512f,avx512bw,avx512vl,avx512vbmi,bmi2,popcnt")]]

namespace {

constexpr std::size_t kWindow = 64;
constexpr std::size_t kMostInWindow = kWindow / 2;  // An element has at least two bytes.
constexpr std::size_t kStretchBytes = 32 * kWindow;
constexpr std::size_t kMostOffset = 0xFFFF;
constexpr std::size_t kQuickBytes = 16;
constexpr char kStop = 127;  // No listed element ends so far from the start of its window.

struct Elements {
  static constexpr std::size_t kMost = kStretchBytes / 2 + kMostInWindow;
  static constexpr std::uint8_t kIsSlow = 128;  // One vector cannot copy it.

  std::size_t count = 0;
  std::size_t read = 0;
  std::size_t written = 0;
  // How far its source lies before the output's end or, for a literal, before the stretch's greatest end.
  std::array<std::uint16_t, kMost> distances;
  std::array<std::uint8_t, kMost> sizes;  // With kIsSlow.
  std::array<std::uint8_t, kMost> kinds;  // 0 for a literal.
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
SJ_PERMUTES_BYTES __m256i half(int byte) { return _mm256_set1_epi8(static_cast<char>(byte)); }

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

// The bytes at these places of the 64 from `from` on.
SJ_PERMUTES_BYTES __m256i bytes_at(__m512i places, const char* from) {
  return _mm512_maskz_extracti64x4_epi64(0xF, _mm512_maskz_permutexvar_epi8(~0ULL, places, _mm512_loadu_si512(from)),
                                         0);
}

// Adds the elements that begin at the first places, which `listed` has a bit for. Gives their sizes.
SJ_PERMUTES_BYTES __m256i add_elements(const char* stretch, std::size_t window, __m512i places, __mmask32 listed,
                                       std::size_t first, Elements& elements) {
  const __m256i tags = bytes_at(places, stretch + window);
  const __m256i kinds = tags & half(3);
  const __mmask32 are_literals = _mm256_testn_epi8_mask(kinds, kinds);
  const __mmask32 are_near = _mm256_cmpeq_epi8_mask(kinds, half(1));
  const __m256i upper = _mm256_srli_epi16(tags, 2) & half(63);
  const __m256i sizes = _mm256_mask_add_epi8(_mm256_add_epi8(upper, half(1)), are_near, upper & half(7), half(4));
  const __m256i low = bytes_at(places, stretch + window + 1);
  const __m256i high =
      _mm256_mask_mov_epi8(bytes_at(places, stretch + window + 2), are_near, _mm256_srli_epi16(tags, 5) & half(7));
  const __m512i offsets = _mm512_cvtepu8_epi16(low) | _mm512_slli_epi16(_mm512_cvtepu8_epi16(high), 8);
  const __m512i starts = _mm512_cvtepu8_epi16(_mm512_maskz_extracti64x4_epi64(0xF, places, 0));
  const __m512i to_end = _mm512_set1_epi16(static_cast<std::int16_t>(kStretchBytes - window - 1));
  const __mmask32 are_slow = _mm512_mask_cmplt_epu16_mask(~are_literals, offsets, _mm512_cvtepu8_epi16(sizes)) |
                             _mm256_cmpgt_epu8_mask(sizes, half(kQuickBytes));
  _mm512_storeu_si512(&elements.distances[first], _mm512_mask_sub_epi16(offsets, are_literals, to_end, starts));
  _mm256_storeu_epi8(&elements.sizes[first], _mm256_mask_add_epi8(sizes, are_slow, sizes, half(Elements::kIsSlow)));
  _mm256_storeu_epi8(&elements.kinds[first], kinds);
  return _mm256_maskz_mov_epi8(listed, sizes);
}

// Pointer doubling: round r knows the place that lies 2^r elements after each, and each lane whose number has bit r
// takes that step. A place beyond the window stays as it is.
SJ_PERMUTES_BYTES void list_elements(const char* stretch, std::size_t windows, Elements& elements) {
  constexpr std::array<std::uint64_t, 5> kLanesWithBit{0xAAAAAAAA, 0xCCCCCCCC, 0xF0F0F0F0, 0xFF00FF00, 0xFFFF0000};
  const __m512i beyond = _mm512_loadu_si512(kPlacesBeyond.data());
  __m512i entry = all(0);
  __m256i written = half(0);
  std::size_t count = 0;
  for (std::size_t window = 0; window < windows * kWindow; window += kWindow) {
    __m512i steps = next_places(_mm512_loadu_si512(stretch + window));
    __m512i places = entry;
#pragma GCC unroll 5
    for (const std::uint64_t lanes : kLanesWithBit) {
      places = _mm512_mask2_permutex2var_epi8(steps, places, lanes, beyond);
      steps = _mm512_permutex2var_epi8(steps, steps, beyond);
    }
    const __m512i exit = _mm512_maskz_permutexvar_epi8(~0ULL, entry, steps);
    const auto end = static_cast<std::uint8_t>(_mm512_cvtsi512_si32(exit));
    const auto inside = static_cast<__mmask32>(_mm512_cmplt_epu8_mask(places, all(kWindow)));
    const __mmask32 listed = end == kStop ? inside >> 1 : inside;
    const __m256i sizes = add_elements(stretch, window, places, listed, count, elements);
    written += _mm256_sad_epu8(sizes, half(0));
    count += std::popcount(listed);
    elements.read = window + end;
    if (end == kStop) {
      std::array<std::uint8_t, kWindow> starts{};
      _mm512_storeu_si512(starts.data(), places);
      elements.read = window + starts[std::popcount(listed)];
      break;
    }
    entry = _mm512_sub_epi8(exit, all(kWindow));
  }
  elements.count = count;
  elements.written = written[0] + written[1] + written[2] + written[3];
}

// False if an offset is 0, or leads before the output. That cannot be once the output is longer than any offset.
template <bool kChecksOffsets>
SJ_PERMUTES_BYTES bool copy_elements(const Elements& elements, const char* stretch, std::span<char> done) {
  using Quick [[gnu::vector_size(kQuickBytes)]] = char;
  const char* const literals_end = stretch + kStretchBytes;
  char* to = done.data() + done.size();
#pragma GCC unroll 4
  for (std::size_t at = 0, count = elements.count; at < count; ++at) {
    const std::size_t distance = elements.distances[at];
    const std::size_t size = elements.sizes[at];
    // Literals and copies alternate at random, so the source is chosen without a branch.
    const char* end = to;
    asm("cmpb $0, %2; cmove %1, %0" : "+r"(end) : "r"(literals_end), "m"(elements.kinds[at]) : "cc");
    if (kChecksOffsets && distance > static_cast<std::size_t>(to - done.data()) && elements.kinds[at] != 0)
      return false;
    if (size < Elements::kIsSlow) [[likely]] {
      Quick bytes;
      std::memcpy(&bytes, end - distance, sizeof bytes);
      std::memcpy(to, &bytes, sizeof bytes);
      to += size;
      continue;
    }
    if (elements.kinds[at] == 0 || distance >= size - Elements::kIsSlow) {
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
  if (elements.written > room) return {};
  const bool is_whole = done.size() < kMostOffset ? copy_elements<true>(elements, rest.data(), done)
                                                  : copy_elements<false>(elements, rest.data(), done);
  return is_whole ? SnappyAdvance{elements.read, elements.written} : SnappyAdvance{};
}
// NOLINTEND(portability-simd-intrinsics)
#else
bool can_inflate_stretches() { return false; }

SnappyAdvance inflate_snappy_stretch(std::string_view /*rest*/, std::span<char> /*done*/, std::size_t /*room*/) {
  return {};
}
#endif

}  // namespace saltjoin
