#include "flags/expression_binder.hpp"

#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/functions.hpp"
#include "row/number/decimal.hpp"

namespace saltjoin {

Comparison comparison_of(std::string_view sign) {
  if (sign == "=" || sign == "==") return Comparison::kEqual;
  if (sign == "<>" || sign == "!=") return Comparison::kNotEqual;
  if (sign[0] == '<') return sign == "<" ? Comparison::kLess : Comparison::kLessOrEqual;
  return sign == ">" ? Comparison::kGreater : Comparison::kGreaterOrEqual;
}

Term ExpressionBinder::bind(const Syntax& syntax) {
  std::optional<Expression> resolved = resolve_(syntax);
  if (resolved && !resolved->operands.empty()) return typer_.copy_of({std::move(*resolved), syntax.text});
  return {resolved ? std::move(*resolved) : bind_node(syntax), syntax.text};
}

Expression ExpressionBinder::bind_node(const Syntax& syntax) {
  const std::string& word = syntax.word;
  if (syntax.kind == Syntax::Kind::kNumber) return bind_digits(syntax);
  if (syntax.kind == Syntax::Kind::kText) return constant_of(Type::kText, word);
  if (syntax.kind == Syntax::Kind::kWord)
    return word == "null" ? constant_of(Type::kText, {}) : constant_of(Type::kBool, word);
  if (word == "and") return bind_logic(syntax, Op::kAnd);
  if (word == "or") return bind_logic(syntax, Op::kOr);
  if (word == "not") return bind_logic(syntax, Op::kNot);
  if (word.starts_with("case")) return bind_case(syntax);
  if (is_random(word)) typer_.refuse(syntax.text, "a number is drawn for each joined row, and not for a group");
  Terms terms;
  for (const Syntax& operand : syntax.operands) terms.push_back(bind(operand));
  if (comparison_sign(word)) return typer_.compare(std::move(terms[0]), comparison_of(word), std::move(terms[1])).value;
  return bind_function(typer_, *function_named(word), std::move(terms), syntax.text);
}

// A number in an expression has a point, whatever --decimal says. One whose exponent takes it beyond the digits of an
// exact number is a float.
Expression ExpressionBinder::bind_digits(const Syntax& syntax) const {
  Expression reading{.op = Op::kToNumber, .type = Type::kDecimal, .operands = {constant_of(Type::kText, syntax.word)}};
  Folded folded = fold(reading, '.');
  if (!folded.constant && syntax.word.find_first_of("eE") != std::string::npos) {
    reading.op = Op::kToFloat;
    reading.type = Type::kFloat64;
    folded = fold(reading, '.');
  }
  if (!folded.constant)
    typer_.refuse(syntax.focus, fmt::format("{} has over {} digits", shown(syntax.word), kMostPrintedDigits));
  return *folded.constant;
}

Expression ExpressionBinder::bind_logic(const Syntax& syntax, Op op) {
  Terms terms;
  for (const Syntax& operand : syntax.operands) terms.push_back(bind_condition(operand));
  return typer_.make(op, Type::kBool, std::move(terms));
}

Expression ExpressionBinder::bind_case(const Syntax& syntax) {
  const std::optional<Term> tested = syntax.word == "case" ? std::nullopt : std::optional(bind(syntax.operands[0]));
  Terms conditions;
  Terms results;
  for (std::size_t at = tested ? 1 : 0; at + 1 < syntax.operands.size(); at += 2) {
    const Syntax& when = syntax.operands[at];
    conditions.push_back(tested ? typer_.compare(typer_.copy_of(*tested), Comparison::kEqual, bind(when))
                                : bind_condition(when));
    results.push_back(bind(syntax.operands[at + 1]));
  }
  results.push_back(bind(syntax.operands.back()));
  return typer_.choose(std::move(conditions), std::move(results));
}

}  // namespace saltjoin
