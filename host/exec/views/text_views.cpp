#include "exec/views/text_views.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "cpu/plain_time.hpp"

namespace saltjoin {
namespace {

// Ids often have more digits than read_short_number() takes.
bool read_long_id(Cell field, cpu::ShortNumber& number) {
  constexpr std::uint32_t kLowDigits = 16;
  if (field.size <= kLowDigits || field.size > kLowDigits + 3) return false;
  std::uint64_t value = 0;
  for (std::uint32_t at = 0, digits = field.size - kLowDigits; at < field.size; at += std::exchange(digits, 8)) {
    std::int64_t part = 0;
    if (cpu::read_digits(field.data + at, digits, part) != digits) return false;
    value = value * cpu::kPowersOfTen[8] + part;
  }
  number = {static_cast<std::int64_t>(value), 0};
  return number.units >= 0;
}

// `quickly(field, value)` reads the usual fields, and the cast's own rule all others.
template <typename T, typename Quickly>
const T* parse_fields(std::span<const Cell> fields, const Conversion& how, ColumnView& view, Arena& arena,
                      Quickly quickly) {
  T* const values = arena.take<T>(fields.size());
  std::uint8_t* are_valid = nullptr;
  for (std::size_t row = 0; row < fields.size(); ++row) {
    if (quickly(fields[row], values[row])) continue;
    std::array<char, kLongDecimalBytes> bytes{};
    char* buffer = bytes.data();
    Precision precision = Precision::kAsAsked;
    const Cell value = convert(fields[row], how, buffer, precision);
    if (precision == Precision::kOverflow || (value.flags & kMissing) != 0) return nullptr;
    if (is_null(value)) {
      if (are_valid == nullptr) std::fill_n(are_valid = arena.take<std::uint8_t>(fields.size()), fields.size(), 1);
      values[row] = are_valid[row] = 0;
    } else if (how.declared.type == Type::kDate) {
      values[row] = static_cast<T>(days_since_1970(read_date_cell(value)));
    } else if (value.size == kShortDecimalBytes) {
      values[row] = load_unaligned<T>(value.data);
    } else {
      return nullptr;
    }
  }
  view.are_valid = are_valid;
  return values;
}

// A number that is quick to read is within this bound on both sides of zero.
std::int64_t greatest_units(DeclaredType declared) {
  constexpr std::uint32_t kWordDigits = 18;
  if (declared.bits != 0) return std::numeric_limits<std::int64_t>::max() >> (64 - declared.bits);
  return static_cast<std::int64_t>(power_of_ten(std::min(declared.precision, kWordDigits))) - 1;
}

}  // namespace

std::optional<ColumnView> view_of_fields(std::span<const Cell> fields, const Conversion& how, Arena& arena) {
  const DeclaredType declared = how.declared;
  ColumnView view{.layout = ColumnView::Layout::kUnits};
  if (declared.type == Type::kDecimal && declared.scale <= kMostDecimals) {
    view.scale = declared.scale;
    const auto read = [point = how.point, scale = declared.scale, most = greatest_units(declared)](
                          Cell field, std::int64_t& units) {
      cpu::ShortNumber number{};
      return (cpu::read_short_number(field, point, number) || read_long_id(field, number)) &&
             scale - number.scale < cpu::kPowersOfTen.size() &&
             !__builtin_mul_overflow(number.units, cpu::kPowersOfTen[scale - number.scale], &units) && units <= most &&
             units >= -most;
    };
    view.units = parse_fields<std::int64_t>(fields, how, view, arena, read);
  } else if (is_timestamp(declared.type)) {
    view.units = parse_fields<std::int64_t>(fields, how, view, arena, [](Cell field, std::int64_t& nanos) {
      std::int64_t seconds = 0;
      return cpu::read_plain_time(field, seconds) && !__builtin_mul_overflow(seconds, kNanosPerSecond, &nanos);
    });
  } else if (declared.type == Type::kDate) {
    view.layout = ColumnView::Layout::kDays;
    view.words = parse_fields<std::int32_t>(fields, how, view, arena, [](Cell field, std::int32_t& days) {
      Date date{};
      if (!cpu::read_plain_date(field, date)) return false;
      days = static_cast<std::int32_t>(day_number(date) - day_number({1970, 1, 1}));
      return true;
    });
  }
  return view.units != nullptr || view.words != nullptr ? std::optional(view) : std::nullopt;
}

}  // namespace saltjoin
