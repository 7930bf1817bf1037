#include "sql/types/casts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/plans.hpp"
#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/functions.hpp"
#include "logical/predicates.hpp"
#include "row/value.hpp"
#include "typed/stored.hpp"

namespace saltjoin::sql {
namespace {

using TypeKind = ColumnType::Kind;

Expression fitted(const Typer& typer, Op op, Term number, std::int64_t size, Expression third) {
  return typer.make(op, Type::kDecimal,
                    terms_of(std::move(number), Term{whole_constant(size)}, Term{std::move(third)}));
}

std::size_t first_operands(const Expression& expression) {
  return expression.operands.empty() ? 0 : 1 + first_operands(expression.operands[0]);
}

// Unlike the typer, this leaves a constant that cannot be read to fail when a row needs it.
Term read_as(const Typer& typer, Term term, Type type) {
  const std::string_view text = term.text;
  if (is_constant(term.value) && is_float(term.value.type) && type == Type::kDecimal) term = typer.to_text(term);
  if (!is_constant(term.value) || !is_textual(term.value.type)) return typer.convert(std::move(term), type);
  return {typer.make(conversion_to(type), type, terms_of(std::move(term))), text};
}

Term to_exact(Typer& typer, Value value) {
  if (value.type() != Type::kBool) return read_as(typer, std::move(value).term(), Type::kDecimal);
  const Term truth = value.term();
  Terms results = terms_of(Term{whole_constant(1)}, Term{whole_constant(0)}, Term{constant_of(Type::kDecimal, {})});
  return {typer.choose(terms_of(truth, Term{negation(typer.copy_of(truth).value)}), std::move(results)), value.text};
}

// A text must be a whole number. Any other number is cut, and a column of numbers in text is one.
Expression to_integer(Typer& typer, Value value, std::uint32_t bits) {
  const NumberType from = value.number;
  if (from.is_integer() && from.bits == bits) return std::move(value.expression);
  const bool must_be_whole = value.type() == Type::kText;
  Expression integer =
      fitted(typer, Op::kFitInteger, to_exact(typer, std::move(value)), bits, truth_constant(must_be_whole));
  integer.never_fails = !from.is_open() && !is_constant(integer) &&
                        ((from.is_integer() && from.bits < bits) ||
                         from.most_digits - from.scale < NumberType::integer(bits).most_digits);
  return integer;
}

Expression to_decimal(Typer& typer, Value value, const ColumnType& type) {
  const NumberType from = value.number;
  Expression decimal =
      fitted(typer, Op::kFitDecimal, to_exact(typer, std::move(value)), type.precision, whole_constant(type.scale));
  const std::int64_t whole = from.most_digits - from.scale + (from.scale > type.scale ? 1 : 0);
  decimal.never_fails = !from.is_open() && !is_constant(decimal) && whole <= whole_digits(type);
  return decimal;
}

Expression to_float(Typer& typer, Value value, std::uint32_t bits) {
  Term wide = read_as(typer, value.type() == Type::kBool ? to_exact(typer, value) : value.term(), Type::kFloat64);
  return bits == 64 ? std::move(wide.value) : typer.make(Op::kToFloat32, Type::kFloat32, terms_of(std::move(wide)));
}

// Spark has more words for a truth than the other commands do.
Expression to_truth(Typer& typer, Value value, OnFault on_fault) {
  const Term zero{whole_constant(0)};
  if (!is_textual(value.type())) return typer.compare(std::move(value).term(), Comparison::kNotEqual, zero).value;
  const auto call = [&](std::string_view name, Terms terms) {
    return Term{bind_function(typer, *function_named(name), std::move(terms), value.text), value.text};
  };
  const Term word = call("lower", terms_of(call("trim", terms_of(typer.copy_of(value.term())))));
  const auto is_among = [&](std::initializer_list<const char*> words) {
    Terms terms = terms_of(typer.copy_of(word));
    for (const char* each : words) terms.push_back({constant_of(Type::kText, each)});
    return call("in", std::move(terms));
  };
  Term other = read_as(typer, value.term(), Type::kBool);
  if (is_constant(other.value)) return std::move(other.value);
  other.value.never_fails = on_fault == OnFault::kGiveNull;
  return typer.choose(terms_of(is_among({"1", "t", "y", "yes"}), is_among({"0", "f", "n", "no"})),
                      terms_of(Term{truth_constant(true)}, Term{truth_constant(false)}, std::move(other)));
}

Expression to_time(const Typer& typer, Value value, Type type) {
  if (value.type() != Type::kZonedTimestamp || type != Type::kTimestamp)
    return read_as(typer, std::move(value).term(), type).value;
  return typer.make(Op::kToWallClock, type, terms_of(std::move(value).term(), Term{constant_of(Type::kText, "UTC")}));
}

Expression converted(Typer& typer, Value value, const ColumnType& type, OnFault on_fault) {
  const Type to = value_type(type);
  const Type from = value.type();
  if (is_always_null(value.expression)) return constant_of(to, {});
  if (from == to && to != Type::kDecimal && !is_nested(value.expression)) return std::move(value.expression);
  const auto is_time = [](Type each) { return each == Type::kDate || is_timestamp(each); };
  if (!is_textual(from) && !is_textual(to) && is_time(from) != is_time(to))
    typer.refuse(value.text, fmt::format("a cast of {} to {} is not supported", shown(value.text), type.name()));
  switch (type.kind) {
    case TypeKind::kInteger: return to_integer(typer, std::move(value), type.bits);
    case TypeKind::kDecimal: return to_decimal(typer, std::move(value), type);
    case TypeKind::kFloat: return to_float(typer, std::move(value), type.bits);
    case TypeKind::kBool: return to_truth(typer, std::move(value), on_fault);
    case TypeKind::kText: return typer.to_text(std::move(value).term()).value;
    default: return to_time(typer, std::move(value), to);
  }
}

}  // namespace

Value cast(Typer& typer, Value value, const ColumnType& type, OnFault on_fault) {
  const std::size_t own_nodes = first_operands(value.expression);
  const std::string_view text = value.text;
  Value result{converted(typer, std::move(value), type, on_fault), text, NumberType::of(type)};
  if (on_fault == OnFault::kStop || result.expression.op == Op::kCase) return result;
  // The conversions lie one above the other, each with the value as its first operand.
  Expression* node = &result.expression;
  for (std::size_t nodes = first_operands(*node); nodes > own_nodes; --nodes, node = node->operands.data())
    node->never_fails = true;
  return result;
}

Value rescaled(const Typer& typer, Value value, NumberType number) {
  Expression wider = fitted(typer, Op::kFitDecimal, value.term(), kMostDigits, whole_constant(number.scale));
  wider.never_fails = !is_constant(wider) && number.most_digits <= kMostDigits;
  return {std::move(wider), value.text, number};
}

Value as_int64(const Typer& typer, Value value) {
  const NumberType widest = NumberType::integer(64);
  value.number.bits = widest.bits;
  if (value.number.most_digits < widest.most_digits) return value;
  value.number.most_digits = widest.most_digits;
  value.expression = fitted(typer, Op::kFitInteger, value.term(), widest.bits, truth_constant(false));
  return value;
}

Value as_number(const Typer& typer, Value value) {
  if (is_always_null(value.expression) && is_textual(value.type()))
    return {constant_of(Type::kDecimal, {}), value.text, NumberType::integer(32)};
  if (value.type() == Type::kDecimal || is_float(value.type())) return value;
  return value_of(value.type() == Type::kText ? typer.convert(std::move(value).term(), Type::kDecimal)
                                              : typer.as_number(std::move(value).term()));
}

Value as_float(const Typer& typer, Value value) {
  if (value.type() == Type::kText && !is_always_null(value.expression))
    return value_of(typer.convert(std::move(value).term(), Type::kFloat64));
  return value_of(typer.as(std::move(value).term(), Type::kFloat64));
}

Value number_literal(Typer& typer, std::string digits, std::string_view text) {
  const std::size_t end = digits.find_last_of("0123456789.") + 1;
  const std::string suffix = digits.substr(end);
  digits.resize(end);
  const bool is_float = suffix == "d" || suffix == "f" || (suffix.empty() && digits.find('e') != std::string::npos);
  // A number in a query has a point, whatever --decimal says.
  const Folded folded = fold({.op = is_float ? Op::kToFloat : Op::kToNumber,
                              .type = is_float ? Type::kFloat64 : Type::kDecimal,
                              .operands = {constant_of(Type::kText, digits)}},
                             '.');
  if (!folded.constant) typer.refuse(text, fmt::format("{} has over {} digits", shown(text), kMostDigits));
  Value value{*folded.constant, text};
  if (is_float) return suffix == "f" ? cast(typer, value, {.kind = TypeKind::kFloat, .bits = 32}) : value;

  const Decimal number = read_decimal(cell_of(*value.expression.constant));
  const auto scale = static_cast<std::int32_t>(number.scale);
  value.number = NumberType::decimal(
      std::max({static_cast<std::int32_t>(count_digits(size_of_units(number.units))), scale, 1}), scale);
  const auto whole = static_cast<std::int64_t>(number.units);
  if (suffix == "bd") return value;
  const bool is_integer = digits.find('.') == std::string::npos && whole == number.units;
  if (is_integer) value = integer_value(whole, text);
  if (suffix.empty()) return value;
  value = cast(typer, value, integer_type(suffix == "l" ? 64 : suffix == "s" ? 16 : 8));
  if (!is_integer || !is_constant(value.expression)) typer.refuse(text, shown(text) + " does not fit its type");
  return value;
}

}  // namespace saltjoin::sql
