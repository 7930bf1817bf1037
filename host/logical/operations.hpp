// What planning knows of each operation: whether it may fail, and the digits of its result. Its rule is in
// row/evaluator.hpp, or in host_rules/.
#pragma once

#include <cstdint>

#include "logical/expression.hpp"

namespace saltjoin {

// How many digits a result has, if it is an exact number. See result_types.cpp.
enum class Digits : std::uint8_t {
  kUnknown,  // Only the values show.
  kWhole,    // It fits an int64.
  kSame,     // As its operand.
  kSum,
  kProduct,
  kQuotient,
  kRounded,
  kCommon,  // It is one of its operands.
};

Digits digits_of_result(Op op);

// Whether some row could raise a fault in the node itself, unless it `never_fails`.
bool operation_may_fail(const Expression& node);

}  // namespace saltjoin
