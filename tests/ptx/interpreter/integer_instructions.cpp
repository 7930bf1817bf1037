// Integer arithmetic and comparison. Signed overflow wraps here as it does on a GPU, because of -fwrapv.
#include <algorithm>
#include <optional>

#include "ptx/interpreter/instruction_set.hpp"

namespace saltjoin::ptx {
namespace {

template <typename T>
T high_product(T a, T b) {
  return static_cast<T>(Wide<T>{a} * b >> kBits<T>);
}

// PTX leaves a division by zero unspecified, and does not trap.
template <typename T>
T quotient(T a, T b) {
  if (b == 0) return ~T{0};
  return std::is_signed_v<T> && b == T(-1) ? -a : a / b;
}

// It is empty for the first operation of a chain.
using Carry = std::optional<U64>;

// `Rule` gives the exact sum of unsigned operands, in which the bit above T's width is the carry.
template <typename T, typename Rule, bool kReadsCarry, bool kWritesCarry>
void compute_with_carry(Warp& warp, const Instruction& instruction, Lanes lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    const auto source = [&](int operand) { return from_register<T>(warp[instruction.operands[operand]][lane]); };
    U64& flag = warp[kCarryRegister][lane];
    const Carry carry = kReadsCarry ? Carry(flag & 1) : std::nullopt;
    const U128 exact = Rule{}(source(1), source(2), source(3), carry);
    warp[instruction.operands[0]][lane] = static_cast<U64>(exact);
    if (kWritesCarry) flag = static_cast<U64>(exact >> kBits<T>);
  });
}

// Defines the forms `add.cc`, `addc` and `addc.cc` of an operation. `half` is ".lo" or ".hi" for a product.
template <typename Rule>
void define_with_carry(InstructionSet& set, const std::string& stem, const std::string& half, Rule /*rule*/) {
  const int operand_count = half.empty() ? 3 : 4;
  Types<U32, S32, U64, S64>{}.for_each([&]<typename T>() {
    set.add(stem + half + ".cc" + type_suffix<T>(), {compute_with_carry<T, Rule, false, true>, operand_count});
    set.add(stem + "c" + half + type_suffix<T>(), {compute_with_carry<T, Rule, true, false>, operand_count});
    set.add(stem + "c" + half + ".cc" + type_suffix<T>(), {compute_with_carry<T, Rule, true, true>, operand_count});
  });
}

template <typename T>
U128 as_unsigned(T value) {
  return static_cast<std::make_unsigned_t<T>>(value);
}

// A subtraction adds the complement, so it sets the flag if it does not borrow. The PTX manual calls the flag the
// borrow itself, but nvcc's own 128-bit division follows `subc.cc` with `addc`, and is right only in this way.
void define_extended_precision(InstructionSet& set) {
  define_with_carry(set, "add", "", []<typename T>(T a, T b, T, Carry carry) {
    return as_unsigned(a) + as_unsigned(b) + carry.value_or(0);
  });
  define_with_carry(set, "sub", "", []<typename T>(T a, T b, T, Carry carry) {
    return as_unsigned(a) + as_unsigned(~b) + carry.value_or(1);
  });
  define_with_carry(set, "mad", ".lo", []<typename T>(T a, T b, T c, Carry carry) {
    return as_unsigned(a * b) + as_unsigned(c) + carry.value_or(0);
  });
  define_with_carry(set, "mad", ".hi", []<typename T>(T a, T b, T c, Carry carry) {
    return as_unsigned(high_product(a, b)) + as_unsigned(c) + carry.value_or(0);
  });
}

}  // namespace

void define_integer_instructions(InstructionSet& set) {
  constexpr Types<U16, S16, U32, S32> kNarrow;
  set.define("add", kIntegers, []<typename T>(T a, T b) { return a + b; });
  set.define("sub", kIntegers, []<typename T>(T a, T b) { return a - b; });
  set.define("neg", kSigned, []<typename T>(T a) { return -a; });
  set.define("abs", kSigned, []<typename T>(T a) { return a < 0 ? -a : a; });
  set.define("min", kIntegers, []<typename T>(T a, T b) { return std::min(a, b); });
  set.define("max", kIntegers, []<typename T>(T a, T b) { return std::max(a, b); });
  set.define("sad", kIntegers, []<typename T>(T a, T b, T c) { return c + (a < b ? b - a : a - b); });
  set.define("mul.lo", kIntegers, []<typename T>(T a, T b) { return a * b; });
  set.define("mul.hi", kIntegers, []<typename T>(T a, T b) { return high_product(a, b); });
  set.define("mul.wide", kNarrow, []<typename T>(T a, T b) { return Wide<T>{a} * b; });
  set.define("mad.lo", kIntegers, []<typename T>(T a, T b, T c) { return a * b + c; });
  set.define("mad.hi", kIntegers, []<typename T>(T a, T b, T c) { return high_product(a, b) + c; });
  set.define("mad.wide", kNarrow, []<typename T>(T a, T b, U64 c) { return Wide<T>{a} * b + c; });
  set.define("div", kIntegers, []<typename T>(T a, T b) { return quotient(a, b); });
  set.define("rem", kIntegers, []<typename T>(T a, T b) { return a - quotient(a, b) * b; });
  define_extended_precision(set);

  set.define("setp.eq", kIntegers, []<typename T>(T a, T b) { return a == b; });
  set.define("setp.ne", kIntegers, []<typename T>(T a, T b) { return a != b; });
  set.define("setp.lt", kIntegers, []<typename T>(T a, T b) { return a < b; });
  set.define("setp.le", kIntegers, []<typename T>(T a, T b) { return a <= b; });
  set.define("setp.gt", kIntegers, []<typename T>(T a, T b) { return a > b; });
  set.define("setp.ge", kIntegers, []<typename T>(T a, T b) { return a >= b; });
  set.define("setp.lo", kUnsigned, []<typename T>(T a, T b) { return a < b; });
  set.define("setp.ls", kUnsigned, []<typename T>(T a, T b) { return a <= b; });
  set.define("setp.hi", kUnsigned, []<typename T>(T a, T b) { return a > b; });
  set.define("setp.hs", kUnsigned, []<typename T>(T a, T b) { return a >= b; });
}

}  // namespace saltjoin::ptx
