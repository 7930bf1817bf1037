#include "arrow_module/pages/hybrid_runs.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "arrow_module/varint.hpp"
#include "row/cell.hpp"

namespace saltjoin {
namespace {

constexpr std::uint32_t kMostCodeBits = 32;

class RunReader {
 public:
  struct Run {
    std::size_t count;
    const char* packed;  // Null if all have `value`.
    std::uint32_t value;
  };

  RunReader(std::string_view runs, std::uint32_t bits) : rest_(runs), bits_(bits) {}

  std::uint8_t byte() { return static_cast<std::uint8_t>(*take(1)); }

  // A writer may leave out the end of the last group.
  Run next(std::size_t most) {
    const auto head = read_varint<std::uint32_t>(*this);
    if (head >> 1 == 0) throw_damaged("a page has an empty run");
    if ((head & 1) != 0) {
      const std::size_t count = std::min(std::size_t{head >> 1} * 8, most);
      return {count, take(divide_up(count * bits_, 8)), 0};
    }
    const std::size_t bytes = divide_up(bits_, 8);
    const std::uint64_t value = load_unaligned<std::uint32_t>(take(bytes)) & ((std::uint64_t{1} << 8 * bytes) - 1);
    if (value >> bits_ != 0) throw_damaged("a page has a run of too large a value");
    return {std::min<std::size_t>(head >> 1, most), nullptr, static_cast<std::uint32_t>(value)};
  }

 private:
  const char* take(std::size_t bytes) {
    if (bytes > rest_.size()) throw_damaged("a page has fewer values than it says");
    return std::exchange(rest_, rest_.substr(bytes)).data();
  }

  std::string_view rest_;
  std::uint32_t bits_;
};

// With the width as a constant, all places and shifts within a group are constants too.
template <std::uint32_t kBits>
void unpack_groups(const char* __restrict from, std::size_t groups, std::uint32_t* __restrict to) {
  for (; groups != 0; --groups, from += kBits, to += 8) {
#pragma GCC unroll 8
    for (std::uint32_t at = 0; at < 8; ++at) {
      const std::uint64_t word = load_unaligned<std::uint64_t>(from + at * kBits / 8) >> at * kBits % 8;
      to[at] = static_cast<std::uint32_t>(word & ((std::uint64_t{1} << kBits) - 1));
    }
  }
}

template <std::uint32_t... kBits>
constexpr auto list_unpackers(std::integer_sequence<std::uint32_t, kBits...> /*widths*/) {
  return std::array{unpack_groups<kBits>...};
}

std::uint32_t greatest_of(std::span<const std::uint32_t> codes) {
  std::uint32_t greatest = 0;
  for (const std::uint32_t code : codes) greatest = std::max(greatest, code);
  return greatest;
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics): this module does not link Highway.
constexpr std::uint32_t kMostVectorBits = 25;  // Such a code lies within four bytes, wherever it begins.

// Each half of a vector is loaded from where its four codes begin. These then move each code to a word of its own.
struct Spreading {
  std::array<std::uint8_t, 32> bytes;
  std::array<std::uint32_t, 8> shifts;
};

constexpr auto kSpreadings = [] {
  std::array<Spreading, kMostVectorBits + 1> all{};
  for (std::uint32_t bits = 0; bits < all.size(); ++bits) {
    for (std::uint32_t byte = 0; byte < 32; ++byte) {
      all[bits].bytes[byte] = byte / 4 * bits / 8 - (byte < 16 ? 0 : bits / 2) + byte % 4;
      all[bits].shifts[byte / 4] = byte / 4 * bits % 8;
    }
  }
  return all;
}();

[[gnu::target("avx2")]] std::uint32_t unpack_vectors(const char* from, std::size_t groups, std::uint32_t bits,
                                                     std::uint32_t* to) {
  const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&kSpreadings[bits].bytes));
  const __m256i shifts = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&kSpreadings[bits].shifts));
  const __m256i mask = _mm256_set1_epi32((1 << bits) - 1);
  __m256i greatest = _mm256_setzero_si256();
#pragma GCC unroll 2
  for (; groups != 0; --groups, from += bits, to += 8) {
    const __m256i packed =
        _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(from + bits / 2), reinterpret_cast<const __m128i*>(from));
    const __m256i codes = _mm256_srlv_epi32(_mm256_shuffle_epi8(packed, bytes), shifts) & mask;
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), codes);
    greatest = _mm256_max_epu32(greatest, codes);
  }
  __m128i half = _mm_max_epu32(_mm256_castsi256_si128(greatest), _mm256_extracti128_si256(greatest, 1));
  half = _mm_max_epu32(half, _mm_srli_si128(half, 8));
  return _mm_cvtsi128_si32(_mm_max_epu32(half, _mm_srli_si128(half, 4)));
}
// NOLINTEND(portability-simd-intrinsics)
#endif

// Gives the greatest code.
std::uint32_t unpack(const char* from, std::size_t groups, std::uint32_t bits, std::uint32_t* to) {
  static constexpr auto kUnpackers = list_unpackers(std::make_integer_sequence<std::uint32_t, kMostCodeBits + 1>());
#ifdef __x86_64__
  if (bits <= kMostVectorBits && __builtin_cpu_supports("avx2")) return unpack_vectors(from, groups, bits, to);
#endif
  kUnpackers[bits](from, groups, to);
  return greatest_of({to, 8 * groups});
}

// Most runs are short, so this writes whole vectors, and with them up to 31 bytes too many.
template <typename T>
void fill_run(T* to, std::size_t count, T value) {
  constexpr std::size_t kStep = 32 / sizeof(T);
  for (std::size_t at = 0; at < count; at += kStep) std::fill_n(to + at, kStep, value);
}

}  // namespace

void decode_codes(std::string_view runs, std::uint32_t bits, std::uint32_t entries, std::span<std::uint32_t> to) {
  if (bits > kMostCodeBits) throw_damaged("a page has codes of over 32 bits");
  for (RunReader reader(runs, bits); !to.empty();) {
    const RunReader::Run run = reader.next(to.size());
    std::uint32_t greatest = run.value;
    if (run.packed != nullptr) {
      greatest = unpack(run.packed, divide_up(run.count, 8), bits, to.data());
    } else {
      fill_run(to.data(), run.count, run.value);
    }
    // The padding of the last group may hold anything.
    if (greatest >= entries && greatest_of(to.first(run.count)) >= entries)
      throw_damaged("a value is not in its dictionary");
    to = to.subspan(run.count);
  }
}

std::uint32_t decode_levels(std::string_view runs, std::span<std::uint8_t> to) {
  RunReader reader(runs, 1);
  for (std::span rest = to; !rest.empty();) {
    const RunReader::Run run = reader.next(rest.size());
    if (run.packed == nullptr) {
      if (run.count == to.size() && run.value == 1) return static_cast<std::uint32_t>(run.count);
      fill_run(rest.data(), run.count, static_cast<std::uint8_t>(run.value));
    }
    // Each byte of the word keeps one bit of the group, and the addition carries that to the byte's top.
    for (std::size_t group = 0; run.packed != nullptr && 8 * group < run.count; ++group) {
      const std::uint64_t bits =
          static_cast<std::uint8_t>(run.packed[group]) * 0x0101010101010101U & 0x8040201008040201;
      store_unaligned(reinterpret_cast<char*>(&rest[8 * group]), (bits + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101);
    }
    rest = rest.subspan(run.count);
  }
  return std::accumulate(to.begin(), to.end(), 0U);
}

}  // namespace saltjoin
