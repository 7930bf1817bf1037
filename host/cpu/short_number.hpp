// Reads and prints the numbers that most files hold, eight digits at a time. Whatever it declines goes to the rules in
// row/number.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "row/cell.hpp"

namespace saltjoin::cpu {

struct ShortNumber {
  std::int64_t units;
  std::uint32_t scale;
};

inline constexpr std::array<std::int64_t, 9> kPowersOfTen{1,       10,        100,        1'000,      10'000,
                                                          100'000, 1'000'000, 10'000'000, 100'000'000};

constexpr std::uint64_t kZeroDigits = 0x3030303030303030;

// Below, a word is text less kZeroDigits. This gives the top bit of its first byte that is no digit, and of later ones.
inline std::uint64_t non_digits(std::uint64_t word) {
  return ((word + 0x7676767676767676) | word) & 0x8080808080808080;
}

inline std::uint32_t value_of_digits(std::uint64_t word) {
  word = (word * (10 << 8 | 1) >> 8) & 0x00FF00FF00FF00FF;
  word = (word * (100 << 16 | 1) >> 16) & 0x0000FFFF0000FFFF;
  return static_cast<std::uint32_t>(word * (std::uint64_t{10'000} << 32 | 1) >> 32);
}

// Counts the digits that begin the text, up to `most`, which is from 1 to 8.
inline std::uint32_t read_digits(const char* text, std::uint32_t most, std::int64_t& value) {
  const std::uint64_t word = load_unaligned<std::uint64_t>(text) ^ kZeroDigits;
  const std::uint32_t count = lesser<std::uint32_t>(std::countr_zero(non_digits(word)) / 8, most);
  value = value_of_digits(word << 4 * (8 - count) << 4 * (8 - count));
  return count;
}

// Takes 1 to 8 bytes of digits and at most one point, which is not the last.
inline bool read_one_word(const char* text, std::uint32_t size, char point, ShortNumber& number) {
  std::uint64_t word = (load_unaligned<std::uint64_t>(text) ^ kZeroDigits) << (64 - 8 * size);
  number.scale = 0;
  if (const std::uint64_t others = non_digits(word); others != 0) {
    number.scale = 7 - std::countr_zero(others) / 8;
    if ((others & (others - 1)) != 0 || number.scale == 0 || text[size - 1 - number.scale] != point) return false;
    const std::uint64_t up_to_point = 2 * others - 1;
    word = (word & ~up_to_point) | (word << 8 & up_to_point);
  }
  number.units = value_of_digits(word);
  return true;
}

inline bool read_two_words(const char* at, std::uint32_t size, char point, ShortNumber& number) {
  const char* end = at + size;
  at += read_digits(at, 8, number.units);
  const bool has_point = *at == point;
  at += has_point ? 1 : 0;
  const auto rest = static_cast<std::uint32_t>(end - at);
  std::int64_t low = 0;
  if (rest == 0 || rest > 8 || read_digits(at, rest, low) != rest) return false;
  number = {number.units * kPowersOfTen[rest] + low, has_point ? rest : 0};
  return true;
}

// Takes an optional minus, then up to 16 digits, or up to eight on each side of the point.
inline bool read_short_number(Cell cell, char point, ShortNumber& number) {
  const std::uint32_t sign = *cell.data == '-' ? 1 : 0;
  if (cell.size <= sign) return false;
  const char* text = cell.data + sign;
  const std::uint32_t size = cell.size - sign;
  if (!(size <= 8 ? read_one_word(text, size, point, number) : read_two_words(text, size, point, number))) return false;
  if (sign != 0) number.units = -number.units;
  return true;
}

// The eight digits of a number below 10^8. Each step halves all groups of digits at once, dividing by multiplying.
inline std::uint64_t digits_of_value(std::uint64_t value) {
  std::uint64_t word = value / 10'000 | value % 10'000 << 32;
  const std::uint64_t hundreds = (word * 10'486 >> 20) & 0x0000007F0000007F;
  word = hundreds | (word - 100 * hundreds) << 16;
  const std::uint64_t tens = (word * 103 >> 10) & 0x000F000F000F000F;
  return tens | (word - 10 * tens) << 8;
}

// Prints the last `count` of eight digits, but writes eight bytes.
inline char* print_digits(std::uint64_t word, std::uint32_t count, char* to) {
  word = (word | kZeroDigits) >> 8 * (8 - count);
  std::memcpy(to, &word, sizeof word);
  return to + count;
}

constexpr std::size_t kShortNumberRoom = 32;

inline bool is_printable(ShortNumber number) {
  constexpr std::int64_t kLimit = kPowersOfTen[8] * kPowersOfTen[8];
  return number.scale < kPowersOfTen.size() && number.units < kLimit && number.units > -kLimit;
}

// Takes a printable number and kShortNumberRoom bytes, and returns the text's end.
inline char* print_short_number(ShortNumber number, char point, char* to) {
  constexpr std::uint64_t kWordValues = kPowersOfTen[8];
  const std::uint64_t units = std::abs(number.units);
  const std::uint64_t one = kPowersOfTen[number.scale];
  const std::uint64_t whole = number.scale == 0 ? units : units / one;
  if (number.units < 0) *to++ = '-';
  const std::uint64_t first = digits_of_value(whole < kWordValues ? whole : whole / kWordValues);
  to = print_digits(first, 8 - std::countr_zero(first | std::uint64_t{1} << 56) / 8, to);
  if (whole >= kWordValues) to = print_digits(digits_of_value(whole % kWordValues), 8, to);
  if (number.scale == 0) return to;
  *to++ = point;
  return print_digits(digits_of_value(units - whole * one), number.scale, to);
}

}  // namespace saltjoin::cpu
