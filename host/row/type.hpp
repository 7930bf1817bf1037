// The type of a column says what the bytes of its cells mean. Engines hash, pack, spill and join cells without knowing
// it; only aggregates, expressions and conversions look.
#pragma once

#include <cstdint>

namespace saltjoin {

enum class Type : std::uint8_t {
  kUntyped,  // A field of a text input. It is read as a number or a date where its use asks for one.
  kText,     // Bytes that are never read as anything else.
  kDecimal,  // An exact number, laid out as row/decimal.hpp says.
  kDate,     // YYYY-MM-DD, whose bytes sort as the days do.
  kBool,     // "false" or "true".
};

}  // namespace saltjoin
