#include "sql/types/arithmetic.hpp"

#include <algorithm>

#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/functions.hpp"
#include "logical/rough_value.hpp"
#include "row/value.hpp"
#include "sql/types/casts.hpp"

namespace saltjoin::sql {
namespace {

constexpr std::int64_t kMicrosOfDay = 86'400'000'000;

Expression applied(Typer& typer, std::string_view name, Terms terms) {
  const std::string_view text = terms[0].text;
  return bind_function(typer, *function_named(name), std::move(terms), text);
}

NumberType exact_result(bool is_product, const NumberType& a, const NumberType& b) {
  if (a.is_open() || b.is_open()) return {};
  const std::int32_t scale = is_product ? a.scale + b.scale : std::max(a.scale, b.scale);
  const auto digits = [&](std::int32_t first, std::int32_t second) {
    return is_product ? first + second : std::max(first - a.scale, second - b.scale) + scale + 1;
  };
  const std::int32_t most_digits = std::min(digits(a.most_digits, b.most_digits), kMostDigits + 1);
  if (a.is_integer() && b.is_integer()) {
    const std::uint32_t bits = std::max({a.bits, b.bits, 32U});
    return {NumberType::Kind::kInteger, NumberType::integer(bits).precision, 0, most_digits, bits};
  }
  if (scale >= kMostDigits) return {};
  NumberType result = NumberType::decimal(digits(a.precision, b.precision) + (is_product ? 1 : 0), scale);
  result.most_digits = most_digits;
  return result;
}

// Dates and timestamps come here too, and the table of functions knows what to do with them.
Value sum_or_product(Typer& typer, std::string_view sign, Value left, Value right) {
  for (Value* operand : {&left, &right}) {
    const Type other = (operand == &left ? right : left).type();
    if (operand->type() == Type::kText && other != Type::kDate && !is_timestamp(other))
      *operand = as_number(typer, std::move(*operand));
  }
  const NumberType number = exact_result(sign == "*", left.number, right.number);
  Value result{{}, left.text, number};
  result.expression = applied(typer, sign, terms_of(std::move(left).term(), std::move(right).term()));
  if (result.expression.op == Op::kDaysBetween) result.number = NumberType::integer(32);
  if (number.is_open()) return result;
  result.expression.never_fails = !is_constant(result.expression) && number.most_digits <= kMostDigits;
  return number.is_integer() ? as_int64(typer, std::move(result)) : result;
}

Value quotient(Typer& typer, Value left, Value right) {
  const NumberType a = left.number;
  const NumberType b = right.number;
  if (a.is_open() || b.is_open() || (a.is_integer() && b.is_integer())) {
    Terms floats = terms_of(as_float(typer, std::move(left)).term(), as_float(typer, std::move(right)).term());
    const std::string_view text = floats[0].text;
    const bool has_divisor =
        floats[1].value.constant &&
        order_constants(floats[1].value, constant_of(Type::kFloat64, whole_constant(0).constant)) != 0;
    Value result{typer.make(Op::kFloatDivide, Type::kFloat64, std::move(floats)), text};
    result.expression.never_fails = has_divisor && !is_constant(result.expression);
    return result;
  }
  constexpr std::int32_t kLeastScale = 6;
  const std::int32_t whole = a.precision - a.scale + b.scale;
  std::int32_t scale = std::max(kLeastScale, a.scale + b.precision + 1);
  if (whole + scale > kMostDigits) scale = std::max(kMostDigits - whole, kLeastScale);
  scale = std::min(scale, kMostDigits - 1);
  return decimal_quotient(typer, std::move(left), std::move(right), NumberType::decimal(whole + scale, scale));
}

Term as_exact(const Typer& typer, Value value) {
  return typer.convert(as_number(typer, std::move(value)).term(), Type::kDecimal);
}

Value whole_quotient(const Typer& typer, Value left, Value right) {
  NumberType number = NumberType::integer(64);
  if (!left.number.is_open() && !right.number.is_open())
    number.most_digits = left.number.most_digits - left.number.scale + right.number.scale;
  const std::string_view text = left.text;
  Terms operands = terms_of(as_exact(typer, std::move(left)), as_exact(typer, std::move(right)));
  return {typer.make(Op::kWholeQuotient, Type::kDecimal, std::move(operands)), text, number};
}

// It is smaller than the divisor, and unless that is added to it, no larger than the dividend.
Value remainder(Typer& typer, std::string_view name, Value left, Value right) {
  left = as_number(typer, std::move(left));
  right = as_number(typer, std::move(right));
  const NumberType a = left.number;
  const NumberType b = right.number;
  NumberType number;
  if (a.is_integer() && b.is_integer()) {
    number = NumberType::integer(std::max(a.bits, b.bits));
    number.precision = exact_result(false, a, b).precision;
    number.most_digits = b.most_digits;
  } else if (!a.is_open() && !b.is_open()) {
    const std::int32_t scale = std::max(a.scale, b.scale);
    const std::int32_t whole = b.precision - b.scale;
    number = NumberType::decimal((name == "pmod" ? whole : std::min(a.precision - a.scale, whole)) + scale, scale);
    number.most_digits = b.most_digits - b.scale + scale;
  }
  const std::string_view text = left.text;
  return {applied(typer, name, terms_of(std::move(left).term(), std::move(right).term())), text, number};
}

Term months_later(const Typer& typer, Term date, std::int64_t months) {
  const std::string_view text = date.text;
  return {typer.make(Op::kAddMonths, Type::kDate, terms_of(std::move(date), Term{whole_constant(months)})), text};
}

// A timestamp is a number of nanoseconds.
Term later_by(const Typer& typer, Term timestamp, Term count, std::int64_t nanos_each) {
  const std::string_view text = timestamp.text;
  const Type type = timestamp.value.type;
  Term nanos{typer.make(Op::kMultiply, Type::kDecimal, terms_of(std::move(count), Term{whole_constant(nanos_each)}))};
  Expression sum = typer.make(Op::kAdd, type, terms_of(std::move(timestamp), std::move(nanos)));
  sum.never_fails = !is_constant(sum);
  return {std::move(sum), text};
}

}  // namespace

Value calculate(Typer& typer, std::string_view sign, Value left, Value right) {
  if (sign == "/") return quotient(typer, std::move(left), std::move(right));
  if (sign == "div") return as_int64(typer, whole_quotient(typer, std::move(left), std::move(right)));
  if (sign == "%" || sign == "mod" || sign == "pmod") return remainder(typer, sign, std::move(left), std::move(right));
  return sum_or_product(typer, sign, std::move(left), std::move(right));
}

Value decimal_quotient(const Typer& typer, Value left, Value right, NumberType result) {
  const std::string_view text = left.text;
  Terms operands = terms_of(std::move(left).term(), std::move(right).term(), Term{whole_constant(result.scale)});
  return {typer.make(Op::kQuotient, Type::kDecimal, std::move(operands)), text, result};
}

Value with_sign(Typer& typer, std::string_view name, Value value) {
  value = as_number(typer, std::move(value));
  value.expression = applied(typer, name, terms_of(value.term()));
  return value.number.is_integer() ? as_int64(typer, std::move(value)) : value;
}

// A float that no decimal holds, such as NaN, has nothing to round.
Value rounded(Typer& typer, Value value, Value decimals) {
  value = as_number(typer, std::move(value));
  Term count = typer.as_count(std::move(decimals).term());
  const std::optional<double> wanted = rough_value(count.value.constant, Type::kDecimal);
  NumberType& number = value.number;
  if (!number.is_open() && wanted) {
    if (*wanted >= number.scale) return value;
    const auto scale = static_cast<std::int32_t>(std::max(*wanted, 0.0));
    number = number.is_integer() ? NumberType::integer(64)
                                 : NumberType::decimal(number.precision - number.scale + 1 + scale, scale);
  } else {
    number = {};
  }
  Value result{applied(typer, "round", terms_of(value.term(), std::move(count))), value.text, number};
  if (!is_float(value.type())) return number.is_integer() ? as_int64(typer, std::move(result)) : result;
  if (Expression& node = result.expression; node.op == Op::kRound)
    node.never_fails = node.operands[0].never_fails = true;
  return first_not_null(typer, {as_float(typer, std::move(result)), value_of(typer.copy_of(value.term()))});
}

Value as_time(const Typer& typer, Value value) {
  const Expression& time = value.expression;
  if (time.type == Type::kDate || is_timestamp(time.type)) return value;
  if (!is_textual(time.type))
    typer.refuse(value.text, shown(value.text) + " is no date or timestamp, so no INTERVAL can go with it");
  const bool is_date = is_quoted_text(time) ? time.constant->find(':') == std::string::npos
                                            : time.type == Type::kUntyped && !time.profile.has_times_of_day;
  return value_of(typer.convert(std::move(value).term(), is_date ? Type::kDate : Type::kTimestamp));
}

Value shifted(Typer& typer, Value time, Interval interval) {
  constexpr std::int64_t kNanosPerMicro = 1000;
  Term result = as_time(typer, std::move(time)).term();
  if (interval.months != 0 && result.value.type == Type::kDate) {
    result = months_later(typer, std::move(result), interval.months);
  } else if (interval.months != 0) {
    const Term day = typer.copy_of(typer.convert(typer.copy_of(result), Type::kDate));
    Term days{typer.make(Op::kDaysBetween, Type::kDecimal, terms_of(months_later(typer, day, interval.months), day))};
    result = later_by(typer, std::move(result), std::move(days), kMicrosOfDay * kNanosPerMicro);
  }
  if (interval.has_time && result.value.type == Type::kDate)
    result = typer.convert(std::move(result), Type::kTimestamp);
  if (interval.micros == 0) return value_of(std::move(result));
  if (result.value.type != Type::kDate)
    return value_of(later_by(typer, std::move(result), {whole_constant(interval.micros)}, kNanosPerMicro));
  return {typer.make(Op::kAddDays, Type::kDate, terms_of(result, Term{whole_constant(interval.micros / kMicrosOfDay)})),
          result.text};
}

}  // namespace saltjoin::sql
