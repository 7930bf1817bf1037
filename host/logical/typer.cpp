#include "logical/typer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "engine/plans.hpp"
#include "host_rules/time_zone.hpp"
#include "job/message.hpp"
#include "logical/constants.hpp"
#include "row/value.hpp"
#include "text/text_value.hpp"

namespace saltjoin {
namespace {

// `between`, `nullif` and the names of results repeat a subtree, so nesting them could make the tree grow
// exponentially.
constexpr std::size_t kMostCopiedNodes = 100'000;

std::string_view noun_for(Type type) {
  switch (type) {
    case Type::kDecimal: return "a number";
    case Type::kDate: return "a date";
    case Type::kBool: return "a condition";
    case Type::kFloat32:
    case Type::kFloat64: return "a float";
    case Type::kTimestamp: return "a timestamp without a zone";
    case Type::kZonedTimestamp: return "a timestamp with a zone";
    default: return "a text";
  }
}

std::string_view way_from(Type have, Type wanted) {
  if (wanted == Type::kText) return "; text(x) makes it one";
  if (wanted == Type::kBool) return "; compare it with something";
  if (is_timestamp(have)) return "; date(x) gives its day";
  if (is_float(have) && wanted == Type::kDecimal) return "; number(x) makes it an exact one";
  if (have != Type::kText || is_timestamp(wanted)) return "";
  return wanted == Type::kDate ? "; date(x) reads it as one" : "; number(x) reads it as one";
}

// Whether a value may stand where the other type is needed.
bool widens(Type from, Type to) {
  if (is_timestamp(to)) return from == Type::kDate;
  return (is_float(to) && from == Type::kDecimal) || (to == Type::kFloat64 && from == Type::kFloat32);
}

bool has_float(std::span<const Term> terms) {
  return std::ranges::any_of(
      terms, [](const Term& term) { return is_float(term.value.type) || term.value.profile.has_long_numbers; });
}

bool has_offset(const Expression& text) { return read_text_value(cell_of(*text.constant), {}).time.has_zone; }

// A sum, a choice or a multiple of durations is one too, in their unit. A product or a quotient of two is none.
std::optional<std::int32_t> duration_scale_of(const Expression& node) {
  const auto is_duration = [](const Expression& operand) { return operand.duration_scale.has_value(); };
  const auto first = std::ranges::find_if(node.operands, is_duration);
  if (first == node.operands.end() || (node.type != Type::kDecimal && !is_float(node.type))) return std::nullopt;
  const bool multiplies = node.op == Op::kMultiply || node.op == Op::kFloatMultiply;
  const bool divides = node.op == Op::kDivide || node.op == Op::kFloatDivide;
  if ((divides || (multiplies && is_duration(node.operands[0]))) && is_duration(node.operands[1])) return std::nullopt;
  return first->duration_scale;
}

std::string_view example_of(Type type) {
  if (is_timestamp(type)) {
    return type == Type::kTimestamp ? "a timestamp without a zone, such as '2024-03-01 08:00:00'"
                                    : "a timestamp such as '2024-03-01 08:00:00Z'";
  }
  return type == Type::kBool   ? "true or false"
         : type == Type::kDate ? "a date such as '2024-02-29'"
                               : "a number of up to 38 digits";
}

std::size_t size_of(const Expression& expression) {
  std::size_t size = 1;
  for (const Expression& operand : expression.operands) size += size_of(operand);
  return size;
}

}  // namespace

Term Typer::as_condition(Term term) const {
  if (is_textual(term.value.type) && !is_always_null(term.value)) {
    refuse(term.text, fmt::format("{} is no condition; compare it with something, as in x = true", shown(term.text)));
  }
  term = as(std::move(term), Type::kBool);
  term.value.text = term.text;
  return term;
}

Term Typer::as(Term term, Type type) const {
  Expression& value = term.value;
  if (value.is_always_null && !(is_textual(type) && is_textual(value.type))) value = constant_of(type, {});
  if (is_null_constant(value)) value.type = type;
  if (value.type == type || (is_textual(type) && is_textual(value.type))) return term;
  if (value.type == Type::kUntyped || (value.type == Type::kText && is_constant(value)) || widens(value.type, type))
    return convert(std::move(term), type);
  refuse(term.text, fmt::format("{} is {}, where {} is needed{}", shown(term.text), noun_for(value.type),
                                noun_for(type), way_from(value.type, type)));
}

Term Typer::as_number(Term term) const {
  const Type type = has_float({&term, 1}) ? Type::kFloat64 : Type::kDecimal;
  return as(std::move(term), type);
}

Term Typer::as_addend(Term term) const {
  const bool is_read =
      term.value.type == Type::kUntyped ? !term.value.profile.has_long_numbers : is_float(term.value.type);
  return is_read ? std::move(term) : as_number(std::move(term));
}

Type Typer::unify(std::span<Term> terms) const {
  to_finest_unit(terms);
  to_zone(terms);
  Type type = Type::kUntyped;
  for (const Term& term : terms) {
    const Type own = term.value.type;
    if (own != Type::kUntyped && !is_always_null(term.value) && (is_textual(type) || widens(type, own))) type = own;
  }
  // A constant is rounded as the column beside it was, so that `x = 0.1` finds it. Other numbers keep their digits.
  const auto is_exact_column = [](const Term& term) {
    return term.value.type == Type::kDecimal && !is_constant(term.value);
  };
  if (type == Type::kFloat32 && std::ranges::any_of(terms, is_exact_column)) type = Type::kFloat64;
  if (type == Type::kDecimal && has_float(terms)) type = Type::kFloat64;
  for (Term& term : terms) term = as(std::move(term), type);
  return type;
}

// A duration is a count of its unit, so those of a coarser unit are multiplied.
void Typer::to_finest_unit(std::span<Term> terms) const {
  std::int32_t finest = 0;
  for (const Term& term : terms) finest = std::max(finest, term.value.duration_scale.value_or(0));
  for (Term& term : terms) {
    const std::int32_t decimals = finest - term.value.duration_scale.value_or(finest);
    if (decimals == 0) continue;
    const auto factor = static_cast<std::int64_t>(power_of_ten(static_cast<std::uint32_t>(decimals)));
    term.value = calculate(Op::kMultiply, Op::kFloatMultiply,
                           terms_of(Term{std::move(term.value), term.text}, Term{whole_constant(factor)}));
    term.value.duration_scale = finest;
  }
}

// Beside a timestamp with a zone, a date and a time in quotes without an offset are what that zone's clocks show.
void Typer::to_zone(std::span<Term> terms) const {
  const auto zoned = std::ranges::find_if(terms, [](const Term& term) { return !term.value.zone.empty(); });
  if (zoned == terms.end()) return;
  const std::string zone = zoned->value.zone;
  for (Term& term : terms) {
    if (term.value.type == Type::kDate || (is_quoted_text(term.value) && !has_offset(term.value)))
      term = shifted(Op::kFromWallClock, convert(std::move(term), Type::kTimestamp), zone);
  }
}

Term Typer::shifted(Op op, Term time, const std::string& zone) const {
  TimeZone::named(zone, std::string(time.text));  // An unknown zone is refused before any row is read.
  const std::string_view text = time.text;
  const Type type = op == Op::kToWallClock ? Type::kTimestamp : Type::kZonedTimestamp;
  return {make(op, type, terms_of(std::move(time), Term{constant_of(Type::kText, zone)})), text};
}

Term Typer::applied(Op op, Type type, Term term) const {
  const std::string_view text = term.text;
  return {make(op, type, terms_of(std::move(term))), text};
}

Term Typer::to_exact(Term term, const ColumnType& beside, Use use) const {
  const auto flag = [](bool is_set) { return Term{constant_of(Type::kBool, is_set ? "true" : "false")}; };
  const std::string_view text = term.text;
  Terms operands = terms_of(std::move(term), flag(beside.kind == ColumnType::Kind::kInteger), flag(use == Use::kKey));
  return {make(Op::kFloatToExact, Type::kDecimal, std::move(operands)), text};
}

Term Typer::to_text(Term term) const {
  const bool is_plain = term.value.type == Type::kText && !is_nested(term.value);
  return is_plain ? std::move(term) : applied(Op::kToText, Type::kText, std::move(term));
}

Term Typer::convert(Term term, Type type) const {
  if (is_float(term.value.type) && type == Type::kDecimal) term = to_text(std::move(term));
  const Type from = term.value.type;
  if (!is_textual(from) && !widens(from, type) && !(is_timestamp(from) && type == Type::kDate))
    return as(std::move(term), type);
  if (const std::string zone = term.value.zone; !zone.empty()) term = shifted(Op::kToWallClock, std::move(term), zone);
  const std::string_view text = term.text;
  if (is_quoted_text(term.value)) {
    DateOrder& order = term.value.profile.dates;
    if (order == DateOrder::kUnknown) order = evident_date_order(cell_of(*term.value.constant));
    if (type == Type::kTimestamp && has_offset(term.value))
      refuse(text, fmt::format("{} is not {}", printable(text), example_of(type)));
  }
  Expression value =
      make(conversion_to(type), type == Type::kFloat32 ? Type::kFloat64 : type, terms_of(std::move(term)));
  const FaultKind fault =
      !is_constant(value) && is_constant(value.operands[0]) ? fold(value, point_).fault : FaultKind::kNone;
  if (fault == FaultKind::kUnknownDateOrder)
    refuse(text, fmt::format("{} may have its day or its month first; write it as in '2024-03-05'", printable(text)));
  if (fault != FaultKind::kNone) refuse(text, fmt::format("{} is not {}", printable(text), example_of(type)));
  if (type == Type::kFloat32) value = make(Op::kToFloat32, type, terms_of(Term{std::move(value)}));
  return {std::move(value), text};
}

Expression Typer::calculate(Op op, Op on_floats, Terms terms) const {
  if (op != Op::kMultiply) to_finest_unit(terms);
  const Type type = has_float(terms) ? Type::kFloat64 : Type::kDecimal;
  for (Term& term : terms) term = as(std::move(term), type);
  return make(type == Type::kDecimal ? op : on_floats, type, std::move(terms));
}

Term Typer::as_count(Term term) const {
  term = as(std::move(term), Type::kDecimal);
  const Expression rounding{.op = Op::kRound, .type = Type::kDecimal, .operands = {whole_constant(0), term.value}};
  if (is_constant(term.value) && fold(rounding, point_).fault == FaultKind::kNotWhole) {
    refuse(term.text, fmt::format("{} is not a whole number", shown(term.text)));
  }
  return term;
}

Term Typer::copy_of(const Term& term) {
  copied_nodes_ += size_of(term.value);
  if (copied_nodes_ > kMostCopiedNodes) refuse(term.text, "the expression is too large");
  return term;
}

Expression Typer::make(Op op, Type type, Terms terms, Comparison comparison) const {
  Expression node{.op = op, .type = type, .comparison = comparison};
  for (Term& term : terms) node.operands.push_back(std::move(term.value));
  if ((op == Op::kCase || op == Op::kCoalesce) && is_textual(type)) {
    node.profile = profile_of_choice(node);
    if (node.profile.has_null_words()) node.type = Type::kUntyped;
  }
  if (node.type == Type::kText) node.profile = {};
  for (const Expression* operand : value_operands(node)) {
    if (node.type == Type::kUntyped && node.thousands == 0) node.thousands = operand->thousands;
    if (node.type == Type::kText && node.profile.dates == DateOrder::kUnknown)
      node.profile.dates = operand->profile.dates;
    if (node.type == Type::kZonedTimestamp && node.zone.empty()) node.zone = operand->zone;
  }
  node.duration_scale = duration_scale_of(node);
  if (op == Op::kCase || op == Op::kCoalesce) adopt_nested_type(node);
  const bool is_strict = op != Op::kAnd && op != Op::kOr && op != Op::kCase && op != Op::kCoalesce && op != Op::kIn;
  if (!is_strict || !std::ranges::all_of(node.operands, is_constant)) return node;
  return fold(node, point_).constant.value_or(node);
}

Term Typer::compare(Term left, Comparison comparison, Term right) const {
  const std::string_view text = right.text;
  Terms sides = terms_of(std::move(left), std::move(right));
  unify_compared(sides, comparison);
  return {make(Op::kCompare, Type::kBool, std::move(sides), comparison), text};
}

Expression Typer::choose(Terms conditions, Terms results) const {
  const Type type = unify(results);
  Terms terms;
  for (std::size_t at = 0; at < results.size(); ++at) {
    if (at < conditions.size()) terms.push_back(std::move(conditions[at]));
    terms.push_back(std::move(results[at]));
  }
  return make(Op::kCase, type, std::move(terms));
}

}  // namespace saltjoin
