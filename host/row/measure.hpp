// What an aggregate does with one value.
#pragma once

#include "row/number.hpp"
#include "row/total.hpp"

namespace saltjoin {

enum class Function : std::uint8_t { kCountRows, kCount, kSum, kAvg, kMin, kMax, kMinText, kMaxText };

// An extreme keeps one of its values; the others keep a Total.
SJ_HOST_DEVICE inline bool is_extreme(Function function) { return function >= Function::kMin; }
SJ_HOST_DEVICE inline bool adds_numbers(Function function) {
  return function == Function::kSum || function == Function::kAvg;
}
SJ_HOST_DEVICE inline bool reads_numbers(Function function) {
  return function >= Function::kSum && function <= Function::kMax;
}

enum class ValueKind : std::uint8_t { kNull, kGood, kNotANumber, kTooManyDigits };

// Fills `number` if the function reads numbers.
SJ_HOST_DEVICE inline ValueKind read_value(Cell value, Function function, char point, Number& number) {
  if (function == Function::kCountRows) return ValueKind::kGood;
  if (trimmed(value).size == 0) return ValueKind::kNull;
  if (!reads_numbers(function)) return ValueKind::kGood;
  if (!read_number(value, point, number)) return ValueKind::kNotANumber;
  return adds_numbers(function) && !can_be_added(number) ? ValueKind::kTooManyDigits : ValueKind::kGood;
}

// Negative if the extreme prefers `a`, zero for a tie. Both are good values.
SJ_HOST_DEVICE inline int compare_extremes(Cell a, Cell b, Function function, char point) {
  int order = 0;
  if (reads_numbers(function)) {
    Number first{};
    Number second{};
    read_number(a, point, first);
    read_number(b, point, second);
    order = compare_numbers(first, second);
  } else {
    order = compare_bytes(a, b);
  }
  return function == Function::kMin || function == Function::kMinText ? order : -order;
}

}  // namespace saltjoin
