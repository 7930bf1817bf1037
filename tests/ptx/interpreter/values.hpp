// PTX's types as C++ types, and how their values lie in registers.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <type_traits>

namespace saltjoin::ptx {

using U8 = std::uint8_t;
using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;
using S8 = std::int8_t;
using S16 = std::int16_t;
using S32 = std::int32_t;
using S64 = std::int64_t;
__extension__ using U128 = unsigned __int128;
__extension__ using S128 = __int128;

template <typename T>
constexpr U32 kBits = 8 * sizeof(T);

// Holds any product of two values of T.
template <typename T>
using Wide = std::conditional_t<std::is_signed_v<T>, std::conditional_t<sizeof(T) == 8, S128, S64>,
                                std::conditional_t<sizeof(T) == 8, U128, U64>>;

template <typename... T>
struct Types {
  template <typename... Others>
  constexpr Types<T..., Others...> operator+(Types<Others...> /*others*/) const {
    return {};
  }

  // Calls `visit<T>()` for each type.
  template <typename Visit>
  void for_each(Visit visit) const {
    (visit.template operator()<T>(), ...);
  }
};

// An unsigned type also stands for the untyped one of its width, such as .b32.
constexpr Types<U16, U32, U64> kUnsigned;
constexpr Types<S16, S32, S64> kSigned;
constexpr Types<U8, S8> kBytes;
constexpr Types<float, double> kFloats;
constexpr Types<bool> kPredicate;
constexpr auto kIntegers = kUnsigned + kSigned;

template <typename T>
std::string type_suffix() {
  if (std::is_same_v<T, bool>) return ".pred";
  return (std::is_floating_point_v<T> ? ".f" : std::is_signed_v<T> ? ".s" : ".u") + std::to_string(kBits<T>);
}

template <typename T>
T from_register(U64 bits) {
  if constexpr (std::is_same_v<T, bool>)
    return (bits & 1) != 0;
  else if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<float>(static_cast<U32>(bits));
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<double>(bits);
  else
    return static_cast<T>(bits);
}

// A signed value is extended by its sign, as a load or a conversion into a wider register requires.
template <typename T>
U64 to_register(T value) {
  if constexpr (std::is_same_v<T, float>)
    return std::bit_cast<U32>(value);
  else if constexpr (std::is_same_v<T, double>)
    return std::bit_cast<U64>(value);
  else
    return static_cast<U64>(value);
}

}  // namespace saltjoin::ptx
