// Calls of functions. Most come from the table that all commands share. The few here need SQL's types of
// numbers, or nodes of their own.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "job/message.hpp"
#include "logical/calls.hpp"
#include "logical/constants.hpp"
#include "logical/functions.hpp"
#include "logical/nested_functions.hpp"
#include "logical/predicates.hpp"
#include "row/value.hpp"
#include "sql/bind/expression_binder.hpp"
#include "sql/bind/generators.hpp"
#include "sql/bind/windows.hpp"
#include "sql/types/arithmetic.hpp"
#include "sql/types/casts.hpp"

namespace saltjoin::sql {
namespace {

// Spark keeps a sum of two ints an int, where SQL here widens it. Its precision still tells.
void narrow_as_spark_does(NumberType& number) {
  if (number.is_integer() && number.precision <= NumberType::integer(32).precision) number.bits = 32;
}

}  // namespace

void check_arguments(const Context& context, const Syntax& call, std::size_t least, std::size_t most) {
  const std::size_t given = call.operands.size();
  if (given >= least && given <= most) return;
  context.refuse(call.text, fmt::format("{} takes {}{}, not {}", printable(call.word),
                                        least == most   ? ""
                                        : given < least ? "at least "
                                                        : "at most ",
                                        counted(given < least ? least : most, "argument"), given));
}

void check_no_clauses(const Context& context, const Syntax& call) {
  const CallClauses& clauses = *call.clauses;
  if (clauses.is_distinct || clauses.filter || clauses.ignores_nulls || clauses.window)
    context.refuse(call.text, printable(call.word) + " takes no DISTINCT, FILTER, IGNORE NULLS or OVER");
}

bool has_random(const Syntax& syntax) {
  const bool is_call = syntax.kind == Syntax::Kind::kCall;
  return (is_call && is_random(syntax.word)) || std::ranges::any_of(syntax.operands, has_random);
}

Value ExpressionBinder::bind_call(const Syntax& call) {
  if (call.clauses->window)
    context.refuse(call.text,
                   "a window stands only in a select list, QUALIFY or ORDER BY, and in no other window or aggregate");
  if (is_aggregate(call))
    context.refuse(call.text,
                   "an aggregate stands only in a select list, HAVING, QUALIFY or ORDER BY, and in no other aggregate");
  if (needs_window(call)) context.refuse(call.text, call.word + " needs OVER");
  if (is_generator(call))
    context.refuse(call.text,
                   call.word + " stands only as a whole item of a select list, in FROM or in a LATERAL VIEW");
  const FunctionInfo* function = function_named(call.word);
  const bool tells_of_grouping = call.word == "grouping" || call.word == "grouping_id";
  if (!tells_of_grouping && (function == nullptr || function->example.empty()))
    context.refuse(call.text, fmt::format("the function {} is not supported", printable(call.word)));
  check_no_clauses(context, call);
  if (tells_of_grouping) return bind_grouping(call);
  check_arguments(context, call, function->signature.least, function->signature.most);

  const std::string_view name = function->name();
  if (has_word("if nvl2 nullif nvl coalesce least greatest", name)) return bind_choice(call, name);
  if (name == "rand") return known[&call] = bind_random(call);
  if (name == "sequence") return bind_sequence(call);
  if (name == "ilike") return {bind_like(call)};

  Typer& typer = context.typer;
  Values arguments = bind_operands(call);
  if (name == "abs") return with_sign(typer, name, std::move(arguments[0]));
  if (name == "round")
    return rounded(typer, arguments[0], arguments.size() > 1 ? arguments[1] : integer_value(0, call.text));
  if (has_word("mod pmod div", name)) return calculate(typer, name, std::move(arguments[0]), std::move(arguments[1]));
  if (name == "array" && !arguments.empty()) unify(typer, arguments);
  if (name == "hash") std::ranges::for_each(arguments, narrow_as_spark_does, &Value::number);
  return bind_table_function(call, name == "substr" ? "substring" : name, std::move(arguments));
}

// As in Spark, any value can be taken as a text, and a text as a number.
Value ExpressionBinder::bind_table_function(const Syntax& call, std::string_view name, Values arguments) {
  const FunctionInfo& function = *function_named(name);
  Terms terms;
  for (Value& value : arguments) {
    const Argument wanted = function.signature.argument(terms.size());
    if (wanted == Argument::kText && !is_textual(value.type())) value = value_of(context.typer.to_text(value.term()));
    if (wanted == Argument::kCount && value.type() == Type::kText) value = as_number(context.typer, std::move(value));
    if (wanted == Argument::kCount && is_float(value.type()))
      value = cast(context.typer, std::move(value), integer_type(64));
    terms.push_back(with_stated_type(std::move(value)).term());
  }
  Value result = typed_value({bind_function(context.typer, function, std::move(terms), call.text), call.text});
  if (digits_of_result(function.op) == Digits::kWhole) result.number = NumberType::integer(32);
  return result;
}

// These give one of their arguments, in the type that holds them all.
Value ExpressionBinder::bind_choice(const Syntax& call, std::string_view name) {
  Typer& typer = context.typer;
  const std::vector<Syntax>& operands = call.operands;
  if (name == "if" || name == "nvl2") {
    Term condition = name == "if" ? ungrouped_condition(operands[0])
                                  : call_function(typer, "isnotnull", terms_of(bind_ungrouped(operands[0]).term()));
    return choice_of(typer, terms_of(std::move(condition)), {bind_ungrouped(operands[1]), bind_ungrouped(operands[2])});
  }
  Values arguments = bind_operands(call);
  if (name == "nullif") {
    Terms is_equal = terms_of(Term{bind_comparison("=", operands[0], operands[1])});
    return choice_of(typer, std::move(is_equal), {null_value_of(arguments[0]), arguments[0]});
  }
  if (name == "nvl" || name == "coalesce") return first_not_null(typer, std::move(arguments));
  unify(typer, arguments);
  const NumberType number = arguments[0].number;
  return value_of(call_function(typer, name, terms_from(std::move(arguments))), number);
}

Value ExpressionBinder::bind_sequence(const Syntax& call) {
  const Syntax& step = call.operands.back();
  if (call.operands.size() == 2 || step.kind != Syntax::Kind::kInterval)
    return bind_table_function(call, "sequence", bind_operands(call));
  if (step.interval.months == 0 && step.interval.micros == 0) context.refuse(step.text, "a step cannot be zero");
  Terms ends = terms_of(bind_ungrouped(call.operands[0]).term(), bind_ungrouped(call.operands[1]).term());
  return value_of(sequence_by_interval(context.typer, std::move(ends), {step.interval.months, step.interval.micros}));
}

Value ExpressionBinder::bind_random(const Syntax& call) {
  if (rows_.empty()) context.refuse(call.text, call.word + " cannot stand here");
  std::optional<std::int64_t> seed;
  if (!call.operands.empty())
    seed = context.whole_number(bind_ungrouped(call.operands[0]), std::numeric_limits<std::int64_t>::min());
  const logical::Random random = logical::new_random(context.plan.columns, brief(call.text), seed,
                                                     context.statement.query->text, context.random_calls++);
  *rows_[0] = above(std::move(*rows_[0]), random);
  return context.value_of(random.result, call.text);
}

// Each argument gives a bit, which is 1 in the rows of the sets that lack it.
Value ExpressionBinder::bind_grouping(const Syntax& call) {
  constexpr std::size_t kMostBits = 62;
  check_arguments(context, call, 1, call.word == "grouping" ? 1 : kMostBits);
  if (groupings.empty()) context.refuse(call.text, call.word + " stands only after a GROUP BY");
  const Grouping& grouping = groupings[0];
  std::vector<std::int64_t> bits(grouping.sets.size());
  for (const Syntax& argument : call.operands) {
    const Grouping::Group* group = grouping.find(bind_ungrouped(argument).expression);
    if (group == nullptr) context.refuse(argument.text, shown(argument.text) + " is not in the GROUP BY");
    const auto number = static_cast<std::size_t>(group - grouping.groups.data());
    for (std::size_t set = 0; set < bits.size(); ++set)
      bits[set] = 2 * bits[set] + (std::ranges::count(grouping.sets[set], number) == 0 ? 1 : 0);
  }
  if (!grouping.set_number) return integer_value(bits[0], call.text);
  const Expression set_number = context.plan.columns.value_of(*grouping.set_number);
  Terms conditions;
  Values results;
  for (std::size_t set = 0; set < bits.size(); ++set) {
    if (bits[set] == 0) continue;
    conditions.push_back({compared(set_number, Comparison::kEqual, whole_constant(static_cast<std::int64_t>(set)))});
    results.push_back(integer_value(bits[set], call.text));
  }
  results.push_back(integer_value(0, call.text));
  return conditions.empty() ? results[0] : choice_of(context.typer, std::move(conditions), std::move(results));
}

}  // namespace saltjoin::sql
