// Logic, shifts, and operations on bit fields and bytes.
#include <algorithm>
#include <bit>

#include "ptx/interpreter/instruction_set.hpp"

namespace saltjoin::ptx {
namespace {

U64 low_bits(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }
U64 joined(U32 low, U32 high) { return U64{high} << 32 | low; }

// A shift by the width or more is allowed, and shifts all bits out.
template <typename T>
T shifted_right(T a, U32 count) {
  return count < kBits<T> ? a >> count : a >> (kBits<T> - 1) >> 1;
}

// A signed field is extended by its last bit, or by the value's if the field reaches beyond that.
template <typename T>
T extracted(T a, U8 position, U8 length) {
  const U64 field = static_cast<U64>(shifted_right(a, position)) & low_bits(length);
  const bool is_negative = std::is_signed_v<T> && length != 0 && (shifted_right(a, position + length - 1) & 1) != 0;
  return static_cast<T>(is_negative ? field | ~low_bits(length) : field);
}

template <typename T>
T inserted(T field, T into, U8 position, U8 length) {
  if (position >= kBits<T>) return into;
  const U64 mask = low_bits(length) << position;
  return (into & ~mask) | (field << position & mask);
}

// Returns the position of the highest bit that differs from the sign, or all ones if there is none.
template <typename T>
U32 highest_bit(T a) {
  const auto bits = static_cast<std::make_unsigned_t<T>>(std::cmp_less(a, 0) ? ~a : a);
  return static_cast<U32>(std::bit_width(bits)) - 1;
}

template <typename T>
U32 shift_to_top(T a) {
  return highest_bit(a) == ~U32{0} ? ~U32{0} : kBits<T> - 1 - highest_bit(a);
}

template <typename T>
T reversed(T a) {
  T result = 0;
  for (U32 bit = 0; bit < kBits<T>; ++bit) result = result << 1 | (a >> bit & 1);
  return result;
}

// Each nibble of the selector picks one of eight bytes. With its top bit set, it picks that byte's sign instead.
U32 permuted(U64 bytes, U32 selector) {
  U32 result = 0;
  for (U32 place = 0; place < 4; ++place, selector >>= 4) {
    const auto byte = static_cast<S8>(bytes >> 8 * (selector & 7));
    result |= U32{static_cast<U8>((selector & 8) != 0 ? byte >> 7 : byte)} << 8 * place;
  }
  return result;
}

U32 by_truth_table(U32 a, U32 b, U32 c, U32 table) {
  U32 result = 0;
  for (U32 row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  }
  return result;
}

}  // namespace

void define_bit_instructions(InstructionSet& set) {
  constexpr Types<U32> kWord;
  constexpr Types<U32, U64> kWords;
  constexpr auto kFields = kWords + Types<S32, S64>{};
  set.define("and", kUnsigned + kPredicate, []<typename T>(T a, T b) { return a & b; });
  set.define("or", kUnsigned + kPredicate, []<typename T>(T a, T b) { return a | b; });
  set.define("xor", kUnsigned + kPredicate, []<typename T>(T a, T b) { return a ^ b; });
  set.define("not", kUnsigned + kPredicate, []<typename T>(T a) { return ~U64{a}; });
  set.define("cnot", kUnsigned, []<typename T>(T a) { return a == 0; });
  set.define("lop3", kWord, []<typename T>(T a, T b, T c, T table) { return by_truth_table(a, b, c, table); });

  set.define("shl", kUnsigned, []<typename T>(T a, U32 count) { return count < kBits<T> ? U64{a} << count : 0; });
  set.define("shr", kIntegers, []<typename T>(T a, U32 count) { return shifted_right(a, count); });
  set.define("shf.l.wrap", kWord, []<typename T>(T a, T b, T n) { return joined(a, b) << n % 32 >> 32; });
  set.define("shf.r.wrap", kWord, []<typename T>(T a, T b, T n) { return joined(a, b) >> n % 32; });
  set.define("shf.l.clamp", kWord, []<typename T>(T a, T b, T n) { return joined(a, b) << std::min(n, 32U) >> 32; });
  set.define("shf.r.clamp", kWord, []<typename T>(T a, T b, T n) { return joined(a, b) >> std::min(n, 32U); });

  set.define("popc", kWords, []<typename T>(T a) { return std::popcount(a); });
  set.define("clz", kWords, []<typename T>(T a) { return std::countl_zero(a); });
  set.define("brev", kWords, []<typename T>(T a) { return reversed(a); });
  set.define("bfind", kFields, []<typename T>(T a) { return highest_bit(a); });
  set.define("bfind.shiftamt", kFields, []<typename T>(T a) { return shift_to_top(a); });
  set.define("bfe", kFields, []<typename T>(T a, U8 at, U8 length) { return extracted(a, at, length); });
  set.define("bfi", kWords, []<typename T>(T a, T b, U8 at, U8 length) { return inserted(a, b, at, length); });
  set.define("prmt", kWord, []<typename T>(T a, T b, T selector) { return permuted(joined(a, b), selector); });
}

}  // namespace saltjoin::ptx
