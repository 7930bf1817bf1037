// Lists, maps and structs. In an expression each is its text form, which is JSON without spaces, so engines carry it as
// any text. These rules trust that JSON: a scan or a rule has made it, or Op::kCheckJson has checked it.
#pragma once

#include <string>

#include "host_rules/host_rules.hpp"

namespace saltjoin {

// How tokens are read and written. Its bytes are a constant operand.
struct ItemForm {
  Type type = Type::kText;
  // For tokens that are strings, and hold untyped values.
  DateOrder dates = DateOrder::kUnknown;
  char point = '.';
  char thousands = 0;
};

// A token that the form's type cannot hold gives a fault.
Value read_token(Cell token, ItemForm form, TextPool& pool);
// The token at that key of a map or a struct, or null. Of equal keys the last holds, as in a scan of JSON Lines. An
// untyped key also finds one that differs from it in case.
Value find_member(Cell nested, Value wanted, ItemForm form, TextPool& pool);
// Appends the JSON of a value that is not null. False if it is a number of over 38 digits.
bool append_token(std::string& json, Value value, Type type);

Value token_of_value(const Operands& operands, TextPool& pool);
Value value_of_token(const Operands& operands, TextPool& pool);
Value count_of_items(const Operands& operands, TextPool& pool);
// These two give null where there is none.
Value item_at_index(const Operands& operands, TextPool& pool);
Value member_at_key(const Operands& operands, TextPool& pool);
Value member_of_each_item(const Operands& operands, TextPool& pool);
// It is null if no item is equal, and some item is null.
Value list_contains(const Operands& operands, TextPool& pool);
// Nulls are least. Untyped items go by their values: numbers, then times, then all others.
Value sorted_items(const Operands& operands, TextPool& pool);
Value order_of_nested(const Operands& operands, TextPool& pool);
Value joined_items(const Operands& operands, TextPool& pool);

}  // namespace saltjoin
