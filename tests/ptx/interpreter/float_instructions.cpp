// Floating-point arithmetic and comparison. The warp sets an instruction's rounding mode before it runs.
//
// An approximate operation is exact here, so its last bits may differ from a card's. Only the operations that CUDA's
// mathematical library uses are known with .ftz, which flushes subnormal numbers to zero.
#include <cmath>

#include "ptx/interpreter/instruction_set.hpp"

namespace saltjoin::ptx {
namespace {

template <typename T>
T flushed(T a) {
  return std::fpclassify(a) == FP_SUBNORMAL ? std::copysign(T{0}, a) : a;
}

// The approximations of a double read and write only its upper 32 bits.
template <typename T>
T coarse(T a) {
  return from_register<T>(to_register(flushed(a)) & (sizeof(T) == 8 ? ~U64{0} << 32 : ~U64{0}));
}

// A number wins over a NaN, and -0 is less than +0.
template <typename T>
T least(T a, T b) {
  return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b);
}

}  // namespace

void define_float_instructions(InstructionSet& set) {
  constexpr Types<float> kFloat;
  set.define("add", kFloats, []<typename T>(T a, T b) { return a + b; });
  set.define("sub", kFloats, []<typename T>(T a, T b) { return a - b; });
  set.define("mul", kFloats, []<typename T>(T a, T b) { return a * b; });
  set.define("div", kFloats, []<typename T>(T a, T b) { return a / b; });
  set.define("fma", kFloats, []<typename T>(T a, T b, T c) { return std::fma(a, b, c); });
  set.define("mad", kFloats, []<typename T>(T a, T b, T c) { return std::fma(a, b, c); });
  set.define("neg", kFloats, []<typename T>(T a) { return -a; });
  set.define("abs", kFloats, []<typename T>(T a) { return std::abs(a); });
  set.define("copysign", kFloats, []<typename T>(T sign, T a) { return std::copysign(a, sign); });
  set.define("min", kFloats, []<typename T>(T a, T b) { return least(a, b); });
  set.define("max", kFloats, []<typename T>(T a, T b) { return -least(-a, -b); });
  set.define("rcp", kFloats, []<typename T>(T a) { return 1 / a; });
  set.define("sqrt", kFloats, []<typename T>(T a) { return std::sqrt(a); });

  set.define("div.approx", kFloat, []<typename T>(T a, T b) { return a / b; });
  set.define("div.full", kFloat, []<typename T>(T a, T b) { return a / b; });
  set.define("rcp.approx", kFloat, []<typename T>(T a) { return 1 / a; });
  set.define("rcp.approx.ftz", kFloats, []<typename T>(T a) { return coarse(1 / coarse(a)); });
  set.define("sqrt.approx", kFloat, []<typename T>(T a) { return std::sqrt(a); });
  set.define("rsqrt.approx", kFloats, []<typename T>(T a) { return 1 / std::sqrt(a); });
  set.define("rsqrt.approx.ftz", kFloats, []<typename T>(T a) { return coarse(1 / std::sqrt(coarse(a))); });
  set.define("ex2.approx", kFloat, []<typename T>(T a) { return std::exp2(a); });
  set.define("ex2.approx.ftz", kFloat, []<typename T>(T a) { return flushed(std::exp2(flushed(a))); });
  set.define("lg2.approx", kFloat, []<typename T>(T a) { return std::log2(a); });
  set.define("lg2.approx.ftz", kFloat, []<typename T>(T a) { return std::log2(flushed(a)); });

  set.define("testp.finite", kFloats, []<typename T>(T a) { return std::isfinite(a); });
  set.define("testp.infinite", kFloats, []<typename T>(T a) { return std::isinf(a); });
  set.define("testp.number", kFloats, []<typename T>(T a) { return !std::isnan(a); });
  set.define("testp.notanumber", kFloats, []<typename T>(T a) { return std::isnan(a); });

  // A comparison whose name ends in u also holds if an operand is a NaN.
  set.define("setp.eq", kFloats, []<typename T>(T a, T b) { return a == b; });
  set.define("setp.ne", kFloats, []<typename T>(T a, T b) { return std::islessgreater(a, b); });
  set.define("setp.lt", kFloats, []<typename T>(T a, T b) { return a < b; });
  set.define("setp.le", kFloats, []<typename T>(T a, T b) { return a <= b; });
  set.define("setp.gt", kFloats, []<typename T>(T a, T b) { return a > b; });
  set.define("setp.ge", kFloats, []<typename T>(T a, T b) { return a >= b; });
  set.define("setp.equ", kFloats, []<typename T>(T a, T b) { return !std::islessgreater(a, b); });
  set.define("setp.neu", kFloats, []<typename T>(T a, T b) { return a != b; });
  set.define("setp.ltu", kFloats, []<typename T>(T a, T b) { return !(a >= b); });
  set.define("setp.leu", kFloats, []<typename T>(T a, T b) { return !(a > b); });
  set.define("setp.gtu", kFloats, []<typename T>(T a, T b) { return !(a <= b); });
  set.define("setp.geu", kFloats, []<typename T>(T a, T b) { return !(a < b); });
  set.define("setp.num", kFloats, []<typename T>(T a, T b) { return !std::isunordered(a, b); });
  set.define("setp.nan", kFloats, []<typename T>(T a, T b) { return std::isunordered(a, b); });
}

}  // namespace saltjoin::ptx
