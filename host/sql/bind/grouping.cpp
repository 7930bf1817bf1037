#include "sql/bind/grouping.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/functions.hpp"
#include "logical/predicates.hpp"
#include "logical/properties.hpp"
#include "row/value.hpp"
#include "sql/bind/aggregate_functions.hpp"
#include "sql/bind/grouping_sets.hpp"
#include "sql/bind/windows.hpp"

namespace saltjoin::sql {
namespace {

// Arguments are computed together, after all subqueries have been joined, so that they share what they can.
class GroupTotals final : public Totals {
 public:
  GroupTotals(Context& context, Node& rows)
      : context_(context), columns_(context.plan.columns), rows_(rows), input_order_(order_of(rows)) {}

  ColumnId column_for(Value value) {
    const auto known = std::ranges::find(computed_.items, value.expression, &logical::Project::Item::value);
    if (known != computed_.items.end()) return known->column;
    const ColumnId column = context_.compute(rows_, value);
    if (value.expression.op == Op::kColumn && value.expression.column == column) return column;
    computed_.items.push_back(std::move(rows_.as<logical::Project>()->items[0]));
    rows_ = Node(std::move(rows_.inputs[0]));
    return column;
  }

  ColumnId total(Function function, std::optional<Value> argument, bool is_distinct, std::string_view text) override {
    logical::Aggregate::Call call{.function = function, .distinct = is_distinct, .text = printable(brief(text))};
    if (argument) {
      check_own_columns(argument->expression, text);
      if (is_extreme(function) && is_ordered_by_bytes(argument->expression))
        call.function = function == Function::kMin ? Function::kMinText : Function::kMaxText;
      call.argument = column_for(std::move(*argument));
    }
    return add_call(columns_, aggregate, call, call.text);
  }

  ColumnId any_value(Value argument) override {
    const ColumnId column = context_.compute(rows_, std::move(argument));
    const ColumnId result = columns_.add(columns_.group(column));
    window_results_.insert(result);
    if (!first_values_) first_values_.emplace();
    first_values_->calls.push_back({.function = logical::WindowFunction::kFirstValue,
                                    .argument = column,
                                    .ignores_nulls = true,
                                    .result = result});
    return result;
  }

  ColumnId over_partition(PartitionCall call, std::string_view text) override {
    if (call.argument) check_own_columns(call.argument->value, text);
    if (call.follows_input_order) {
      for (const logical::OrderKey& key : input_order_)
        call.order.push_back({{columns_.value_of(key.column), text}, key.descending});
    }
    return *window_results_.insert(windows_.add(context_, rows_, groups_of_set, call, text)).first;
  }

  [[nodiscard]] bool is_window() const override { return false; }

  // `partition` has the groups that are in every set.
  void compute_arguments(Values partition) {
    windows_.place(context_, rows_);
    if (first_values_) {
      first_values_->partition = context_.compute(rows_, partition);
      rows_ = above(std::move(rows_), std::move(*first_values_));
    }
    rows_ = above(std::move(rows_), std::move(computed_));
  }

  logical::Aggregate aggregate;
  Values groups_of_set;  // What over_partition() goes by.

 private:
  void check_own_columns(const Expression& argument, std::string_view text) const {
    if (!columns_of(argument).empty() && !reads_any(argument, offered_by(rows_)) &&
        !reads_any(argument, window_results_))
      context_.refuse(text, "an aggregate of an outer query's columns alone is not supported");
  }

  static bool is_ordered_by_bytes(const Expression& value) {
    const ColumnKind kind = value.profile.ordered_as;
    if (value.type == Type::kUntyped) return kind == ColumnKind::kNone || kind == ColumnKind::kText;
    return !is_held_as_decimal(value.type);
  }

  Context& context_;
  ColumnTable& columns_;
  Node& rows_;
  std::vector<logical::OrderKey> input_order_;
  logical::Project computed_;
  PendingWindows windows_;
  std::optional<logical::Window> first_values_;
  IdSet window_results_;
};

Value value_of_own_set(Context& context, const Grouping& grouping, Values by_set) {
  if (by_set.size() == 1) return std::move(by_set[0]);
  const Expression set_number = context.plan.columns.value_of(*grouping.set_number);
  Terms conditions;
  for (std::int64_t set = 0; set + 1 < std::ssize(by_set); ++set)
    conditions.push_back({compared(set_number, Comparison::kEqual, whole_constant(set))});
  return choice_of(context.typer, std::move(conditions), std::move(by_set));
}

Values bind_groups(ExpressionBinder& binder, const Select& select) {
  Values groups;
  binder.visible_items = binder.items.size();
  for (const Syntax& group : select.groups) {
    const std::optional<std::size_t> item = item_at(binder, group);
    groups.push_back(item ? binder.bind_item(*item) : binder.bind(group));
  }
  for (std::size_t item = 0; select.groups_by_all && item < binder.items.size(); ++item) {
    std::vector<FoundCall> calls;
    if (binder.items[item].syntax != nullptr) find_aggregates(*binder.items[item].syntax, 0, calls);
    if (calls.empty()) groups.push_back(binder.bind_item(item));
  }
  return groups;
}

}  // namespace

std::optional<std::size_t> item_at(const ExpressionBinder& binder, const Syntax& position) {
  const std::string& digits = position.word;
  if (position.kind != Syntax::Kind::kNumber || digits.find_first_not_of("-0123456789") != std::string::npos)
    return std::nullopt;
  std::size_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (number == 0 || number > binder.items.size()) {
    binder.context.refuse(position.text, fmt::format("the select list has {}, so {} is no position in it",
                                                     counted(binder.items.size(), "column"), shown(digits)));
  }
  return number - 1;
}

void find_aggregates(const Syntax& syntax, std::size_t visible_items, std::vector<FoundCall>& calls) {
  if (is_aggregate(syntax) && !syntax.clauses->window) return calls.push_back({&syntax, visible_items});
  for_each_part(syntax, [&](const Syntax& part) { find_aggregates(part, visible_items, calls); });
}

void bind_grouping(ExpressionBinder& binder, Node& rows, const Select& select, const std::vector<FoundCall>& calls) {
  Context& context = binder.context;
  const Values written = bind_groups(binder, select);
  GroupTotals totals(context, rows);
  Grouping grouping{.refusal = " is neither in the GROUP BY nor inside an aggregate"};
  std::vector<std::size_t> numbers;
  Values groups;
  for (const Value& group : written) {
    if (grouping.find(group.expression) == nullptr) {
      const ColumnId result = add_group(context.plan.columns, totals.aggregate, totals.column_for(group));
      grouping.groups.push_back({group.expression, context.plan.columns.value_of(result)});
      groups.push_back(group);
    }
    numbers.push_back(static_cast<std::size_t>(grouping.find(group.expression) - grouping.groups.data()));
  }
  grouping.sets = select.sets.size() == 1 && select.groups_by_all ? GroupingSets{numbers} : select.sets;
  if (grouping.sets.empty()) grouping.sets = {{}};
  for (std::vector<std::size_t>& set : grouping.sets) {
    for (std::size_t& group : set) group = select.groups_by_all ? group : numbers[group];
  }

  // An aggregate that sorts its groups is bound for each set. All others serve every set alike.
  std::map<const Syntax*, Values> values;
  for (const auto& [call, visible_items] : calls) {
    binder.visible_items = visible_items;
    const bool sorts = is_ordered_aggregate(function_named(call->word)->name());
    for (const auto& set : std::span(grouping.sets).first(sorts ? grouping.sets.size() : 1)) {
      totals.groups_of_set.clear();
      for (const std::size_t group : set) totals.groups_of_set.push_back(groups[group]);
      values[call].push_back(bind_aggregate(binder, *call, totals));
    }
  }
  if (totals.aggregate.calls.empty()) totals.total(Function::kCountRows, {}, false, "count(*)");
  Values in_every_set;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const auto has_group = [group](const std::vector<std::size_t>& set) { return std::ranges::count(set, group) != 0; };
    if (std::ranges::all_of(grouping.sets, has_group)) in_every_set.push_back(groups[group]);
  }
  const bool has_one_set = grouping.sets.size() == 1 && in_every_set.size() == groups.size();
  totals.compute_arguments(std::move(in_every_set));
  grouping.hidden = offered_by(rows);

  if (has_one_set) {
    rows = grouped(context.plan, std::move(rows), std::move(totals.aggregate));
  } else {
    GroupedSets all = grouped_by_sets(context.plan, std::move(rows), totals.aggregate, grouping.sets);
    rows = std::move(all.rows);
    grouping.set_number = all.set_number;
    for (Grouping::Group& group : grouping.groups) logical::rename(group.result, all.renaming);
    for (auto& [call, by_set] : values) {
      for (Value& value : by_set) logical::rename(value.expression, all.renaming);
    }
  }
  for (auto& [call, by_set] : values) binder.known[call] = value_of_own_set(context, grouping, std::move(by_set));
  binder.groupings.push_back(std::move(grouping));
}

}  // namespace saltjoin::sql
