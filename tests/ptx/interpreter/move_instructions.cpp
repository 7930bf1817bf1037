// Moves, selection, and conversion between types.
#include <cmath>
#include <limits>

#include "ptx/interpreter/instruction_set.hpp"

namespace saltjoin::ptx {
namespace {

// The first element of a vector is the lowest part of the whole.
template <typename T>
void pack(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const U32 parts = instruction.operand_count - 1;
  const U32 bits = kBits<T> / parts;
  for_each_lane(lanes, [&](unsigned lane) {
    U64 whole = 0;
    for (U32 part = 0; part < parts; ++part) {
      whole |= (warp[instruction.operands[part + 1]][lane] & ~U64{0} >> (64 - bits)) << part * bits;
    }
    warp[instruction.operands[0]][lane] = whole;
  });
}

template <typename T>
void unpack(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const U32 parts = instruction.operand_count - 1;
  const U32 bits = kBits<T> / parts;
  for_each_lane(lanes, [&](unsigned lane) {
    const U64 whole = warp[instruction.operands[parts]][lane];
    for (U32 part = 0; part < parts; ++part) warp[instruction.operands[part]][lane] = whole >> part * bits;
  });
}

// A number that is out of range gives the nearest limit. What a NaN gives depends on the two types.
template <typename To, typename From>
To rounded_to_integer(From a) {
  using Limits = std::numeric_limits<To>;
  if (std::isnan(a)) return sizeof(From) == 8 || sizeof(To) == 8 ? static_cast<To>(U64{1} << (kBits<To> - 1)) : 0;
  const From whole = std::nearbyint(a);
  if (whole >= std::ldexp(From{1}, Limits::digits)) return Limits::max();
  return whole <= static_cast<From>(Limits::min()) ? Limits::min() : static_cast<To>(whole);
}

template <typename To>
void define_conversions_to(InstructionSet& set) {
  const std::string to = type_suffix<To>();
  set.define("cvt" + to, kIntegers + kBytes, []<typename From>(From a) { return static_cast<To>(a); });
  if constexpr (std::is_integral_v<To>) {
    set.define("cvt.whole" + to, kFloats, []<typename From>(From a) { return rounded_to_integer<To>(a); });
  } else {
    set.define("cvt" + to, kFloats, []<typename From>(From a) { return static_cast<To>(a); });
    set.define("cvt.whole" + to, Types<To>{}, []<typename T>(T a) { return std::nearbyint(a); });
    set.define("cvt.sat" + to, Types<To>{}, []<typename T>(T a) { return a > 0 ? std::fmin(a, T{1}) : 0; });
  }
}

}  // namespace

void define_move_instructions(InstructionSet& set) {
  set.define("mov", kIntegers + kFloats + kPredicate, []<typename T>(T a) { return a; });
  set.define("selp", kIntegers + kFloats, []<typename T>(T a, T b, bool is_first) { return is_first ? a : b; });
  kUnsigned.for_each([&]<typename T>() {
    set.add("pack" + type_suffix<T>(), {pack<T>, kAnyOperandCount});
    set.add("unpack" + type_suffix<T>(), {unpack<T>, kAnyOperandCount});
  });
  (kIntegers + kBytes + kFloats).for_each([&]<typename To>() { define_conversions_to<To>(set); });
}

}  // namespace saltjoin::ptx
