// The text form of a value: what a text output shows, and what a typed key is beside a text.
#pragma once

#include "row/float_text.hpp"
#include "row/timestamp.hpp"
#include "row/type.hpp"

namespace saltjoin {

// For a type that is held as a decimal. `buffer` has kMostDecimalTextBytes.
SJ_HOST_DEVICE inline Cell text_form(Decimal held, Type type, char point, char* buffer) {
  if (type == Type::kDecimal) return print_decimal(held, point, buffer);
  return is_timestamp(type) ? print_timestamp(held.units, type == Type::kZonedTimestamp, buffer)
                            : print_float(static_cast<std::int64_t>(held.units), type == Type::kFloat32, point, buffer);
}

}  // namespace saltjoin
