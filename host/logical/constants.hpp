// What the binder works out about constants, by the same rules that the engines apply to rows.
#pragma once

#include <optional>
#include <string>

#include "logical/expression.hpp"

namespace saltjoin {

// `cell` has the bytes that a column of this type would hold, or is none for null.
Expression constant_of(Type type, std::optional<std::string> cell);
Expression whole_constant(std::int64_t number);

inline bool is_constant(const Expression& expression) { return expression.op == Op::kConstant; }
inline bool is_null_constant(const Expression& expression) { return is_constant(expression) && !expression.constant; }
inline bool is_quoted_text(const Expression& expression) {
  return expression.type == Type::kText && expression.constant.has_value();
}
inline bool is_always_null(const Expression& expression) {
  return expression.is_always_null || is_null_constant(expression);
}

struct Folded {
  std::optional<Expression> constant;  // None if there is a fault, or a number would be rounded.
  FaultKind fault = FaultKind::kNone;
};

// The value of an operation whose operands are all constants, and all evaluated before it.
Folded fold(const Expression& node, char point);

// Makes a `case` or a `coalesce` a constant, if constants among its operands decide that it is one.
void fold_choice(Expression& node);

// Negative, zero or positive. Both have one type, and neither is null.
int order_constants(const Expression& a, const Expression& b);

}  // namespace saltjoin
