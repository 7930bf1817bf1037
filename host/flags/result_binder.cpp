#include "flags/result_binder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "flags/sorted_groups.hpp"
#include "job/message.hpp"
#include "job/spelling.hpp"
#include "logical/building.hpp"
#include "logical/constants.hpp"
#include "logical/functions.hpp"
#include "logical/predicates.hpp"

namespace saltjoin {
namespace {

Function function_of(AggregateName name, Type type) {
  // Texts, dates and truths are ordered as their bytes are.
  const bool orders_bytes = type != Type::kUntyped && !is_held_as_decimal(type);
  switch (name) {
    case AggregateName::kCount: return Function::kCount;
    case AggregateName::kSum: return Function::kSum;
    case AggregateName::kAvg: return Function::kAvg;
    case AggregateName::kMin: return orders_bytes ? Function::kMinText : Function::kMin;
    case AggregateName::kMax: return orders_bytes ? Function::kMaxText : Function::kMax;
    case AggregateName::kMinText: return Function::kMinText;
    default: break;
  }
  return Function::kMaxText;
}

// A null stays one.
Term as_zero_or_one(Typer typer, Term truth) {
  const std::string_view text = truth.text;
  Term is_false{typer.make(Op::kNot, Type::kBool, terms_of(typer.copy_of(truth)))};
  Terms results = terms_of(Term{whole_constant(1)}, Term{whole_constant(0)}, Term{constant_of(Type::kDecimal, {})});
  return {typer.choose(terms_of(std::move(truth), std::move(is_false)), std::move(results)), text};
}

}  // namespace

std::optional<Expression> ResultBinder::result_named(const ColumnName& name) const {
  if (name.input && !query_.aggregate) return std::nullopt;
  const std::vector<std::string>& names = query_.result.names;
  const std::string wanted = name.is_name() && !name.input ? name.name : std::string(name.typed);
  const auto is_alike = [loose = loose_name(wanted)](const std::string& other) { return loose_name(other) == loose; };
  auto found = std::ranges::find(names, wanted);
  if (found == names.end() && std::ranges::count_if(names, is_alike) == 1)
    found = std::ranges::find_if(names, is_alike);
  if (found == names.end() || trim_spaces(name.typed).empty()) return std::nullopt;
  return rows_.value_of(query_.result.columns[found - names.begin()]);
}

// A result may be called as it was typed, so any part of an expression may be its name.
std::optional<Expression> ResultBinder::result_for(OptionText source, const Syntax& node) const {
  if (node.kind == Syntax::Kind::kName) return result_named(column_of(source, node, catalog_.size()));
  if (node.kind != Syntax::Kind::kOperation) return std::nullopt;
  return result_named({.source = source, .typed = node.text, .name = std::string(node.text)});
}

bool ResultBinder::names_column(OptionText source, std::string_view item) const {
  return result_named(parse_column(source, item, catalog_.size())) ||
         rows_.names_column(source, item, rows_.joined_rows());
}

Expression ResultBinder::group_for(const ColumnName& name) {
  const Inputs inputs = rows_.joined_rows().inputs;
  if (const auto near = nearest_name(name.name, query_.result.names); near && !catalog_.look_up(name, inputs)) {
    refuse_name(name, fmt::format("is no column; did you mean {}?", shown(query_.result.names[*near])));
  }
  const InputColumn column = catalog_.find(name, inputs);
  const std::set<InputColumn> joined = name.input ? std::set{column} : catalog_.joined_to(column);
  const auto& groups = query_.aggregate->groups;
  const auto field = [this](const logical::Aggregate::Group& group) { return catalog_.field_of(group.source); };
  auto group = std::ranges::find(groups, std::optional(column), field);
  if (group == groups.end()) {
    group =
        std::ranges::find_if(groups, [&](const auto& each) { return field(each) && joined.contains(*field(each)); });
  }
  if (group == groups.end()) refuse_name(name, "is neither a group column nor the name of an aggregate");
  return rows_.value_of(group->result);
}

// The group that is computed by this very expression, however it was typed.
std::optional<Expression> ResultBinder::computed_group_for(OptionText source, const Syntax& node) {
  const auto& groups = query_.aggregate->groups;
  const auto is_computed = [this](const auto& group) { return !catalog_.field_of(group.source); };
  if (std::ranges::none_of(groups, is_computed) || !nodes_of(node, Syntax::Kind::kAggregate).empty())
    return std::nullopt;
  try {
    const Expression value = rows_.binder(source, rows_.joined_rows()).bind(node).value;
    const auto group =
        std::ranges::find(groups, value, [this](const auto& each) { return rows_.value_of(each.source); });
    if (group != groups.end()) return rows_.value_of(group->result);
  } catch (const Error&) {
    // It may still be an expression of results.
  }
  return std::nullopt;
}

std::optional<Expression> ResultBinder::resolve(OptionText source, const Syntax& node) {
  if (std::optional<Expression> result = result_for(source, node)) return result;
  if (const std::optional<Call> call = call_of(node)) return bind_call(source, *call, node.text);
  if (node.kind == Syntax::Kind::kName) return group_for(column_of(source, node, catalog_.size()));
  return node.kind == Syntax::Kind::kOperation ? computed_group_for(source, node) : std::nullopt;
}

ExpressionBinder ResultBinder::binder(OptionText source) {
  return ExpressionBinder(rows_.typer(source), [this, source](const Syntax& node) {
    std::optional<Expression> value = resolve(source, node);
    if (value && is_spelled_number(*value)) value = rows_.typer(source).as_number({*value, node.text}).value;
    return value;
  });
}

Term ResultBinder::bind_expression(OptionText source, const Syntax& syntax) {
  // Standing alone, a minimum or maximum stays as it was written.
  if (syntax.operands.empty()) {
    if (std::optional<Expression> value = resolve(source, syntax)) return {std::move(*value), syntax.text};
  }
  return binder(source).bind(syntax);
}

Term ResultBinder::bind_condition(OptionText source, const Syntax& syntax) {
  return binder(source).bind_condition(syntax);
}

Term ResultBinder::bind_item(OptionText source, std::string_view item) {
  const ColumnName whole = parse_column(source, item, catalog_.size());
  if (std::optional<Expression> result = result_named(whole)) return {std::move(*result), trim_spaces(item)};
  const Scope scope = rows_.joined_rows();
  if (!query_.aggregate) {
    return rows_.bind_item(source, item, scope, [&](const Syntax& node) { return result_for(source, node); });
  }
  const bool is_plain =
      item.find_first_of("()'+*/<>=|") == std::string_view::npos && !try_parse(source, item, catalog_.size());
  if (!whole.is_name() || is_plain || catalog_.look_up(whole, scope.inputs))
    return {group_for(whole), trim_spaces(item)};
  return bind_expression(source, parse_expression(source, item, catalog_.size()));
}

Expression ResultBinder::bind_call(OptionText source, Call typed, std::string_view name) {
  if (typed.aggregate == AggregateName::kOther) return bind_other_call(source, typed, name);
  const auto [aggregate, argument, text] = typed;
  logical::Aggregate::Call call{.text = printable(text)};
  if (argument) {
    const Scope scope = rows_.joined_rows();
    const std::optional<std::string_view> distinct = after_distinct(*argument);
    call.distinct = distinct && !rows_.names_column(source, *argument, scope);
    if (call.distinct && aggregate != AggregateName::kCount) source.refuse(*argument, "only count takes 'distinct'");
    Term value = rows_.bind_item(source, call.distinct ? *distinct : *argument, scope);
    const bool counts_or_sums = aggregate == AggregateName::kCount || aggregate == AggregateName::kSum;
    if (counts_or_sums && trim_spaces(*argument) == "1")
      catalog_.doubt_position(parse_column(source, *argument, catalog_.size()), scope.inputs);
    if (aggregate == AggregateName::kSum && value.value.type == Type::kBool)
      value = as_zero_or_one(rows_.typer(source), std::move(value));
    call.function = function_of(aggregate, value.value.type);
    if (adds_numbers(call.function)) {
      value = rows_.typer(source).as_addend(std::move(value));
    } else if (is_extreme(call.function) && !reads_numbers(call.function) && is_held_as_decimal(value.value.type)) {
      value = rows_.typer(source).to_text(std::move(value));
    }
    call.argument = rows_.column_for(std::move(value), query_.aggregated);
  }
  return rows_.value_of(logical::add_call(query_.columns, *query_.aggregate, call, printable(name)));
}

Expression ResultBinder::bind_other_call(OptionText source, const Call& call, std::string_view name) {
  const FunctionInfo& function = *function_named(loose_name(call.text.substr(0, call.text.find('('))));
  const Scope scope = rows_.joined_rows();
  const std::vector<std::string_view> typed =
      rows_.names_column(source, *call.argument, scope) && function.signature.least == 1 ? std::vector{*call.argument}
                                                                                         : call.arguments();
  if (typed.size() < function.signature.least || typed.size() > function.signature.most) {
    source.refuse(call.text, fmt::format("{} does not take {}; write {}", function.name(),
                                         counted(typed.size(), "argument"), function.example));
  }
  Terms arguments;
  for (const std::string_view item : typed) {
    // A bare number is a position only where a column is expected.
    const bool is_column = arguments.empty() || function.name().ends_with("_by");
    arguments.push_back(is_column ? rows_.bind_item(source, item, scope)
                                  : rows_.binder(source, scope).bind(parse_expression(source, item, catalog_.size())));
  }
  Typer typer = rows_.typer(source);
  if (is_ordered_aggregate(function.name())) {
    SortedGroups groups(rows_);
    return bind_ordered_aggregate(typer, query_.columns, {function.name(), std::move(arguments), call.text}, groups)
        .value;
  }
  Term& value = arguments[0];
  const bool counts_truths = function.name() == "count_if";
  if (counts_truths) value.value = only_if(typer.as_condition(value).value, whole_constant(1));
  const logical::Aggregate::Call count{.function = Function::kCount,
                                       .argument = rows_.column_for(std::move(value), query_.aggregated),
                                       .distinct = !counts_truths,
                                       .text = printable(call.text)};
  return rows_.value_of(logical::add_call(query_.columns, *query_.aggregate, count, printable(name)));
}

bool ResultBinder::is_spelled_number(const Expression& value) const {
  if (value.op != Op::kColumn || value.profile.kind != ColumnKind::kNumbers || !query_.aggregate) return false;
  return std::ranges::any_of(query_.aggregate->calls, [&](const logical::Aggregate::Call& call) {
    return call.result == value.column && reads_numbers(call.function);
  });
}

}  // namespace saltjoin
