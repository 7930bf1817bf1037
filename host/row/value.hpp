// A value is what a program holds in a register. It has the layout of a cell, so a column of text is read where it
// lies. The other types keep an integer in place of the address:
//
//   a text          | address               | size  | flags
//   a truth         | 0 or 1                | 0     | 0
//   a date          | year, month and day   | 0     | 0
//   a float         | its rank              | 0     | 0
//   a short number  | units, below 2^62     | scale | 0
//   a long number   | a decimal's cell              | kLongNumber
//   a spelled one   | the text it was read from     | kSpelledNumber, with its point and separator
//
// A timestamp is a number here. A number that is not short stays as it was spelled until arithmetic needs it, so
// comparing never rounds.
#pragma once

#include "row/number/arithmetic.hpp"
#include "row/number/float.hpp"
#include "row/number/total.hpp"
#include "row/operation.hpp"
#include "row/time/date_cell.hpp"

namespace saltjoin {

using Value = Cell;

constexpr std::uint64_t kMostTextBytes = std::uint64_t{1} << 30;
// Of a value whose size a count decides, as in `repeat`, `lpad` and `sequence`.
constexpr std::uint64_t kMostRepeatedBytes = 16 << 20;

constexpr std::uint32_t kLongNumber = 16;
constexpr std::uint32_t kSpelledNumber = 32;
constexpr std::uint32_t kFaultShift = 24;      // The top byte of the flags is a FaultKind.
constexpr std::uint32_t kMostShortShift = 18;  // A short number with so many more digits is still within 38.

SJ_HOST_DEVICE inline Value null_value() { return {nullptr, 0, kNull}; }
SJ_HOST_DEVICE inline Value faulty(FaultKind kind) {
  return {nullptr, 0, kNull | static_cast<std::uint32_t>(kind) << kFaultShift};
}
SJ_HOST_DEVICE inline FaultKind fault_of(Value value) { return static_cast<FaultKind>(value.flags >> kFaultShift); }

SJ_HOST_DEVICE inline Value short_number(std::int64_t units, std::uint32_t scale = 0) {
  return {reinterpret_cast<const char*>(units), scale, 0};  // NOLINT(performance-no-int-to-ptr)
}
SJ_HOST_DEVICE inline std::int64_t units_of(Value value) { return reinterpret_cast<std::int64_t>(value.data); }
SJ_HOST_DEVICE inline bool are_short(Value a, Value b) { return (a.flags | b.flags) == 0; }
SJ_HOST_DEVICE inline bool is_short(Decimal number) {
  return number.units < kSmallLimit && number.units > -kSmallLimit && number.guard_digits == 0;
}
SJ_HOST_DEVICE inline Value long_number(Decimal number, char* to) {
  return {to, write_decimal(number, to).size, kLongNumber};
}

SJ_HOST_DEVICE inline Value truth(bool is_true) { return short_number(is_true ? 1 : 0); }
// A null has no units, so it is neither.
SJ_HOST_DEVICE inline bool is_true(Value value) { return units_of(value) != 0; }
SJ_HOST_DEVICE inline bool is_false(Value value) { return units_of(value) == 0 && !is_null(value); }

SJ_HOST_DEVICE inline Value float_value(double value) {
  return short_number(without_negative_zero(rank_of_float(value)));
}
SJ_HOST_DEVICE inline double float_of(Value value) { return float_of_rank(units_of(value)); }

SJ_HOST_DEVICE inline Value date_value(Date date) { return short_number(packed_date(date)); }
SJ_HOST_DEVICE inline Date date_of(Value value) { return unpacked_date(units_of(value)); }

SJ_HOST_DEVICE inline bool is_textual(Type type) { return type == Type::kUntyped || type == Type::kText; }

// The value of a cell of this type.
SJ_HOST_DEVICE inline Value load_value(Cell cell, Type type) {
  if (is_textual(type)) return cell;
  if (is_null(cell)) return null_value();
  if (type == Type::kBool) return truth(cell.data[0] == 't');
  if (type == Type::kDate) return date_value(read_date_cell(cell));
  if (is_float(type)) return short_number(without_negative_zero(load_unaligned<std::int64_t>(cell.data)));
  const Decimal number = read_decimal(cell);
  return is_short(number) ? short_number(static_cast<std::int64_t>(number.units), number.scale)
                          : Value{cell.data, cell.size, kLongNumber};
}

SJ_HOST_DEVICE inline bool is_blank(Value text) { return text.size != 0 && trimmed(text).size == 0; }

SJ_HOST_DEVICE inline Cell word_of(bool is_true) { return is_true ? Cell{"true", 4, 0} : Cell{"false", 5, 0}; }

// Reads text as a truth. Text of only spaces is null.
SJ_HOST_DEVICE inline Value to_bool(Value text) {
  if (is_blank(text)) return null_value();
  text = trimmed(text);
  return is_word(text, "true") || is_word(text, "false") ? truth(text.size == 4) : faulty(FaultKind::kNotABool);
}

// Reads text as a number, which may be infinite or have any length. Text of only spaces is null.
SJ_OUT_OF_LINE SJ_HOST_DEVICE inline Value to_ordered_number(Value text, char point, char thousands) {
  if (is_null(text) || is_blank(text)) return null_value();
  Number number{};
  if (!read_ordered_number(text, point, number, thousands)) return faulty(FaultKind::kNotANumber);
  if (number.scale <= kMostDecimals && number.magnitude + number.scale <= kMostShortShift) {
    return short_number(small_units(number), static_cast<std::uint32_t>(number.scale));
  }
  const std::uint32_t marks = static_cast<unsigned char>(thousands) << 16 | static_cast<unsigned char>(point) << 8;
  return {text.data, text.size, kSpelledNumber | marks};
}

SJ_HOST_DEVICE inline Number spelling_of(Value spelled) {
  Number number{};
  read_ordered_number(spelled, static_cast<char>(spelled.flags >> 8), number, static_cast<char>(spelled.flags >> 16));
  return number;
}

SJ_HOST_DEVICE inline bool is_spelled(Value value) { return (value.flags & kSpelledNumber) != 0; }
SJ_HOST_DEVICE inline bool is_infinite(Value value) {
  return is_spelled(value) && spelling_of(value).magnitude == kInfiniteMagnitude;
}

// Reads text as a number for arithmetic.
SJ_OUT_OF_LINE SJ_HOST_DEVICE inline Value to_number(Value text, char point, char thousands) {
  const Value number = to_ordered_number(text, point, thousands);
  return is_infinite(number) ? faulty(FaultKind::kNotANumber) : number;
}

// Takes a number that is not null. Only a spelled one can fail to fit.
SJ_HOST_DEVICE inline Fitted decimal_of(Value number) {
  if (number.flags == 0) return {{units_of(number), number.size}, Precision::kAsAsked};
  return number.flags == kLongNumber ? Fitted{read_decimal(number), Precision::kAsAsked}
                                     : decimal_of(spelling_of(number));
}

// False if the number has a fraction. A huge one is clamped, which changes no count of days, digits or characters.
SJ_HOST_DEVICE inline bool read_whole(Value value, std::int64_t& whole) {
  constexpr std::int64_t kHuge = std::int64_t{1} << 60;
  Int128 units = units_of(value);
  if (value.flags != 0 || value.size != 0) {
    const Fitted fitted = decimal_of(value);
    const auto one = static_cast<Int128>(power_of_ten(fitted.value.scale));
    units = fitted.value.units / one;
    if (fitted.precision == Precision::kOverflow || units * one != fitted.value.units) return false;
  }
  whole = static_cast<std::int64_t>(lesser<Int128>(greater<Int128>(units, -kHuge), kHuge));
  return true;
}

}  // namespace saltjoin
