#include "typed/stored.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/plans.hpp"
#include "host_rules/digests.hpp"
#include "row/cast.hpp"
#include "row/value.hpp"
#include "typed/calendar.hpp"
#include "typed/stored_json.hpp"

namespace saltjoin {
namespace {

using Kind = ColumnType::Kind;

constexpr std::int64_t kMillisPerDay = 86'400'000;
constexpr int kHalfFractionBits = 10;
constexpr int kLeastHalfExponent = -24;
constexpr std::uint16_t kHalfInfinity = 0x7C00;

Int128 nanos_per_unit(const ColumnType& type) { return static_cast<Int128>(power_of_ten(9 - type.scale)); }

std::int64_t units_per_day(const ColumnType& type) {
  return type.kind == Kind::kDate && type.bits == 64 ? kMillisPerDay : 1;
}

double double_of_half(std::uint16_t half) {
  const int biased = (half & kHalfInfinity) >> kHalfFractionBits;
  const int fraction = half & ((1 << kHalfFractionBits) - 1);
  const double size = (half & kHalfInfinity) == kHalfInfinity ? (fraction == 0 ? HUGE_VAL : std::nan(""))
                      : biased == 0                           ? std::ldexp(fraction, kLeastHalfExponent)
                                    : std::ldexp(fraction + (1 << kHalfFractionBits), biased - 1 + kLeastHalfExponent);
  return half >> 15 != 0 ? -size : size;
}

// The value came from a half, so nothing is rounded.
std::uint16_t half_of_double(double value) {
  const int sign = std::signbit(value) ? 1 << 15 : 0;
  if (!std::isfinite(value)) return static_cast<std::uint16_t>(sign | kHalfInfinity | (std::isnan(value) ? 0x200 : 0));
  const int exponent =
      value == 0 ? kLeastHalfExponent : std::max(std::ilogb(value) - kHalfFractionBits, kLeastHalfExponent);
  const auto significand = static_cast<int>(std::ldexp(std::abs(value), -exponent));
  return static_cast<std::uint16_t>(sign | (((exponent - kLeastHalfExponent) << kHalfFractionBits) + significand));
}

// Gives each cell that is not null `bytes` of its own, and replaces it by what `make(cell, space)` returns.
template <typename Make>
void remake(std::span<Cell> cells, Arena& arena, std::size_t bytes, Make make) {
  char* space = arena.take_bytes(cells.size() * bytes);
  for (std::size_t row = 0; row < cells.size(); ++row, space += bytes) {
    try {
      if (!is_null(cells[row])) cells[row] = make(cells[row], space);
    } catch (CastError& error) {
      error.row = row;
      throw;
    }
  }
}

// For numbers whose units all fit the first 32 or 64 bits. A null reads the slack of kNullCell, and stays null.
template <typename Integer>
void short_numbers_to_values(std::span<Cell> cells, std::int32_t scale, Arena& arena) {
  char* to = arena.take_bytes(cells.size() * kShortDecimalBytes);
  for (Cell& cell : cells) {
    const Cell stored = cell;
    store_unaligned(to, std::int64_t{load_unaligned<Integer>(stored.data)});
    to[kShortDecimalBytes - 1] = static_cast<char>(scale);
    cell = {to, is_null(stored) ? 0 : kShortDecimalBytes, stored.flags};
    to += kShortDecimalBytes;
  }
}

// The values are looked at, since a file need not keep to the precision that it declares.
bool has_short_units(const ColumnType& type, std::span<const Cell> cells) {
  if (type.bits != 128 || type.scale < 0 || type.scale > static_cast<std::int32_t>(kMostDecimals)) return false;
  std::int64_t excess = 0;
  for (const Cell cell : cells) {
    excess |= load_unaligned<std::int64_t>(cell.data + 8) ^ (load_unaligned<std::int64_t>(cell.data) >> 63);
  }
  return excess == 0;
}

Decimal decimal_value(const ColumnType& type, Cell stored) {
  constexpr Uint128 kLimit = power_of_ten(kMostPrintedDigits);
  Decimal value{stored_integer(type, stored), static_cast<std::uint32_t>(std::max(type.scale, 0))};
  bool fits = value.units < static_cast<Int128>(kLimit) && value.units > -static_cast<Int128>(kLimit);
  if (type.bits == 256)
    fits = fits && load_unaligned<Int128>(stored.data + sizeof(Int128)) == (value.units < 0 ? -1 : 0);
  for (std::int32_t scale = type.scale; scale < 0 && fits && value.units != 0; ++scale) {
    fits = static_cast<Uint128>(absolute(value).units) < kLimit / 10;
    if (fits) value.units *= 10;
  }
  if (value.scale > kMostPrintedDigits) value = reduced(value);
  if (!fits || value.scale > kMostPrintedDigits)
    throw CastError{.cause = "has over 38 digits, so it can only be carried"};
  return value;
}

// Writes the units of an integer, a decimal or a time in the type's width, if they fit.
Cell store_integer(const ColumnType& type, Int128 units, char* to) {
  const std::uint32_t bytes = type.bits / 8;
  const bool fits = type.kind == Kind::kDecimal
                        ? type.precision > kMostPrintedDigits ||
                              static_cast<Uint128>(units < 0 ? -units : units) < power_of_ten(type.precision)
                    : type.is_signed ? (units < 0 ? ~units : units) >> (type.bits - 1) == 0
                                     : units >> type.bits == 0;
  if (!fits) throw CastError{.cause = "does not fit " + type.name()};
  // The arena's slack takes what is written beyond a narrow last cell.
  store_unaligned(to, units);
  if (bytes > sizeof units) store_unaligned(to + sizeof units, Int128{units < 0 ? -1 : 0});
  return {to, bytes, 0};
}

// A value with more decimals than the type is a total or a quotient, and is rounded.
Cell store_decimal(const ColumnType& type, Decimal value, char* to) {
  const std::int64_t more = std::int64_t{type.scale} - value.scale;
  if (more == 0 || value.units == 0) return store_integer(type, value.units, to);
  if (more < 0) {
    const Uint128 divisor = power_of_ten(static_cast<std::uint32_t>(std::min<std::int64_t>(-more, kMostPrintedDigits)));
    const auto size = static_cast<Int128>(rounded_quotient(static_cast<Uint128>(absolute(value).units), divisor));
    return store_integer(type, value.units < 0 ? -size : size, to);
  }
  Wide size = units_at(absolute(value), static_cast<std::uint32_t>(type.scale));
  if (type.bits == 256) {
    if (value.units < 0) size.negate();
    return {static_cast<char*>(memcpy(to, &size, type.bits / 8)), type.bits / 8, 0};
  }
  if (!size.fits_128_bits() || size.low_128_bits() >> 127 != 0) throw CastError{.cause = "does not fit " + type.name()};
  const auto units = static_cast<Int128>(size.low_128_bits());
  return store_integer(type, value.units < 0 ? -units : units, to);
}

Cell store_float(const ColumnType& type, double value, char* to) {
  type.bits == 64   ? store_unaligned(to, value)
  : type.bits == 32 ? store_unaligned(to, static_cast<float>(value))
                    : store_unaligned(to, half_of_double(value));
  return {to, type.bits / 8, 0};
}

Cell store_days(const ColumnType& type, std::int64_t days, char* to) {
  return store_integer(type, Int128{days} * units_per_day(type), to);
}

// The text is a year, a dash and two digits.
Int128 months_of_text(Cell text) {
  const char* const end = text.data + text.size;
  std::int64_t year = 0;
  int month = 0;
  std::from_chars(text.data, end - 3, year);
  std::from_chars(end - 2, end, month);
  return (year - 1970) * 12 + month - 1;
}

double float_of_integer(Int128 whole) {
  const auto value = static_cast<double>(whole);
  if (static_cast<Int128>(value) != whole)
    throw CastError{.cause = "is a whole number that would change as a float64, which another part makes its column"};
  return value;
}

Cell widened(const ColumnType& from, const ColumnType& to, Cell cell, TextPool& pool) {
  if (is_null(cell) || from.is_text() || from.kind == Kind::kBinary || from == to) return cell;
  if (!from.children.empty()) {
    std::vector<Cell> items;
    std::uint32_t size = 0;
    for (const char* at = cell.data; at != cell.data + cell.size; size += packed_size(items.back())) {
      const std::size_t child = from.kind == Kind::kStruct ? items.size() : 0;
      items.push_back(widened(from.children[child], to.children[child], read_cell(at), pool));
    }
    char* end = pool.take(size);
    for (const Cell item : items) end = copy_cell(write_cell_head(end, item), item);
    return {end - size, size, 0};
  }
  if (from.kind == to.kind && from.bits == to.bits && from.scale == to.scale) return cell;
  char* const space = pool.take(2 * sizeof(Int128));
  switch (to.kind) {
    case Kind::kFloat:
      return store_float(to,
                         from.kind == Kind::kFloat ? float_of_rank(stored_float_rank(from, cell))
                                                   : float_of_integer(stored_integer(from, cell)),
                         space);
    case Kind::kDecimal: return store_decimal(to, decimal_value(from, cell), space);
    case Kind::kDate: return store_days(to, stored_days(from, cell), space);
    default: return store_integer(to, stored_integer(from, cell) * nanos_per_unit(from) / nanos_per_unit(to), space);
  }
}

}  // namespace

Cell cell_in(Arena& arena, std::optional<std::string_view> bytes) {
  if (!bytes) return kNullCell;
  char* const copy = arena.take_bytes(bytes->size());
  return {copy, static_cast<std::uint32_t>(bytes->copy(copy, bytes->size())), 0};
}

Type value_type(const ColumnType& type) {
  switch (type.kind) {
    case Kind::kUntyped: return Type::kUntyped;
    case Kind::kBool: return Type::kBool;
    case Kind::kInteger:
    case Kind::kDecimal:
    case Kind::kDuration: return Type::kDecimal;
    case Kind::kFloat: return type.bits == 64 ? Type::kFloat64 : Type::kFloat32;
    case Kind::kDate:
    case Kind::kDayPeriod: return Type::kDate;
    case Kind::kTimestamp: return type.zone.empty() ? Type::kTimestamp : Type::kZonedTimestamp;
    default: return Type::kText;
  }
}

Int128 stored_integer(const ColumnType& type, Cell stored) {
  if (type.bits > 64) return load_unaligned<Int128>(stored.data);
  const std::uint64_t word = load_unaligned<std::uint64_t>(stored.data) << (64 - type.bits);
  return type.is_signed ? Int128{static_cast<std::int64_t>(word) >> (64 - type.bits)}
                        : Int128{word >> (64 - type.bits)};
}

std::int64_t stored_float_rank(const ColumnType& type, Cell stored) {
  return rank_of_float(type.bits == 64   ? load_unaligned<double>(stored.data)
                       : type.bits == 32 ? load_unaligned<float>(stored.data)
                                         : double_of_half(load_unaligned<std::uint16_t>(stored.data)));
}

std::int64_t stored_days(const ColumnType& type, Cell stored) {
  constexpr std::int64_t kMostDays = std::int64_t{1} << 39;  // Their years fit 32 bits.
  const auto units = static_cast<std::int64_t>(stored_integer(type, stored));
  const std::int64_t days = units_per_day(type) == 1 ? units : floor_quotient(units, kMillisPerDay);
  if (days > kMostDays || days < -kMostDays)
    throw CastError{.cause = "is no day of any calendar, so it can only be carried"};
  return days;
}

void stored_to_values(const ColumnType& type, std::span<Cell> cells, Arena& arena) {
  const auto each = [&](auto make) { remake(cells, arena, kLongDecimalBytes, make); };
  switch (type.kind) {
    case Kind::kInteger:
      if (type.is_signed && type.bits == 32) return short_numbers_to_values<std::int32_t>(cells, 0, arena);
      if (type.is_signed && type.bits == 64) return short_numbers_to_values<std::int64_t>(cells, 0, arena);
      [[fallthrough]];
    case Kind::kDuration:
      return each([&](Cell cell, char* to) { return write_decimal({stored_integer(type, cell), 0}, to); });
    case Kind::kDecimal:
      if (has_short_units(type, cells)) return short_numbers_to_values<std::int64_t>(cells, type.scale, arena);
      return each([&](Cell cell, char* to) { return write_decimal(decimal_value(type, cell), to); });
    case Kind::kFloat:
      return each([&](Cell cell, char* to) { return write_decimal({stored_float_rank(type, cell), 0}, to); });
    case Kind::kTimestamp:
      return each([&, unit = nanos_per_unit(type)](Cell cell, char* to) {
        return write_decimal({stored_integer(type, cell) * unit, 0}, to);
      });
    case Kind::kDate:
    case Kind::kDayPeriod:
      return each([&](Cell cell, char* to) { return write_date_cell(date_of_day(stored_days(type, cell)), to); });
    default: return stored_to_texts(type, cells, '.', arena);
  }
}

void values_to_stored(const ColumnType& type, std::span<Cell> cells, Arena& arena) {
  const auto each = [&](auto make) { remake(cells, arena, type.bits / 8, make); };
  TextPool pool(arena);
  switch (type.kind) {
    case Kind::kBinary:
      return remake(cells, arena, 0, [&](Cell cell, char* /*to*/) { return bytes_of_hexadecimal(cell, pool); });
    case Kind::kBool:
      return each([](Cell cell, char* to) { return *to = cell.data[0] == 't' ? 1 : 0, Cell{to, 1, 0}; });
    case Kind::kInteger:
    case Kind::kDecimal: return each([&](Cell cell, char* to) { return store_decimal(type, read_decimal(cell), to); });
    case Kind::kDuration:
      return each([&](Cell cell, char* to) { return store_integer(type, read_decimal(cell).units, to); });
    case Kind::kFloat:
      return each([&](Cell cell, char* to) {
        return store_float(type, float_of_rank(load_unaligned<std::int64_t>(cell.data)), to);
      });
    case Kind::kMonthPeriod:
      return each([&](Cell cell, char* to) { return store_integer(type, months_of_text(cell), to); });
    case Kind::kDate:
    case Kind::kDayPeriod:
      return each([&](Cell cell, char* to) {
        return store_days(type, days_since_1970(date_of(load_value(cell, Type::kDate))), to);
      });
    case Kind::kTimestamp:
      return each([&, unit = nanos_per_unit(type)](Cell cell, char* to) {
        return store_integer(type, read_decimal(cell).units / unit, to);
      });
    case Kind::kTime:
      return each([&](Cell cell, char* to) {
        Int128 nanos = 0;
        read_timestamp(cell_of("1970-01-01 " + std::string(text_of(cell))), DateOrder::kUnknown, nanos);
        return store_integer(type, nanos / nanos_per_unit(type), to);
      });
    case Kind::kInterval:
    case Kind::kList:
    case Kind::kMap:
    case Kind::kStruct:
      return remake(cells, arena, 0, [&](Cell cell, char* /*to*/) { return stored_of_json(type, cell, arena, pool); });
    default: return;
  }
}

std::optional<std::string> stored_of_text(const ColumnType& type, std::string_view text) {
  if (type.is_text() || (type.kind == Kind::kBinary && type.bits == 0)) return std::string(text);
  Arena arena(allocate_host, text.size() + kSlackBytes);
  Cell cell = cell_in(arena, text);
  char* const space = arena.take_bytes(kLongDecimalBytes);
  const Type value = value_type(type);
  if (Int128 nanos = 0; is_timestamp(value)) {
    if (!read_timestamp(cell, DateOrder::kUnknown, nanos) || nanos % nanos_per_unit(type) != 0) return std::nullopt;
    cell = write_decimal({nanos, 0}, space);
  } else {
    const auto scale = static_cast<std::uint32_t>(type.kind == Kind::kDecimal ? std::max(type.scale, 0) : 0);
    if (value == Type::kText || !cast_field(cell, {value, 0, kMostPrintedDigits, scale}, '.', space))
      return std::nullopt;
    if (value == Type::kDecimal && !type.is_signed && read_decimal(cell).units < 0) return std::nullopt;
  }
  try {
    values_to_stored(type, {&cell, 1}, arena);
  } catch (const CastError&) {
    return std::nullopt;
  }
  return std::string(text_of(cell));
}

void widen_stored(const ColumnType& from, const ColumnType& to, std::span<Cell> cells, Arena& arena) {
  if (from == to) return;
  TextPool pool(arena);
  remake(cells, arena, 0, [&](Cell cell, char* /*space*/) { return widened(from, to, cell, pool); });
}

}  // namespace saltjoin
