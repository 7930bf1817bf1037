#include "logical/ordered_aggregates.hpp"

#include <fmt/format.h>

#include "job/message.hpp"
#include "logical/calls.hpp"
#include "logical/functions.hpp"
#include "logical/nested_functions.hpp"
#include "logical/predicates.hpp"
#include "row/value.hpp"

namespace saltjoin {
namespace {

class OrderedAggregate {
 public:
  OrderedAggregate(Typer& typer, const ColumnTable& columns, AggregateCall call, AggregatedRows& rows)
      : typer_(typer), columns_(columns), call_(std::move(call)), rows_(rows) {}

  Term bind() {
    const std::string_view name = call_.name;
    const Term& value = call_.arguments[0];
    if (name.starts_with("collect")) return collected(filtered(value), call_.is_distinct || name == "collect_set");
    if (call_.is_distinct) typer_.refuse(call_.text, fmt::format("{} with DISTINCT is not supported", name));
    if (name == "first" || name == "last") return at_end(value, name == "first");
    if (name.ends_with("_by")) return by_extreme(value, filtered(call_.arguments[1]), name == "min_by");
    if (name == "approx_count_distinct") return with_type(different_values(filtered(value)), integer_type(64));
    return percentiles(filtered(value), name != "percentile_approx");
  }

 private:
  using WindowFunction = logical::WindowFunction;

  // The values of a group in order, each with its rank from 1 and with their count.
  struct Ranked {
    Term value;
    Term rank;
    Term count;
  };

  static Expression has_value(const Term& term) { return negation(null_test(term.value)); }

  [[nodiscard]] Term only_where(Expression condition, Term term) const {
    return {only_if(std::move(condition), std::move(term.value)), call_.text};
  }

  [[nodiscard]] Term filtered(Term term) const {
    return call_.filter ? only_where(*call_.filter, std::move(term)) : std::move(term);
  }

  [[nodiscard]] Term read(ColumnId column) const { return {columns_.value_of(column), call_.text}; }

  Term over_partition(PartitionCall call) { return read(rows_.over_partition(std::move(call), call_.text)); }

  template <typename... Arguments>
  Term apply(std::string_view name, Arguments&&... arguments) {
    return call_function(typer_, name, terms_of(std::forward<Arguments>(arguments)...));
  }

  // For a value that is the same in all rows of a group in which it is not null. An untyped one goes through the
  // minimum as a plain text, which is never read as a number or as a null.
  Term common_value(Term term) {
    if (!is_textual(term.value.type)) return read(rows_.least(std::move(term), call_.text));
    Expression result = term.value;
    result.op = Op::kToText;
    result.never_fails = false;
    result.operands = {read(rows_.least(typer_.to_text(std::move(term)), call_.text)).value};
    return {std::move(result), call_.text};
  }

  Term at_end(const Term& value, bool is_first) {
    PartitionCall pick{is_first ? WindowFunction::kFirstValue : WindowFunction::kLastValue, filtered(value)};
    pick.ignores_nulls =
        (call_.arguments.size() > 1 && constant_truth(typer_, call_.arguments[1])) || call_.ignores_nulls;
    // The rows that the filter drops go to the other end.
    if (call_.filter)
      pick.order.push_back({Term{coalesced(*call_.filter, truth_constant(false)), call_.text}, is_first});
    pick.follows_input_order = true;
    return common_value(over_partition(std::move(pick)));
  }

  // The order for a key, with nulls last.
  [[nodiscard]] std::vector<PartitionCall::Key> order_by(const Term& key, bool descends) const {
    std::vector<PartitionCall::Key> order{{key, descends}};
    if (!descends) order.insert(order.begin(), PartitionCall::Key{Term{null_test(key.value), call_.text}});
    return order;
  }

  Term by_extreme(const Term& value, Term by, bool is_least) {
    const Term key = typer_.sortable(std::move(by));
    // A frame's extreme passes over nulls, so there the value travels as JSON.
    const Term token = only_where(has_value(key), or_else(typer_, token_of(typer_, value), text_term("null")));
    if (const auto found = rows_.over_frame(is_least ? WindowFunction::kMin : WindowFunction::kMax, token, key))
      return value_in(typer_, read(*found), item_type_of(value.value));
    return common_value(
        over_partition({WindowFunction::kFirstValue, only_where(has_value(key), value), order_by(key, !is_least)}));
  }

  Term collected(const Term& item, bool is_set) {
    const WindowFunction function = is_set ? WindowFunction::kCollectSet : WindowFunction::kCollectList;
    const Term token = token_of(typer_, item);
    const std::optional<ColumnId> of_frame = rows_.over_frame(function, token, {});
    Term list =
        of_frame ? read(*of_frame)
                 : common_value(over_partition({.function = function, .argument = token, .follows_input_order = true}));
    return as_list_of(or_else(typer_, std::move(list), text_term("[]")), item_type_of(item.value));
  }

  // The last dense rank is the count, and a minimum finds it among the negated ranks.
  Term different_values(const Term& value) {
    if (!rows_.covers_partition()) return apply("size", collected(value, true));
    const Term rank = over_partition({WindowFunction::kDenseRank, {}, order_by(value, true)});
    const Term last = read(rows_.least(only_where(has_value(value), apply("negate", rank)), call_.text));
    return or_else(typer_, apply("negate", last), whole_term(0));
  }

  [[nodiscard]] Term checked_share(Term share, std::string_view text) const {
    share = typer_.convert(std::move(share), Type::kFloat64);
    const std::optional<std::string>& cell = share.value.constant;
    const double number = cell ? float_of(load_value(cell_of(*cell), Type::kFloat64)) : -1;
    if (number >= 0 && number <= 1) return share;
    typer_.refuse(text, shown(text) + " is not a constant from 0 to 1, nor a list of such");
  }

  Term at_rank(const Ranked& ranked, Term rank) {
    return common_value(
        only_where(typer_.compare(ranked.rank, Comparison::kEqual, std::move(rank)).value, ranked.value));
  }

  Term interpolated(const Ranked& ranked, const Term& share) {
    const auto place_among = [&](const Term& count) { return apply("*", apply("-", count, whole_term(1)), share); };
    const auto beside_place = [&](std::string_view rounding) {
      return at_rank(ranked, apply("+", apply(rounding, place_among(ranked.count)), whole_term(1)));
    };
    const Term lower = beside_place("floor");
    const Term upper = beside_place("ceil");
    const Term place = place_among(common_value(ranked.count));
    Term between = apply("+", apply("*", apply("-", apply("ceil", place), place), lower),
                         apply("*", apply("-", place, apply("floor", place)), upper));
    return chosen(typer_, typer_.compare(lower, Comparison::kEqual, upper), lower, std::move(between));
  }

  Ranked ranked_by_value(Term value, bool as_floats) {
    const Type type = value.value.type;
    if (type == Type::kText) value = typer_.convert(std::move(value), Type::kFloat64);
    if (as_floats || type == Type::kBool) value = typer_.as_number(std::move(value));
    const Term key = typer_.sortable(value);
    const std::vector<PartitionCall::Key> order = order_by(key, false);
    return {as_floats ? typer_.as(std::move(value), Type::kFloat64) : only_where(has_value(key), std::move(value)),
            over_partition({WindowFunction::kRowNumber, {}, order}),
            over_partition({WindowFunction::kCount, key, order})};
  }

  Term percentiles(Term value, bool interpolates) {
    constexpr std::int64_t kMostShares = 1000;
    if (!rows_.covers_partition())
      typer_.refuse(call_.text,
                    fmt::format("{} is supported only in a window whose frame is its whole partition", call_.name));
    const Ranked ranked = ranked_by_value(std::move(value), interpolates);
    const auto percentile = [&](const Term& share) {
      if (interpolates) return interpolated(ranked, share);
      return at_rank(ranked, apply("greatest", apply("ceil", apply("*", ranked.count, share)), whole_term(1)));
    };
    if (call_.arguments.size() == 1) return percentile(decimal_term({rank_of_float(0.5), 0}, Type::kFloat64));
    const Term& shares = call_.arguments[1];
    if (!is_nested(shares.value)) return percentile(checked_share(shares, shares.text));
    const std::int64_t count = constant_count(apply("size", shares)).value_or(0);
    if (count == 0 || count > kMostShares)
      typer_.refuse(shares.text, fmt::format("a list of shares has from 1 to {} constants", kMostShares));
    Terms items;
    for (std::int64_t at = 0; at < count; ++at)
      items.push_back(percentile(checked_share(apply("get", shares, whole_term(at)), shares.text)));
    Expression has_rows = has_value(items[0]);
    return only_where(std::move(has_rows), call_function(typer_, "array", std::move(items)));
  }

  Typer& typer_;
  const ColumnTable& columns_;
  AggregateCall call_;
  AggregatedRows& rows_;
};

}  // namespace

logical::Window::Call window_call_for(ColumnTable& columns, const PartitionCall& call, std::optional<ColumnId> argument,
                                      std::string name) {
  const bool counts = !argument || call.function == logical::WindowFunction::kCount;
  ColumnInfo result = counts ? columns.measure(Function::kCountRows, {}, "") : columns.group(*argument);
  result.name = std::move(name);
  result.origin = Origin::kMeasure;
  result.is_always_null = false;
  return {.function = call.function,
          .argument = argument,
          .ignores_nulls = call.ignores_nulls,
          .is_once_for_partition = true,
          .result = columns.add(std::move(result))};
}

bool is_ordered_aggregate(std::string_view name) {
  return has_word("first last min_by max_by median percentile percentile_approx collect_list collect_set", name);
}

Term bind_ordered_aggregate(Typer& typer, const ColumnTable& columns, AggregateCall call, AggregatedRows& rows) {
  return OrderedAggregate(typer, columns, std::move(call), rows).bind();
}

bool constant_truth(const Typer& typer, Term term) {
  term = typer.as_condition(std::move(term));
  if (!is_constant(term.value)) typer.refuse(term.text, "this must be TRUE or FALSE");
  return term.value.constant == "true";
}

}  // namespace saltjoin
