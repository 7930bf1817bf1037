// Converts the values that most columns hold without the general rules. Each gives the very bytes that convert() in
// row/convert.hpp would, or declines, and that one then takes the value.
#pragma once

#include "cpu/plain_time.hpp"
#include "row/convert.hpp"

namespace saltjoin::cpu {

// What any of these may write.
constexpr std::size_t kQuickConversionBytes = 48;

inline bool cast_short_number(Cell& field, const Conversion& how, char* to) {
  const DeclaredType& declared = how.declared;
  ShortNumber number{};
  if (!read_short_number(field, how.point, number) || declared.scale - number.scale >= kPowersOfTen.size())
    return false;
  const Int128 units = Int128{number.units} * kPowersOfTen[declared.scale - number.scale];
  const bool fits = declared.bits != 0
                        ? (units < 0 ? ~units : units) >> (declared.bits - 1) == 0
                        : static_cast<Uint128>(units < 0 ? -units : units) < power_of_ten(declared.precision);
  if (fits) field = write_decimal({units, declared.scale}, to);
  return fits;
}

inline bool cast_plain_time(Cell& field, char* to) {
  std::int64_t seconds = 0;
  if (!read_plain_time(field, seconds)) return false;
  field = write_decimal({Int128{seconds} * kNanosPerSecond, 0}, to);
  return true;
}

// As write_sortable_number() has it: a sign, a magnitude, and the digits in pairs without the zeros at their end.
inline bool short_sort_key(Cell& value, bool is_descending, char* to) {
  constexpr std::uint64_t kWordValues = kPowersOfTen[8];
  constexpr std::uint32_t kDigits = 24;
  if (value.size != kShortDecimalBytes) return false;
  const auto units = load_unaligned<std::int64_t>(value.data);
  const auto scale = static_cast<unsigned char>(value.data[kShortDecimalBytes - 1]);
  if (units == 0 || scale >= kMostPrintedDigits) return false;
  const std::uint64_t size = units < 0 ? 0 - static_cast<std::uint64_t>(units) : units;
  const std::array<std::uint64_t, 4> words{digits_of_value(size / kWordValues / kWordValues),
                                           digits_of_value(size / kWordValues % kWordValues),
                                           digits_of_value(size % kWordValues), 0};
  const std::uint32_t low = words[0] != 0 ? 0 : words[1] != 0 ? 1 : 2;
  const std::uint32_t high = words[2] != 0 ? 2 : words[1] != 0 ? 1 : 0;
  const std::uint32_t first = 8 * low + std::countr_zero(words[low]) / 8;
  const std::uint32_t last = 8 * high + 8 - std::countl_zero(words[high]) / 8;
  const char* const digits = reinterpret_cast<const char*>(words.data());
  const char flip = (units < 0) != is_descending ? '\xFF' : '\0';
  char* end = to;
  *end++ = static_cast<char>((units < 0 ? 1 : 3) ^ (is_descending ? 0xFF : 0));
  *end++ = static_cast<char>((kDigits - first - scale + 128) ^ flip);
  for (std::uint32_t at = first; at < last; at += 2)
    *end++ = static_cast<char>((1 + 10 * digits[at] + digits[at + 1]) ^ flip);
  *end++ = flip;
  value = {to, static_cast<std::uint32_t>(end - to), 0};
  return true;
}

inline bool has_quick_conversion(const Conversion& how) {
  using Kind = Conversion::Kind;
  if (how.kind == Kind::kCast) return true;
  return (how.kind == Kind::kKey || how.kind == Kind::kSortKey) && is_held_as_decimal(how.type) && !is_float(how.type);
}

// Takes such a conversion, and a value that is not null.
inline bool convert_quickly(Cell& value, const Conversion& how, char* to) {
  using Kind = Conversion::Kind;
  if (how.kind == Kind::kCast) {
    if (Date date{}; how.declared.type == Type::kDate) return read_plain_date(value, date);
    if (how.declared.type == Type::kDecimal) return cast_short_number(value, how, to);
    return is_timestamp(how.declared.type) && cast_plain_time(value, to);
  }
  if (how.kind == Kind::kKey) return value.size == kShortDecimalBytes && value.data[kShortDecimalBytes - 1] == 0;
  return short_sort_key(value, how.descending, to);
}

}  // namespace saltjoin::cpu
