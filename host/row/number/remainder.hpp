// Remainders, and rounding down. All of it is integer arithmetic, so host and device give the same bits.
#pragma once

#include "row/number/arithmetic.hpp"
#include "row/number/float.hpp"

namespace saltjoin {

// It has the sign of `a` and the larger of the two scales. `b` is not zero.
SJ_OUT_OF_LINE SJ_HOST_DEVICE inline Decimal decimal_remainder(Decimal a, Decimal b) {
  const std::uint32_t scale = greater(a.scale, b.scale);
  const Wide divisor = units_at(absolute(b), scale);
  if (!divisor.fits_128_bits() || divisor.low_128_bits() >> 127 != 0) return a;
  const auto rest = static_cast<Int128>(units_at(absolute(a), scale).divide_long(divisor.low_128_bits()));
  return {a.units < 0 ? -rest : rest, scale, scale - greater(a.written_scale(), b.written_scale())};
}

// As fmod(), on the ranks of floats. `b` is not zero.
SJ_OUT_OF_LINE SJ_HOST_DEVICE inline std::int64_t float_remainder(std::int64_t a, std::int64_t b) {
  constexpr int kSpareBits = 11;  // A significand has 53 of the 64.
  const std::int64_t size = a < 0 ? ~a : a;
  if (size >= kInfinityRank || b == kNanRank) return kNanRank;
  if (size < (b < 0 ? ~b : b)) return a;
  const FloatParts dividend = parts_of_float(a);
  FloatParts divisor = parts_of_float(b);
  std::uint64_t rest = dividend.significand % divisor.significand;
  for (int shift = dividend.exponent - divisor.exponent; shift > 0; shift -= kSpareBits)
    rest = (rest << lesser(shift, kSpareBits)) % divisor.significand;
  if (rest == 0) return 0;
  for (; rest >> 63 == 0; rest <<= 1) --divisor.exponent;
  return round_to_float(rest, divisor.exponent, false, a < 0).rank;
}

SJ_HOST_DEVICE inline Decimal decimal_floor(Decimal value) {
  const auto one = static_cast<Int128>(power_of_ten(value.scale));
  const Int128 whole = value.units / one;
  return {whole - (whole * one > value.units ? 1 : 0), 0};
}

// False unless the float is finite and its size is below 2^126.
SJ_HOST_DEVICE inline bool float_floor(std::int64_t rank, Decimal& whole) {
  constexpr int kMostExponent = 126 - 53;
  const FloatParts parts = parts_of_float(rank);
  if (parts.exponent > kMostExponent) return false;
  const Int128 units = rank < 0 ? -Int128{parts.significand} : Int128{parts.significand};
  whole = {parts.exponent < 0 ? units >> lesser(-parts.exponent, 64) : units * (Int128{1} << parts.exponent), 0};
  return true;
}

}  // namespace saltjoin
