// Reads the numbers that most files hold, eight digits at a time. Whatever it declines goes to read_number().
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "row/cell.hpp"

namespace saltjoin::cpu {

struct ShortNumber {
  std::int64_t units;
  std::uint32_t scale;
};

inline constexpr std::array<std::int64_t, 9> kPowersOfTen{1,       10,        100,        1'000,      10'000,
                                                          100'000, 1'000'000, 10'000'000, 100'000'000};

// Counts the digits that begin the text, up to `most`, which is from 1 to 8.
inline std::uint32_t read_digits(const char* text, std::uint32_t most, std::int64_t& value) {
  std::uint64_t word = load_unaligned<std::uint64_t>(text) ^ 0x3030303030303030;
  const std::uint64_t others = ((word + 0x7676767676767676) | word) & 0x8080808080808080;
  const std::uint32_t count = lesser<std::uint32_t>(std::countr_zero(others) / 8, most);
  word = word << 4 * (8 - count) << 4 * (8 - count);
  word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF;
  value = static_cast<std::uint32_t>(word * 10'000 + (word >> 32));
  return count;
}

// Takes an optional minus, then up to 16 digits, or up to eight on each side of the point.
inline bool read_short_number(Cell cell, char point, ShortNumber& number) {
  const std::uint32_t sign = *cell.data == '-' ? 1 : 0;
  if (cell.size <= sign) return false;
  const char* at = cell.data + sign;
  const char* end = cell.data + cell.size;
  at += read_digits(at, lesser(cell.size - sign, 8U), number.units);
  number.scale = 0;
  if (at != end) {
    const bool has_point = *at == point;
    at += has_point ? 1 : 0;
    const auto rest = static_cast<std::uint32_t>(end - at);
    std::int64_t low = 0;
    if (rest == 0 || rest > 8 || read_digits(at, rest, low) != rest) return false;
    number = {number.units * kPowersOfTen[rest] + low, has_point ? rest : 0};
  }
  if (sign != 0) number.units = -number.units;
  return true;
}

}  // namespace saltjoin::cpu
