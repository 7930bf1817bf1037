// A bound expression as SQL sees it. Engines know one kind of exact number, and SQL three, which divide and overflow in
// different ways.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "logical/columns.hpp"
#include "logical/typer.hpp"

namespace saltjoin::sql {

constexpr std::int32_t kMostDigits = 38;

struct NumberType {
  enum class Kind : std::uint8_t {
    kOpen,  // It is read from text, so only its values show its digits. All that is no exact number has this too.
    kInteger,
    kDecimal,
  };

  Kind kind = Kind::kOpen;
  std::int32_t precision = 0;  // As Spark has it, where it makes a decimal of an integer.
  std::int32_t scale = 0;
  std::int32_t most_digits = 0;  // That a value can have, which may be more than 38.
  std::uint32_t bits = 0;        // Of an integer.

  [[nodiscard]] bool is_integer() const { return kind == Kind::kInteger; }
  [[nodiscard]] bool is_open() const { return kind == Kind::kOpen; }
  static NumberType integer(std::uint32_t bits);
  static NumberType decimal(std::int32_t precision, std::int32_t scale);
  static NumberType of(const ColumnType& type);
};

struct Value {
  Expression expression;
  std::string_view text;
  NumberType number;

  [[nodiscard]] Type type() const { return expression.type; }
  [[nodiscard]] Term term() const& { return {expression, text}; }
  [[nodiscard]] Term term() && { return {std::move(expression), text}; }
};
using Values = std::vector<Value>;

inline Value value_of(Term term, NumberType number = {}) { return {std::move(term.value), term.text, number}; }
// These two tell the table of functions of SQL's types of numbers, and learn that of a result from it.
Value with_stated_type(Value value);
Value typed_value(Term term);
// Of a number that is not open.
ColumnType column_type_of(const NumberType& number);

Terms terms_from(Values values);
Value integer_value(std::int64_t number, std::string_view text);
Value null_value_of(const Value& model);

// Gives the values one type that holds them all, as the results of a CASE or a column of a UNION need it.
void unify(Typer& typer, std::span<Value> values);
// A CASE. The last of the results is its ELSE.
Value choice_of(Typer& typer, Terms conditions, Values results);
Value first_not_null(Typer& typer, Values values);

// Makes the conversions that SQL makes before a comparison, and leaves the rest to the typer.
void make_comparable(const Typer& typer, const ColumnTable& columns, std::span<Value> values, Comparison comparison);
Expression compare(const Typer& typer, const ColumnTable& columns, Value left, Comparison comparison, Value right);

}  // namespace saltjoin::sql
