#include "sql/types/value.hpp"

#include <algorithm>
#include <limits>

#include "logical/calls.hpp"
#include "logical/constants.hpp"
#include "row/value.hpp"
#include "sql/types/casts.hpp"

namespace saltjoin::sql {
namespace {

bool has_values(const Value& value) { return !is_always_null(value.expression); }
bool is_untyped(const Value& value) { return value.type() == Type::kUntyped && has_values(value); }
bool is_typed_text(const Value& value) { return value.type() == Type::kText && !is_constant(value.expression); }

// Beside a column of numbers in text, a number becomes text too, so that `007` and `1.50` keep their spelling.
void spell_numbers(const Typer& typer, std::span<Value> values) {
  const auto model = std::ranges::find_if(values, is_untyped);
  const auto is_of_other_kind = [](const Value& value) {
    if (is_untyped(value)) return value.expression.profile.kind != ColumnKind::kNumbers;
    return has_values(value) && value.type() != Type::kDecimal;
  };
  if (model == values.end() || std::ranges::any_of(values, is_of_other_kind)) return;
  for (Value& value : values) {
    if (value.type() != Type::kDecimal || !has_values(value)) continue;
    value = value_of(typer.to_text(std::move(value).term()));
    if (is_constant(value.expression)) continue;
    value.expression.type = Type::kUntyped;
    value.expression.profile = model->expression.profile;
  }
}

// As Spark does, a typed text is read as the type of the values beside it.
void read_typed_texts(const Typer& typer, std::span<Value> values) {
  const auto typed =
      std::ranges::find_if(values, [](const Value& value) { return has_values(value) && !is_textual(value.type()); });
  if (typed == values.end()) return;
  const Type type = typed->type();
  for (Value& value : values) {
    if (is_typed_text(value) && has_values(value)) value = value_of(typer.convert(std::move(value).term(), type));
  }
}

// The session is in UTC, so beside a timestamp with a zone, one without is a time there.
void give_zones(const Typer& typer, std::span<Value> values) {
  if (std::ranges::count(values, Type::kZonedTimestamp, &Value::type) == 0) return;
  for (Value& value : values) {
    if (value.type() == Type::kTimestamp)
      value = value_of(safe_operation(typer, Op::kAdd, Type::kZonedTimestamp, std::move(value).term(), whole_term(0)));
  }
}

NumberType common_number_type(std::span<const Value> values) {
  NumberType common{NumberType::Kind::kInteger, 1, 0, 1, 8};
  for (const Value& value : values) {
    if (is_null_constant(value.expression)) continue;
    const NumberType& own = value.number;
    if (own.is_open()) return {};
    const std::int32_t scale = std::max(common.scale, own.scale);
    common = {own.is_integer() ? common.kind : own.kind,
              scale + std::max(common.precision - common.scale, own.precision - own.scale), scale,
              scale + std::max(common.most_digits - common.scale, own.most_digits - own.scale),
              std::max(common.bits, own.bits)};
  }
  common.precision = std::min(common.precision, kMostDigits);
  return common;
}

// The texts of a union must be all untyped or all typed. A choice among them tells which.
void unify_texts(const Typer& typer, std::span<Value> values) {
  const bool are_untyped =
      std::ranges::any_of(values, is_untyped) &&
      std::ranges::none_of(values, [](const Value& value) { return has_values(value) && !is_untyped(value); });
  Terms choices;
  for (const Value& value : values) choices.push_back(value.term());
  const Expression choice = typer.make(Op::kCoalesce, are_untyped ? Type::kUntyped : Type::kText, std::move(choices));
  for (Value& value : values) {
    if (!has_values(value)) value.expression = constant_of(choice.type, {});
    if (is_nested(choice)) {
      if (!has_values(value)) value.expression.column_type = choice.column_type;
    } else if (choice.type == Type::kText) {
      value = value_of(typer.to_text(std::move(value).term()));
    } else if (is_constant(value.expression)) {
      value.expression.type = Type::kUntyped;
      value.expression.profile = choice.profile;
    }
  }
}

}  // namespace

NumberType NumberType::integer(std::uint32_t bits) {
  const auto digits = static_cast<std::int32_t>(whole_digits(integer_type(bits)));
  return {Kind::kInteger, bits == 64 ? digits + 1 : digits, 0, digits, bits};
}

NumberType NumberType::decimal(std::int32_t precision, std::int32_t scale) {
  return {Kind::kDecimal, std::min(precision, kMostDigits), scale, precision};
}

NumberType NumberType::of(const ColumnType& type) {
  if (type.kind == ColumnType::Kind::kInteger) {
    NumberType number = integer(type.is_signed ? type.bits : std::min(2 * type.bits, 64U));
    if (!type.is_signed && type.bits == 64) number = decimal(number.precision, 0);
    return number;
  }
  const auto precision = static_cast<std::int32_t>(type.precision);
  const bool is_plain = type.kind == ColumnType::Kind::kDecimal && precision != 0 && precision <= kMostDigits &&
                        type.scale >= 0 && type.scale <= std::min(precision, kMostDigits - 1);
  return is_plain ? decimal(precision, type.scale) : NumberType{};
}

ColumnType column_type_of(const NumberType& number) {
  if (number.is_integer()) return integer_type(number.bits);
  return decimal_type(static_cast<std::uint32_t>(std::max(number.precision, number.scale)), number.scale);
}

Value with_stated_type(Value value) {
  if (!value.number.is_open())
    value.expression.column_type = std::make_shared<const ColumnType>(column_type_of(value.number));
  return value;
}

Value typed_value(Term term) {
  const ColumnType* const type = known_type(term.value);
  const NumberType number = type != nullptr ? NumberType::of(*type) : NumberType{};
  return value_of(std::move(term), number);
}

Terms terms_from(Values values) {
  Terms terms;
  for (Value& value : values) terms.push_back(std::move(value).term());
  return terms;
}

Value integer_value(std::int64_t number, std::string_view text) {
  const auto digits = static_cast<std::int32_t>(std::to_string(number).size()) - (number < 0 ? 1 : 0);
  const bool is_small = number == static_cast<std::int32_t>(number);
  return {whole_constant(number), text, {NumberType::Kind::kInteger, digits, 0, digits, is_small ? 32U : 64U}};
}

Value null_value_of(const Value& model) {
  Value null{constant_of(model.type(), {}), model.text, model.number};
  null.expression.profile = model.expression.profile;
  return null;
}

void unify(Typer& typer, std::span<Value> values) {
  read_typed_texts(typer, values);
  give_zones(typer, values);
  spell_numbers(typer, values);
  Terms terms;
  for (Value& value : values) terms.push_back(std::move(value).term());
  const Type type = typer.unify(terms);
  for (std::size_t at = 0; at < values.size(); ++at) values[at].expression = std::move(terms[at].value);
  const NumberType number = type == Type::kDecimal ? common_number_type(values) : NumberType{};
  if (is_textual(type)) unify_texts(typer, values);
  for (Value& value : values) {
    if (!number.is_open() && value.number.scale != number.scale) value = rescaled(typer, std::move(value), number);
    value.number = number;
  }
}

Value choice_of(Typer& typer, Terms conditions, Values results) {
  unify(typer, results);
  const Value& first = results[0];
  Value choice{{}, first.text, first.number};
  choice.expression = typer.choose(std::move(conditions), terms_from(std::move(results)));
  return choice;
}

Value first_not_null(Typer& typer, Values values) {
  unify(typer, values);
  Value choice{{.type = values[0].type()}, values[0].text, values[0].number};
  choice.expression = typer.make(Op::kCoalesce, choice.type(), terms_from(std::move(values)));
  return choice;
}

// As in the key of any other command, a column of integers equals a column of text by its text form.
void make_comparable(const Typer& typer, const ColumnTable& columns, std::span<Value> values, Comparison comparison) {
  read_typed_texts(typer, values);
  give_zones(typer, values);
  const auto is_column = [](const Value& value) { return value.expression.op == Op::kColumn; };
  if (is_ordering(comparison) || values.size() != 2 || !std::ranges::all_of(values, is_column) ||
      std::ranges::none_of(values, is_untyped)) {
    return;
  }
  Value& other = values[is_untyped(values[0]) ? 1 : 0];
  if (other.number.is_integer() && columns[other.expression.column].is_field) {
    other = value_of(typer.to_text(std::move(other).term()));
    return;
  }
  std::array sides{values[0].term(), values[1].term()};
  typer.match_by_instant(sides);
  for (const std::size_t side : {0, 1}) values[side].expression = std::move(sides[side].value);
}

Expression compare(const Typer& typer, const ColumnTable& columns, Value left, Comparison comparison, Value right) {
  std::array sides{std::move(left), std::move(right)};
  make_comparable(typer, columns, sides, comparison);
  // Estimates and statistics look for the constant on the right.
  if (is_constant(sides[0].expression) && !is_constant(sides[1].expression))
    return typer.compare(std::move(sides[1]).term(), mirrored(comparison), std::move(sides[0]).term()).value;
  return typer.compare(std::move(sides[0]).term(), comparison, std::move(sides[1]).term()).value;
}

}  // namespace saltjoin::sql
