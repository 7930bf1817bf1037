// Loops over the values of views. They are compiled once for each instruction set, where the compiler vectorises them.
// A mask has a byte for each row, which is 0 or 1.
#pragma once

#include <cstdint>
#include <span>

#include "row/operation.hpp"

namespace saltjoin::cpu {

// The units of a column, or one constant for all rows.
struct Operand {
  const std::int64_t* units = nullptr;
  std::int64_t constant = 0;
};

// The comparison that holds where this one does not.
inline Comparison opposite(Comparison comparison) {
  return static_cast<Comparison>(static_cast<unsigned>(comparison) ^ 7);
}

// No value is beyond 2 to this power, on either side of zero.
std::uint32_t magnitude_bits(std::span<const std::int64_t> units);
void widen(const std::int32_t* words, std::span<std::int64_t> units);
// `op` adds, subtracts or multiplies, and must not overflow.
void calculate(Op op, Operand a, Operand b, std::span<std::int64_t> results);
void compare(Comparison comparison, Operand a, Operand b, std::span<std::uint8_t> mask);
// `op` is kAnd or kOr.
void combine(Op op, const std::uint8_t* other, std::span<std::uint8_t> mask);
std::uint32_t count_set(std::span<const std::uint8_t> mask);
// Writes the rows whose byte is set. Slack follows `rows`.
void list_set(std::span<const std::uint8_t> mask, std::int32_t* rows);

// A bit for each number from `least` on. The last is never set, and stands for all numbers outside the range.
struct Bitmap {
  const char* bits;
  std::uint64_t least;
  std::uint32_t last_place;
};
void test_bits(const std::int64_t* numbers, Bitmap bitmap, std::span<std::uint8_t> mask);

// Where `part`, which is not empty, first stands in the text from `at` to `end`, or null. Slack follows both.
const char* find_text(Cell part, const char* at, const char* end);

constexpr std::uint8_t kNotShort = 255;
// As read_short_number() for each text. One that it declines gets 0 units and kNotShort.
void read_short_numbers(std::span<const Cell> texts, char point, std::int64_t* units, std::uint8_t* scales);

}  // namespace saltjoin::cpu
