// The last step of an aggregate: from an exact Total to the count, sum or mean that it stands for.
#pragma once

#include "row/decimal.hpp"
#include "row/measure.hpp"

namespace saltjoin {

constexpr std::uint32_t kMeanDecimals = 6;  // A mean has so many more decimals than its sum.

enum class Precision : std::uint8_t {
  kAsAsked,
  kRounded,   // It has fewer decimals than were asked for, so that it has 38 digits.
  kOverflow,  // It has over 38 digits before the point.
};

struct TotalValue {
  Decimal value;
  Precision precision;
};

namespace total_detail {

SJ_HOST_DEVICE inline Uint128 power_of_ten(std::uint32_t exponent) {
  Uint128 power = 1;
  for (; exponent != 0; --exponent) power *= 10;
  return power;
}

// Divides `magnitude`, which counts units of ten to the -kWideScale, by `count`. Rounds once, half to even.
SJ_HOST_DEVICE inline TotalValue wide_quotient(Wide magnitude, std::uint64_t count, std::uint32_t scale) {
  const Uint128 limit = power_of_ten(kMostPrintedDigits);
  bool has_rest = magnitude.divide(count) != 0;
  std::uint64_t dropped = 0;
  std::uint32_t decimals = kWideScale;
  // The zero before the point of 0.5 counts as a digit, so at least one decimal is always dropped.
  for (const std::uint32_t most = lesser(scale, kMostPrintedDigits - 1);; --decimals) {
    if (decimals <= most && magnitude.fits_128_bits() && magnitude.low_128_bits() < limit) {
      Uint128 units = magnitude.low_128_bits();
      units += dropped > 5 || (dropped == 5 && (has_rest || units % 2 == 1)) ? 1 : 0;
      if (units < limit) {
        return {{static_cast<Int128>(units), decimals}, decimals == scale ? Precision::kAsAsked : Precision::kRounded};
      }
    }
    if (decimals == 0) return {{0, 0}, Precision::kOverflow};
    has_rest = has_rest || dropped != 0;
    dropped = magnitude.divide(10);
  }
}

}  // namespace total_detail

// `scale` is the most decimals of any value that was added, in any group. A sum or mean has at least one value.
SJ_HOST_DEVICE inline TotalValue value_of_total(Total total, Wide wide, Function function, std::uint32_t scale) {
  constexpr std::uint32_t kMostQuickShift = 18;  // So many more digits leave a 62-bit sum within 37.
  if (!adds_numbers(function)) return {{total.count, 0}, Precision::kAsAsked};
  const std::uint64_t count = function == Function::kAvg ? total.count : 1;
  scale += function == Function::kAvg ? kMeanDecimals : 0;
  bool is_negative = total.small < 0;
  TotalValue result{};
  if (total.wide == 0 && scale < kMostPrintedDigits && scale - total.scale <= kMostQuickShift) {
    Uint128 units = total_detail::power_of_ten(scale - total.scale) *
                    static_cast<std::uint64_t>(is_negative ? -total.small : total.small);
    if (count != 1) {
      const Uint128 twice_rest = 2 * (units % count);
      units /= count;
      units += twice_rest > count || (twice_rest == count && units % 2 == 1) ? 1 : 0;
    }
    result = {{static_cast<Int128>(units), scale}, Precision::kAsAsked};
  } else {
    move_to_wide(total, total.small, total.scale, OwnWide{&wide});
    is_negative = wide.is_negative();
    if (is_negative) wide.negate();
    result = total_detail::wide_quotient(wide, count, scale);
  }
  if (is_negative) result.value.units = -result.value.units;
  return result;
}

}  // namespace saltjoin
