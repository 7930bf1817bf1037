#include "sql/bind/ordered_aggregates.hpp"

#include "job/message.hpp"
#include "logical/calls.hpp"
#include "logical/functions.hpp"
#include "logical/nested_functions.hpp"
#include "logical/predicates.hpp"
#include "row/value.hpp"
#include "sql/types/casts.hpp"

namespace saltjoin::sql {
namespace {

class OrderedCall {
 public:
  OrderedCall(ExpressionBinder& binder, const Syntax& call, Totals& totals, std::optional<Expression> filter)
      : binder_(binder),
        context_(binder.context),
        typer_(context_.typer),
        call_(call),
        totals_(totals),
        filter_(std::move(filter)) {}

  Value bind() {
    const std::string_view name = function_named(call_.word)->name();
    const bool is_distinct = call_.clauses->is_distinct;
    Value value = binder_.bind(call_.operands[0]);
    if (name.starts_with("collect")) return collected(filtered(std::move(value)), is_distinct || name == "collect_set");
    if (is_distinct) context_.refuse(call_.text, call_.word + " with DISTINCT is not supported");
    if (name == "first" || name == "last") return at_end(std::move(value), name == "first");
    if (name.ends_with("_by"))
      return by_extreme(std::move(value), filtered(binder_.bind(call_.operands[1])), name == "min_by");
    if (name == "approx_count_distinct") return different_values(filtered(std::move(value)));
    return percentiles(filtered(std::move(value)), name != "percentile_approx");
  }

 private:
  using WindowFunction = logical::WindowFunction;

  [[nodiscard]] Value only_where(Expression condition, Value value) const {
    value.expression = only_if(std::move(condition), std::move(value.expression));
    value.expression.text = brief(call_.text);
    return value;
  }

  [[nodiscard]] Value filtered(Value value) const {
    return filter_ ? only_where(*filter_, std::move(value)) : std::move(value);
  }

  [[nodiscard]] Value read(ColumnId column, NumberType number = {}) const {
    return context_.value_of(column, call_.text, number);
  }

  template <typename... Arguments>
  Term call(std::string_view name, Arguments&&... arguments) {
    return call_function(typer_, name, terms_of(std::forward<Arguments>(arguments)...));
  }

  // For a value that is null in each row of a group, or else the same. A minimum of bytes changes no text.
  Value common_value(Value value) {
    if (!is_textual(value.type())) return read(totals_.total(Function::kMin, value, false, call_.text), value.number);
    Expression result = value.expression;
    result.op = Op::kToText;
    result.never_fails = false;
    result.operands = {
        read(totals_.total(Function::kMin, value_of(typer_.to_text(std::move(value).term())), false, call_.text))
            .expression};
    return {std::move(result), call_.text};
  }

  Value picked(PartitionCall pick) {
    const NumberType number = pick.argument->number;
    return common_value(read(totals_.over_partition(std::move(pick), call_.text), number));
  }

  Value at_end(Value value, bool is_first) {
    PartitionCall pick{is_first ? WindowFunction::kFirstValue : WindowFunction::kLastValue, filtered(std::move(value))};
    pick.ignores_nulls = skips_nulls(binder_, call_);
    // The rows that the filter drops go to the other end.
    if (filter_) pick.order = {{{coalesced(*filter_, truth_constant(false)), call_.text}, is_first}};
    pick.follows_input_order = true;
    return picked(std::move(pick));
  }

  // The order for a key, with nulls last.
  [[nodiscard]] std::vector<SortValue> order_by(const Value& key, bool descends) const {
    std::vector<SortValue> order{{key, descends}};
    if (!descends) order.insert(order.begin(), {{null_test(key.expression), call_.text}});
    return order;
  }

  [[nodiscard]] Value sortable(const Value& value) const {
    return value_of(typer_.sortable(value.term()), value.number);
  }

  Value by_extreme(Value value, const Value& by, bool is_least) {
    const Value key = sortable(by);
    const Expression has_key = negation(null_test(key.expression));
    if (!totals_.is_window())
      return picked({WindowFunction::kFirstValue, only_where(has_key, std::move(value)), order_by(key, !is_least)});
    // A frame's extreme passes over nulls, so the value travels as JSON.
    const Term whole = with_stated_type(value).term();
    const Value token = value_of(or_else(typer_, token_of(typer_, whole), text_term("null")));
    const ColumnId found =
        totals_.over_frame(is_least ? WindowFunction::kMin : WindowFunction::kMax, only_where(has_key, token), key);
    return value_of(value_in(typer_, read(found).term(), item_type_of(whole.value)), value.number);
  }

  Value collected(Value value, bool is_set) {
    const Term item = with_stated_type(std::move(value)).term();
    const WindowFunction function = is_set ? WindowFunction::kCollectSet : WindowFunction::kCollectList;
    const Value token = value_of(token_of(typer_, item));
    Value list = totals_.is_window() ? read(totals_.over_frame(function, token, {}))
                                     : picked({.function = function, .argument = token, .follows_input_order = true});
    return value_of(as_list_of(or_else(typer_, std::move(list).term(), text_term("[]")), item_type_of(item.value)));
  }

  Value different_values(const Value& value) {
    if (!totals_.covers_partition())
      return value_of(call("size", collected(value, true).term()), NumberType::integer(64));
    const Value rank =
        read(totals_.over_partition({WindowFunction::kDenseRank, {}, order_by(value, true)}, call_.text));
    const Value count = only_where(negation(null_test(value.expression)), rank);
    return value_of(
        or_else(typer_, read(totals_.total(Function::kMax, count, false, call_.text)).term(), whole_term(0)),
        NumberType::integer(64));
  }

  Term share_in(const Syntax& syntax) {
    Term share = as_float(typer_, binder_.bind(syntax)).term();
    const double number =
        share.value.constant ? float_of(load_value(cell_of(*share.value.constant), Type::kFloat64)) : -1;
    if (number >= 0 && number <= 1) return share;
    context_.refuse(syntax.text, shown(syntax.text) + " is not a constant from 0 to 1");
  }

  // The values of a group in order, each with its rank from 1 and with their count.
  struct Ranked {
    Value value;
    Term rank;
    Term count;
  };

  Value at_rank(const Ranked& ranked, Term rank) {
    Expression is_there = typer_.compare(ranked.rank, Comparison::kEqual, std::move(rank)).value;
    return common_value(only_where(std::move(is_there), ranked.value));
  }

  Value interpolated(const Ranked& ranked, const Term& share) {
    const auto place_among = [&](const Term& count) { return call("*", call("-", count, whole_term(1)), share); };
    const auto beside_place = [&](std::string_view rounding) {
      return at_rank(ranked, call("+", call(rounding, place_among(ranked.count)), whole_term(1))).term();
    };
    const Term lower = beside_place("floor");
    const Term upper = beside_place("ceil");
    const Term place = place_among(common_value(value_of(ranked.count)).term());
    Term between = call("+", call("*", call("-", call("ceil", place), place), lower),
                        call("*", call("-", place, call("floor", place)), upper));
    return value_of(chosen(typer_, typer_.compare(lower, Comparison::kEqual, upper), lower, std::move(between)));
  }

  Value percentiles(Value value, bool interpolates) {
    if (!totals_.covers_partition())
      context_.refuse(call_.text, call_.word + " is supported only in a window whose frame is its whole partition");
    const bool is_time = value.type() == Type::kDate || is_timestamp(value.type());
    if (interpolates || (!is_time && value.type() != Type::kUntyped)) value = as_number(typer_, std::move(value));
    const Value key = sortable(value);
    const std::vector<SortValue> order = order_by(key, false);
    const Ranked ranked{interpolates ? as_float(typer_, value) : only_where(negation(null_test(key.expression)), value),
                        read(totals_.over_partition({WindowFunction::kRowNumber, {}, order}, call_.text)).term(),
                        read(totals_.over_partition({WindowFunction::kCount, key, order}, call_.text)).term()};
    const auto percentile = [&](const Term& share) {
      if (interpolates) return interpolated(ranked, share);
      return at_rank(ranked, call("greatest", call("ceil", call("*", ranked.count, share)), whole_term(1)));
    };
    if (call_.operands.size() == 1) return percentile({decimal_term({rank_of_float(0.5), 0}, Type::kFloat64)});
    const Syntax& shares = call_.operands[1];
    if (shares.kind != Syntax::Kind::kCall || shares.word != "array" || shares.operands.empty())
      return percentile(share_in(shares));
    Terms items;
    for (const Syntax& share : shares.operands) items.push_back(with_stated_type(percentile(share_in(share))).term());
    Expression has_values = negation(null_test(items[0].value));
    return only_where(std::move(has_values), value_of(call_function(typer_, "array", std::move(items))));
  }

  ExpressionBinder& binder_;
  Context& context_;
  Typer& typer_;
  const Syntax& call_;
  Totals& totals_;
  std::optional<Expression> filter_;
};

}  // namespace

bool is_ordered_aggregate(const Syntax& call) {
  return has_word("first last min_by max_by median percentile percentile_approx collect_list collect_set",
                  function_named(call.word)->name());
}

Value bind_ordered_aggregate(ExpressionBinder& binder, const Syntax& call, Totals& totals,
                             std::optional<Expression> filter) {
  return OrderedCall(binder, call, totals, std::move(filter)).bind();
}

}  // namespace saltjoin::sql
