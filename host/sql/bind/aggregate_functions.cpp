#include "sql/bind/aggregate_functions.hpp"

#include <algorithm>

#include "job/message.hpp"
#include "logical/calls.hpp"
#include "logical/constants.hpp"
#include "logical/functions.hpp"
#include "logical/nested_functions.hpp"
#include "logical/predicates.hpp"
#include "logical/properties.hpp"
#include "row/value.hpp"
#include "sql/types/arithmetic.hpp"
#include "sql/types/casts.hpp"

namespace saltjoin::sql {
namespace {

constexpr std::int32_t kRowCountDigits = 15;

class CallBinder {
 public:
  CallBinder(ExpressionBinder& binder, const Syntax& call, Totals& totals)
      : binder_(binder), context_(binder.context), typer_(context_.typer), call_(call), totals_(totals) {}

  Value bind() {
    const FunctionInfo& function = *function_named(call_.word);
    const std::string_view name = function.name();
    if (call_.clauses->ignores_nulls && name != "first" && name != "last")
      context_.refuse(call_.text, call_.word + " takes no IGNORE NULLS");
    if (call_.clauses->filter) filter_ = binder_.bind_condition(*call_.clauses->filter);
    check_arguments(context_, call_, function.signature.least, function.signature.most);
    if (name == "count") return count_call();
    if (name == "count_if") return count_true_rows();
    is_distinct_ |= name == "approx_count_distinct";
    if (is_ordered_aggregate(name) || (name == "approx_count_distinct" && totals_.is_window())) return in_order(name);
    Value argument = filtered(binder_.bind(call_.operands[0]));
    if (name == "approx_count_distinct") return count(std::move(argument));
    if (name == "min" || name == "max") {
      if (is_nested(argument.expression))
        context_.refuse(call_.text,
                        call_.word + " of lists, maps or structs is not supported; min_by(x, x) gives the least");
      if (may_be_json(argument.expression) && argument.expression.profile.kind == ColumnKind::kEmpty)
        return extreme_in_json(name == "min" ? Function::kMin : Function::kMax, argument);
      const NumberType number = argument.number;
      return total(name == "min" ? Function::kMin : Function::kMax, std::move(argument), number);
    }
    if (argument.type() == Type::kBool) argument = cast(typer_, std::move(argument), integer_type(8));
    argument = argument.type() == Type::kUntyped ? value_of(typer_.as_addend(std::move(argument).term()))
                                                 : as_number(typer_, std::move(argument));
    if (name == "avg") return mean(argument);
    if (name != "sum") return spread(as_number(typer_, std::move(argument)));
    Value result = sum(argument);
    if (!result.number.is_integer()) return result;
    result = as_int64(typer_, std::move(result));
    if (result.expression.op == Op::kColumn) context_.state_type(result);
    return result;
  }

 private:
  [[nodiscard]] Value filtered(Value value) const {
    if (!filter_) return value;
    value.expression = only_if(*filter_, std::move(value.expression));
    value.expression.text = brief(call_.text);
    return value;
  }

  Value total(Function function, std::optional<Value> argument, NumberType number) {
    const bool is_distinct = is_distinct_ && !is_extreme(function);
    return context_.value_of(totals_.total(function, std::move(argument), is_distinct, call_.text), call_.text, number);
  }

  Value count(std::optional<Value> argument) {
    NumberType number = NumberType::integer(64);
    number.most_digits = kRowCountDigits;
    const Function function = argument ? Function::kCount : Function::kCountRows;
    return total(function, std::move(argument), number);
  }

  // Nothing shows whether such values are numbers. Those that are come first, by value, and then all others by bytes.
  Value extreme_in_json(Function function, const Value& value) {
    Term number = operation(typer_, Op::kToOrderedNumber, Type::kDecimal, value.term());
    number.value.never_fails = true;
    const Expression is_text = null_test(std::move(number.value));
    Value texts{only_if(is_text, value.expression), value.text};
    texts.expression.profile = {};
    Values extremes{total(function, Value{only_if(negation(is_text), value.expression), value.text}, {}),
                    total(function, std::move(texts), {})};
    if (function == Function::kMax) std::swap(extremes[0], extremes[1]);
    Value result{coalesced(std::move(extremes[0].expression), std::move(extremes[1].expression)), call_.text};
    result.expression.profile = value.expression.profile;
    return result;
  }

  Value in_order(std::string_view name) {
    AggregateCall call{name, {}, call_.text, filter_, call_.clauses->is_distinct, call_.clauses->ignores_nulls};
    for (const Syntax& operand : call_.operands)
      call.arguments.push_back(with_stated_type(binder_.bind(operand)).term());
    Value result = typed_value(bind_ordered_aggregate(typer_, context_.plan.columns, std::move(call), totals_));
    result.text = call_.text;
    return result;
  }

  Value count_true_rows() {
    Expression condition = binder_.bind_condition(call_.operands[0]);
    filter_ = filter_ ? connected(Op::kAnd, {std::move(*filter_), std::move(condition)}) : std::move(condition);
    return count(filtered(integer_value(1, call_.text)));
  }

  Value count_call() {
    const Syntax& first = call_.operands[0];
    if (first.kind == Syntax::Kind::kStar && first.parts.empty() && call_.operands.size() == 1 &&
        !call_.clauses->is_distinct)
      return count(filter_ ? std::optional(filtered(integer_value(1, call_.text))) : std::nullopt);
    Value value = binder_.bind(first);
    if (call_.operands.size() > 1) value = tuple_of_arguments();
    const bool counts_rows = value.expression.constant && !filter_ && !call_.clauses->is_distinct;
    return count(counts_rows ? std::nullopt : std::optional(filtered(std::move(value))));
  }

  // One text that is null if any argument is, and is equal only where all are: each has its length before it.
  Value tuple_of_arguments() {
    Term tuple{constant_of(Type::kText, "")};
    for (const Syntax& argument : call_.operands) {
      const Term text = typer_.to_text(binder_.bind(argument).term());
      const Term length{typer_.make(Op::kLength, Type::kDecimal, terms_of(text))};
      for (const Term& part : {typer_.to_text(length), Term{constant_of(Type::kText, ":")}, text})
        tuple = {typer_.make(Op::kConcat, Type::kText, terms_of(std::move(tuple), part)), call_.text};
    }
    return value_of(std::move(tuple));
  }

  Value sum(const Value& addend) {
    constexpr std::int32_t kSparksMoreDigits = 10;
    const NumberType& own = addend.number;
    NumberType number = own.is_integer() ? NumberType::integer(64)
                        : own.is_open()  ? own
                                         : NumberType::decimal(own.precision + kSparksMoreDigits, own.scale);
    if (!own.is_open()) number.most_digits = std::min(own.most_digits + kRowCountDigits, kMostDigits);
    return total(Function::kSum, addend, number);
  }

  // Where the count is 0 the sum is null, so nothing is divided by zero.
  Value mean(const Value& addend) {
    constexpr std::int32_t kMoreDecimals = 4;
    const NumberType& own = addend.number;
    const Value whole = sum(addend);
    Value result = own.kind != NumberType::Kind::kDecimal
                       ? calculate(typer_, "/", as_float(typer_, whole), count(addend))
                       : decimal_quotient(typer_, whole, count(addend),
                                          NumberType::decimal(own.precision + kMoreDecimals,
                                                              std::min(own.scale + kMoreDecimals, kMostDigits - 1)));
    result.expression.never_fails =
        own.kind != NumberType::Kind::kDecimal || own.precision + kMoreDecimals <= kMostDigits;
    return result;
  }

  // The variance is (n * sum(x * x) - sum(x) ^ 2) / (n * (n - 1)). That is exact for numbers with few digits. Any other
  // becomes a float, and loses one of the values first, or the difference would cancel all that counts.
  Value spread(Value x) {
    constexpr std::int32_t kMostExactDigits = 12;
    if (call_.clauses->is_distinct) context_.refuse(call_.text, call_.word + " with DISTINCT is not supported");
    const auto apply = [this](std::string_view sign, Value left, Value right) {
      return calculate(typer_, sign, std::move(left), std::move(right));
    };
    const bool has_few_digits = x.number.is_open()
                                    ? x.expression.op == Op::kToNumber && is_short(x.expression.operands[0])
                                    : x.number.most_digits <= kMostExactDigits;
    x.number = {};
    if (!has_few_digits) x = as_float(typer_, apply("-", x, context_.value_of(totals_.any_value(x), call_.text)));
    const Value n = value_of(count(x).term());
    const Value total = sum(x);
    const Value squares = sum(apply("*", x, x));
    const Value divisor = apply("*", n, call_.word.ends_with("_pop") ? n : apply("-", n, integer_value(1, call_.text)));
    const Value deviation = as_float(typer_, apply("-", apply("*", n, squares), apply("*", total, total)));
    const Value zero = as_float(typer_, integer_value(0, call_.text));
    Terms is_negative = terms_of(typer_.compare(deviation.term(), Comparison::kLess, zero.term()));
    Value variance = apply("/", choice_of(typer_, std::move(is_negative), {zero, deviation}), divisor);
    variance.expression.never_fails = true;  // One value has no variance of a sample.
    if (call_.word.starts_with("var")) return variance;
    return {typer_.make(Op::kSquareRoot, Type::kFloat64, terms_of(std::move(variance).term())), call_.text};
  }

  // Whether the start of its input shows it to be money, or the like.
  static bool is_short(const Expression& text) {
    const FittingTypes fitting = text.profile.fitting;
    return fitting.best_bit() == FittingTypes::kDecimal && fitting.scale <= 4;
  }

  ExpressionBinder& binder_;
  Context& context_;
  Typer& typer_;
  const Syntax& call_;
  Totals& totals_;
  bool is_distinct_ = call_.clauses->is_distinct;
  std::optional<Expression> filter_;
};

}  // namespace

bool is_aggregate(const Syntax& call) { return call.kind == Syntax::Kind::kCall && is_aggregate_function(call.word); }

Value bind_aggregate(ExpressionBinder& binder, const Syntax& call, Totals& totals) {
  return CallBinder(binder, call, totals).bind();
}

}  // namespace saltjoin::sql
