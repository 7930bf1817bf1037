// A bound expression: a typed tree of plain data, in which every conversion is a node of its own.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/column_profile.hpp"
#include "job/column_type.hpp"
#include "logical/column_id.hpp"
#include "row/operation.hpp"
#include "row/type.hpp"

namespace saltjoin {

struct Expression {
  Op op = Op::kConstant;
  Type type = Type::kText;
  std::vector<Expression> operands;
  ColumnId column{};                    // Of a kColumn.
  std::optional<std::string> constant;  // Of a kConstant: the bytes of its cell, or none for null.
  Comparison comparison = Comparison::kEqual;
  char thousands = 0;  // Of an untyped value: the separator that it may hold if it is read as a number.
  std::optional<std::int32_t> duration_scale;  // Of a number that is a duration: the decimals of a second in its unit.
  bool is_always_null = false;                 // Of a kColumn of the null type, which can stand for any other.
  // A fault in this node gives a null that nobody counts. TRY_CAST has it, and so has arithmetic whose types rule out
  // an overflow.
  bool never_fails = false;
  std::string text;  // As typed. Equality ignores it.
  // Of an untyped value, or of those in a list. Any other text has only the order of its dates.
  ColumnProfile profile;
  std::string zone;  // Of a timestamp whose day is not that of UTC.
  // Null unless more is known than `type` says. A list, a map and a struct always have it, and are texts of JSON.
  std::shared_ptr<const ColumnType> column_type;

  friend bool operator==(const Expression& a, const Expression& b);
};

// Its `column_type`, unless it has none or has since been given another type.
const ColumnType* known_type(const Expression& value);
// Whether it is a list, a map or a struct.
bool is_nested(const Expression& value);
// Gives a `case` or a `coalesce` the type that holds all its lists, maps or structs, if it chooses among such.
void adopt_nested_type(Expression& choice);

// The columns that it reads, each once, in the order in which they are written.
ColumnIds columns_of(const Expression& expression);

// The operands whose values can become the result, or go into it. Nulls are left out.
std::vector<const Expression*> value_operands(const Expression& node);

// Whether some row could raise a fault in it, be that an error or a null that is counted.
bool may_fail(const Expression& expression);

bool any_may_fail(const std::vector<Expression>& expressions);
// The same for the node alone, apart from its operands.
bool node_may_fail(const Expression& node);

// Whether it needs a rule that no device has.
bool runs_on_host(const Expression& expression);

// The operation that reads a text as this type.
Op conversion_to(Type type);

// The instruction for a node that has all its operands evaluated first, without its slots.
Instruction instruction_for(const Expression& node);

// Appends the operands of its outermost `and`s, in order.
void split_conjuncts(Expression expression, std::vector<Expression>& conjuncts);

}  // namespace saltjoin
