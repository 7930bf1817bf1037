// Gives JSON the type that a table declares for it, such as ARRAY<STRUCT<sku: STRING, qty: INT>>. The result is the
// text form of a value of that type: a struct has just its fields, in their order, and each leaf is spelled as its type
// is.
#pragma once

#include <string>

#include "host_rules/host_rules.hpp"

namespace saltjoin {

// A shape is a constant operand:
//
//   | a ShapeHead | the name that a struct gives it | the shapes of its items, its keys and values, or its fields |
struct ShapeHead {
  enum class Kind : std::uint8_t { kLeaf, kList, kMap, kStruct };

  Kind kind = Kind::kLeaf;
  Type type = Type::kText;  // These four describe a leaf.
  std::uint8_t bits = 0;    // Of an integer.
  std::uint8_t precision = 0;
  std::uint32_t scale = 0;
  std::uint32_t name_bytes = 0;
  std::uint32_t children_bytes = 0;
};

// Takes JSON that has been checked. It raises FaultKind::kNotNested if some part does not fit.
Value in_shape(const Operands& operands, TextPool& pool);

}  // namespace saltjoin
