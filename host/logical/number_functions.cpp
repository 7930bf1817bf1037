#include "logical/number_functions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "logical/calls.hpp"
#include "logical/text_functions.hpp"
#include "row/number/hashing.hpp"

namespace saltjoin {
namespace {

Term rest_of_division(const Typer& typer, Terms terms, bool adds_divisor) {
  for (Term& term : terms) term = typer.as_number(std::move(term));
  const bool are_exact = terms[0].value.type == Type::kDecimal && terms[1].value.type == Type::kDecimal;
  const Type type = are_exact ? Type::kDecimal : Type::kFloat64;
  return operation(typer, are_exact ? Op::kRemainder : Op::kFloatRemainder, type, typer.as(std::move(terms[0]), type),
                   typer.as(std::move(terms[1]), type), truth_term(adds_divisor));
}

Term fitted_to_int64(const Typer& typer, Term whole) {
  return with_type(
      operation(typer, Op::kFitInteger, Type::kDecimal, std::move(whole), whole_term(64), truth_term(false)),
      integer_type(64));
}

Term times_ten_to(const Typer& typer, Term number, std::int64_t exponent) {
  if (exponent == 0) return number;
  const auto digits = static_cast<std::uint32_t>(std::abs(exponent));
  const Decimal factor = exponent < 0 ? Decimal{1, digits} : Decimal{static_cast<Int128>(power_of_ten(digits)), 0};
  return operation(typer, Op::kMultiply, Type::kDecimal, std::move(number), decimal_term(factor));
}

// Rounding up is rounding the negated number down.
Term rounded_toward(const Typer& typer, Terms terms, bool goes_up) {
  const std::optional<std::int64_t> asked = terms.size() == 1 ? 0 : constant_count(terms[1]);
  if (!asked || std::abs(*asked) > kMostDecimals)
    typer.refuse(terms[1].text, fmt::format("the decimals must be a constant from -{0} to {0}", kMostDecimals));
  const std::int64_t decimals = *asked;
  Term number = terms[0].value.type == Type::kText ? typer.convert(std::move(terms[0]), Type::kDecimal)
                                                   : typer.as_number(std::move(terms[0]));
  if (terms.size() > 1) number = typer.convert(std::move(number), Type::kDecimal);
  const ColumnType from = known_type(number.value) != nullptr ? *known_type(number.value) : ColumnType{};
  const bool is_decimal = from.kind == ColumnType::Kind::kDecimal && from.precision != 0 && from.scale >= 0;
  const bool has_digits = is_decimal || from.kind == ColumnType::Kind::kInteger;
  if (has_digits && from.scale <= decimals) {
    if (is_decimal || terms.size() == 1) return number;
    // With decimals asked for, Spark makes a decimal of an integer.
    const auto digits = static_cast<std::uint32_t>(whole_digits(from)) + 1;
    return with_type(operation(typer, Op::kFloor, Type::kDecimal, std::move(number)), decimal_type(digits, 0));
  }

  const auto mirrored_if_up = [&](Term value) {
    const Type type = value.value.type;
    if (!goes_up) return value;
    return operation(typer, type == Type::kDecimal ? Op::kNegate : Op::kFloatNegate, type, std::move(value));
  };
  number =
      operation(typer, Op::kFloor, Type::kDecimal, times_ten_to(typer, mirrored_if_up(std::move(number)), decimals));
  number.value.never_fails = has_digits && !is_constant(number.value);
  number = times_ten_to(typer, mirrored_if_up(std::move(number)), -decimals);
  if (!has_digits) return terms.size() == 1 ? fitted_to_int64(typer, std::move(number)) : number;
  const std::int64_t scale = std::max<std::int64_t>(decimals, 0);
  const std::int64_t precision = std::max(whole_digits(from), -decimals) + 1 + scale;
  return with_type(std::move(number),
                   decimal_type(static_cast<std::uint32_t>(std::min<std::int64_t>(precision, kMostPrintedDigits)),
                                static_cast<std::int32_t>(scale)));
}

HashAs hashed_as(const ColumnType* type) {
  constexpr std::uint32_t kMostLongDigits = 18;
  if (type == nullptr) return HashAs::kInt;
  if (type->kind == ColumnType::Kind::kDecimal)
    return type->precision > kMostLongDigits ? HashAs::kBytes : HashAs::kLong;
  return type->bits > 32 ? HashAs::kLong : HashAs::kInt;
}

Term any_constant_of(Type type) {
  if (is_held_as_decimal(type)) return decimal_term({0, 0}, type);
  return {constant_of(type, type == Type::kBool ? "false" : "1970-01-01")};
}

// Of equal values the first stays. A comparison with a null is not true, and so gives the first too.
Term extreme_of(Typer& typer, std::span<Term> terms, Comparison beats) {
  if (terms.size() == 1) return std::move(terms[0]);
  const std::size_t half = terms.size() / 2;
  Term first = extreme_of(typer, terms.first(half), beats);
  Term second = extreme_of(typer, terms.subspan(half), beats);
  // A column of words goes by its bytes, as in an order, even where a value looks like a number.
  const bool are_words = std::ranges::count(std::array{first.value.profile.ordered_as, second.value.profile.ordered_as},
                                            ColumnKind::kText) != 0;
  const auto compared = [&](const Term& term) {
    return are_words && term.value.type == Type::kUntyped ? typer.to_text(typer.copy_of(term)) : typer.copy_of(term);
  };
  Term second_wins = typer.compare(compared(second), beats, compared(first));
  Term winner = chosen(typer, std::move(second_wins), typer.copy_of(second), std::move(first));
  return or_else(typer, std::move(winner), std::move(second));
}

}  // namespace

Expression bind_mod(Typer& typer, Terms terms, std::string_view /*text*/) {
  return rest_of_division(typer, std::move(terms), false).value;
}

Expression bind_pmod(Typer& typer, Terms terms, std::string_view /*text*/) {
  return rest_of_division(typer, std::move(terms), true).value;
}

Expression bind_div(Typer& typer, Terms terms, std::string_view /*text*/) {
  return fitted_to_int64(typer, {typer.make(Op::kWholeQuotient, Type::kDecimal, std::move(terms))}).value;
}

Expression bind_floor(Typer& typer, Terms terms, std::string_view /*text*/) {
  return rounded_toward(typer, std::move(terms), false).value;
}

Expression bind_ceil(Typer& typer, Terms terms, std::string_view /*text*/) {
  return rounded_toward(typer, std::move(terms), true).value;
}

// Each value's hash is the seed of the next. Operations give null for a null, so a constant stands in for that.
Expression bind_hash(Typer& typer, Terms terms, std::string_view /*text*/) {
  constexpr std::int64_t kSparksSeed = 42;
  Term hash = whole_term(kSparksSeed);
  for (Term& term : terms) {
    if (is_nested(term.value)) typer.refuse(term.text, "a hash of a list, a map or a struct is not supported");
    const Type type = term.value.type;
    const HashAs form = hashed_as(known_type(term.value));
    if (is_textual(type)) term = as_bytes(typer, std::move(term));
    Term how = chosen(typer, operation(typer, Op::kIsNull, Type::kBool, typer.copy_of(term)),
                      whole_term(HashAs::kNothing), whole_term(form));
    hash = operation(typer, Op::kHash, Type::kDecimal, or_else(typer, std::move(term), any_constant_of(type)),
                     std::move(hash), std::move(how));
  }
  return as_int32(std::move(hash));
}

Expression bind_least(Typer& typer, Terms terms, std::string_view /*text*/) {
  typer.unify(terms);
  return extreme_of(typer, terms, Comparison::kLess).value;
}

Expression bind_greatest(Typer& typer, Terms terms, std::string_view /*text*/) {
  typer.unify(terms);
  return extreme_of(typer, terms, Comparison::kGreater).value;
}

Expression bind_if(Typer& typer, Terms terms, std::string_view /*text*/) {
  return chosen(typer, std::move(terms[0]), std::move(terms[1]), std::move(terms[2])).value;
}

Expression bind_nvl2(Typer& typer, Terms terms, std::string_view text) {
  terms[0].value = bind_is_not_null(typer, terms_of(std::move(terms[0])), text);
  return bind_if(typer, std::move(terms), text);
}

Expression bind_is_not_null(Typer& typer, Terms terms, std::string_view /*text*/) {
  return operation(typer, Op::kNot, Type::kBool, operation(typer, Op::kIsNull, Type::kBool, std::move(terms[0]))).value;
}

}  // namespace saltjoin
