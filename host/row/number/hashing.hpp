// The hashes that queries can ask for: Spark's `hash`, which is MurmurHash3 in 32 bits, and the draws of `rand`.
#pragma once

#include "row/value.hpp"

namespace saltjoin {

// How an exact number is hashed, which depends on its type in Spark.
enum class HashAs : std::uint8_t {
  kNothing,  // The value stands for a null, which leaves the seed as it is.
  kInt,      // It is taken as a long if it does not fit.
  kLong,     // Its units, as a decimal of up to 18 digits has them too.
  kBytes,    // Its units in big-endian, without the bytes that only repeat the sign.
};

class Murmur3 {
 public:
  SJ_HOST_DEVICE explicit Murmur3(std::uint32_t seed) : state_(seed) {}

  SJ_HOST_DEVICE std::uint32_t of_int(std::int64_t value) {
    add(static_cast<std::uint32_t>(value));
    return finish(4);
  }

  SJ_HOST_DEVICE std::uint32_t of_long(std::int64_t value) {
    add(static_cast<std::uint32_t>(value));
    add(static_cast<std::uint32_t>(value >> 32));
    return finish(8);
  }

  // Unlike the published algorithm, Spark takes each of the last bytes as a word with a sign.
  SJ_HOST_DEVICE std::uint32_t of_bytes(Cell bytes) {
    std::uint32_t at = 0;
    for (; at + 4 <= bytes.size; at += 4) add(load_unaligned<std::uint32_t>(bytes.data + at));
    for (; at < bytes.size; ++at) add(static_cast<std::uint32_t>(static_cast<std::int8_t>(bytes.data[at])));
    return finish(bytes.size);
  }

  SJ_HOST_DEVICE std::uint32_t of_units(Int128 units, HashAs form) {
    const auto low = static_cast<std::int64_t>(units);
    if (form == HashAs::kInt && units == static_cast<std::int32_t>(low)) return of_int(low);
    if (form != HashAs::kBytes && units == low) return of_long(low);
    char bytes[sizeof units];
    std::uint32_t first = sizeof units;
    do {
      bytes[--first] = static_cast<char>(units);
      units >>= 8;
    } while (units != ((bytes[first] & 0x80) != 0 ? -1 : 0));
    return of_bytes({bytes + first, static_cast<std::uint32_t>(sizeof units) - first, 0});
  }

 private:
  SJ_HOST_DEVICE static std::uint32_t rotated(std::uint32_t word, int bits) {
    return word << bits | word >> (32 - bits);
  }

  SJ_HOST_DEVICE void add(std::uint32_t word) {
    state_ = rotated(state_ ^ rotated(word * 0xCC9E2D51U, 15) * 0x1B873593U, 13) * 5 + 0xE6546B64U;
  }

  [[nodiscard]] SJ_HOST_DEVICE std::uint32_t finish(std::uint32_t size) const {
    std::uint32_t hash = state_ ^ size;
    hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
    hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
    return hash ^ hash >> 16;
  }

  std::uint32_t state_;
};

// The value is not null.
SJ_OUT_OF_LINE SJ_HOST_DEVICE inline std::uint32_t spark_hash(Value value, Type type, HashAs form, std::uint32_t seed) {
  constexpr std::int64_t kFloat32Nan = 0x7FC00000;
  constexpr std::int64_t kNanosPerMicro = 1000;
  if (form == HashAs::kNothing) return seed;
  Murmur3 hash(seed);
  if (is_textual(type)) return hash.of_bytes(value);
  if (type == Type::kDate) return hash.of_int(days_since_1970(date_of(value)));
  if (type == Type::kBool) return hash.of_int(units_of(value));
  if (type == Type::kFloat64) return hash.of_long(mirrored_if_negative(units_of(value)));
  if (type == Type::kFloat32) {
    const auto narrow = static_cast<float>(float_of(value));
    const auto bits = load_unaligned<std::int32_t>(reinterpret_cast<const char*>(&narrow));
    return hash.of_int(units_of(value) == kNanRank ? kFloat32Nan : bits);
  }
  const Int128 units = as_written(decimal_of(value).value).units;
  if (!is_timestamp(type)) return hash.of_units(units, form);
  return hash.of_units((units < 0 ? units - (kNanosPerMicro - 1) : units) / kNanosPerMicro, HashAs::kLong);
}

// One step of SplitMix64, after `input` steps of its counter. A row's draw takes such a step for each of its positions.
SJ_HOST_DEVICE inline std::uint64_t mixed_with(std::uint64_t state, std::uint64_t input) {
  state += (input + 1) * 0x9E3779B97F4A7C15U;
  state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9U;
  state = (state ^ state >> 27) * 0x94D049BB133111EBU;
  return state ^ state >> 31;
}

// A float from 0 up to, but not including, 1.
SJ_HOST_DEVICE inline double share_of_bits(std::uint64_t bits) {
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) / static_cast<double>(std::int64_t{1} << 53);
}

}  // namespace saltjoin
