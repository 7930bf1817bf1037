// Puts what a rule has made into the pool, as a value.
#pragma once

#include <string_view>

#include "engine/arena.hpp"
#include "engine/plans.hpp"
#include "row/value.hpp"

namespace saltjoin {

inline Value text_result(std::string_view text, TextPool& pool) {
  if (text.size() > kMostTextBytes) return faulty(FaultKind::kTextTooLong);
  char* const copy = pool.take(text.size());
  return {copy, static_cast<std::uint32_t>(text.copy(copy, text.size())), 0};
}

inline Value number_result(Decimal number, TextPool& pool) {
  if (is_short(number)) return short_number(static_cast<std::int64_t>(number.units), number.scale);
  return long_number(number, pool.take(kLongDecimalBytes));
}

}  // namespace saltjoin
