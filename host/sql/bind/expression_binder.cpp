#include "sql/bind/expression_binder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "flags/expression_binder.hpp"
#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/functions.hpp"
#include "logical/nested_functions.hpp"
#include "logical/predicates.hpp"
#include "row/value.hpp"
#include "sql/types/arithmetic.hpp"
#include "sql/types/casts.hpp"

namespace saltjoin::sql {
namespace {

bool is_comparison(std::string_view word) { return word.find_first_of("<=>") != std::string_view::npos; }

// A value that is computed and has no kind has been taken out of untyped JSON.
bool comes_from_json(const logical::Plan& plan, ColumnId column) {
  return std::ranges::any_of(plan.columns.sources_of(column), [&](ColumnId source) {
    const ColumnInfo& info = plan.columns[source];
    if (info.origin != Origin::kField) return info.profile.kind == ColumnKind::kEmpty;
    return plan.tables[*info.table].schema.format == FileFormat::kJsonLines;
  });
}

}  // namespace

const Grouping::Group* Grouping::find(const Expression& source) const {
  const auto group = std::ranges::find(groups, source, &Group::source);
  return group == groups.end() ? nullptr : &*group;
}

void ExpressionBinder::regroup(Expression& expression, const Grouping& grouping, std::string_view text) {
  if (is_constant(expression)) return;
  if (const Grouping::Group* group = grouping.find(expression)) {
    std::string typed = std::move(expression.text);
    expression = group->result;
    expression.text = std::move(typed);
    return;
  }
  if (expression.op == Op::kColumn && grouping.hidden.contains(expression.column)) {
    const auto mention = mentions_.find(expression.column);
    if (mention != mentions_.end()) text = mention->second;
    context.refuse(text, shown(text == "*" ? context.plan.columns[expression.column].name : text) + grouping.refusal);
  }
  for (Expression& operand : expression.operands) regroup(operand, grouping, text);
}

Value ExpressionBinder::regrouped(Value value) {
  for (const Grouping& grouping : groupings) regroup(value.expression, grouping, value.text);
  return value;
}

Term ExpressionBinder::ungrouped_condition(const Syntax& syntax) {
  Value value = bind_ungrouped(syntax);
  // A column of `true` and `false` in a text file is a condition too.
  if (value.type() == Type::kUntyped && value.expression.profile.fitting.best_bit() == FittingTypes::kBool)
    value.expression = context.typer.convert(value.term(), Type::kBool).value;
  Term condition = context.typer.as_condition(std::move(value).term());
  condition.value.text = brief(syntax.text);
  return condition;
}

Expression ExpressionBinder::bind_condition(const Syntax& syntax) {
  return regrouped(value_of(ungrouped_condition(syntax))).expression;
}

Value ExpressionBinder::bind_ungrouped(const Syntax& syntax) {
  const Context::Step step(context, syntax.text);
  const auto found = known.find(&syntax);
  Value value = found != known.end() ? found->second : bind_node(syntax);
  fold_choice(value.expression);
  value.text = syntax.text;
  value.expression.text = brief(syntax.text);
  return value;
}

Value ExpressionBinder::bind_ungrouped_item(std::size_t item) {
  if (items[item].syntax == nullptr) return read_column(*items[item].column, items[item].text);
  const std::size_t visible = std::exchange(visible_items, item);
  const bool prefers = std::exchange(prefers_items, false);
  Value value = bind_ungrouped(*items[item].syntax);
  visible_items = visible;
  prefers_items = prefers;
  return value;
}

Values ExpressionBinder::bind_operands(const Syntax& syntax) {
  Values values;
  for (const Syntax& operand : syntax.operands) values.push_back(bind_ungrouped(operand));
  return values;
}

Value ExpressionBinder::bind_node(const Syntax& syntax) {
  switch (syntax.kind) {
    case Syntax::Kind::kName: return bind_name(syntax);
    case Syntax::Kind::kNumber: return number_literal(context.typer, syntax.word, syntax.text);
    case Syntax::Kind::kText: return {constant_of(Type::kText, syntax.word)};
    case Syntax::Kind::kDoubleQuoted: return bind_double_quoted(syntax);
    case Syntax::Kind::kKeyword:
      return {syntax.word == "null" ? constant_of(Type::kText, {}) : truth_constant(syntax.word == "true")};
    case Syntax::Kind::kParameter: return bind_parameter(syntax);
    case Syntax::Kind::kOperator: return bind_operator(syntax);
    case Syntax::Kind::kCall: return bind_call(syntax);
    case Syntax::Kind::kCase: return bind_case(syntax);
    case Syntax::Kind::kCast: return bind_cast(syntax);
    case Syntax::Kind::kField:
      return typed_value(field_of(context.typer, bind_ungrouped(syntax.operands[0]).term(), syntax.word, syntax.text));
    case Syntax::Kind::kStar: context.refuse(syntax.text, "* stands only in a select list, or in count(*)");
    case Syntax::Kind::kRow: context.refuse(syntax.text, "a row of values is supported only beside =, <> and IN");
    case Syntax::Kind::kInterval:
      context.refuse(syntax.text, "an INTERVAL is supported only where it is added to a time, or taken from one");
    default: return known[&syntax] = bind_subquery(syntax);
  }
}

Value ExpressionBinder::read_column(const ScopeColumn& column, std::string_view text) {
  mentions_[column.id] = text;
  Value value = context.value_of(column.id, text, column.number);
  value.expression.text = brief(column.name);
  if (value.type() == Type::kUntyped && comes_from_json(context.plan, column.id)) mark_as_json(value.expression);
  return value;
}

std::optional<std::size_t> ExpressionBinder::item_named(const Syntax& name) {
  if (name.kind != Syntax::Kind::kName || name.parts.size() != 1) return std::nullopt;
  std::optional<std::size_t> found;
  for (std::size_t at = 0; at < visible_items; ++at) {
    if (!(items[at].has_alias || prefers_items) || !is_same_name(items[at].name, name.parts[0].word)) continue;
    if (found && bind_ungrouped_item(*found).expression != bind_ungrouped_item(at).expression)
      context.refuse(name.text, shown(name.text) + " could be several columns of the select list");
    found = at;
  }
  return found;
}

// A column comes before an alias, unless an aggregation has hidden it.
std::optional<Value> ExpressionBinder::find_name(const Syntax& name) {
  std::optional<std::size_t> item = prefers_items ? item_named(name) : std::nullopt;
  const ScopeColumn* column = item ? nullptr : scope_.find(context, name.parts);
  const bool is_hidden =
      column != nullptr &&
      (column->is_guess || (visible_items == items.size() && !groupings.empty() &&
                            groupings[0].find(context.plan.columns.value_of(column->id)) == nullptr));
  if (!item && (column == nullptr || is_hidden)) item = item_named(name);
  if (item) return bind_ungrouped_item(*item);
  return column != nullptr ? std::optional(read_column(*column, name.text)) : std::nullopt;
}

std::optional<Value> ExpressionBinder::find_name_anywhere(const Syntax& name) {
  if (std::optional<Value> value = find_name(name)) return value;
  for (ExpressionBinder* outer = outer_; outer != nullptr; outer = outer->outer_) {
    if (const ScopeColumn* column = outer->scope_.find(context, name.parts))
      return outer->regrouped(outer->read_column(*column, name.text));
  }
  return std::nullopt;
}

// The longest start of the name that is a column holds the fields that follow it.
std::optional<Value> ExpressionBinder::find_field(const Syntax& name) {
  constexpr std::size_t kMostColumnParts = 3;
  if (name.parts.size() > kMostNesting) context.refuse(name.text, "this name has too many parts");
  for (std::size_t parts = std::min(name.parts.size() - 1, kMostColumnParts); parts != 0; --parts) {
    Syntax start{.kind = Syntax::Kind::kName, .parts = name.parts};
    start.parts.resize(parts);
    start.text = {start.parts.front().text.begin(), start.parts.back().text.end()};
    std::optional<Value> value = find_name_anywhere(start);
    if (!value) continue;
    const Expression& holder = value->expression;
    const bool is_text_field = holder.op == Op::kColumn && context.plan.columns[holder.column].is_field;
    if (!is_nested(holder) && !may_be_json(holder) && (holder.type != Type::kUntyped || is_text_field)) continue;
    value->text = start.text;
    for (const Name& field : std::span(name.parts).subspan(parts)) {
      value = typed_value(field_of(context.typer, std::move(*value).term(), field.word, field.text));
      value->text = {start.text.begin(), field.text.end()};
    }
    return value;
  }
  return std::nullopt;
}

Value ExpressionBinder::bind_name(const Syntax& name) {
  if (std::optional<Value> value = find_name_anywhere(name)) return std::move(*value);
  if (std::optional<Value> value = find_field(name)) return std::move(*value);
  const std::string word = loose_name(name.text);
  if (word == "current_date" || word == "current_timestamp") return bind_table_function(name, word, {});
  scope_.refuse_unknown(context, name.parts);
}

Value ExpressionBinder::bind_double_quoted(const Syntax& syntax) {
  const auto is_named = [&](const auto& column) { return is_same_name(column.name, syntax.word); };
  bool is_name = std::any_of(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(visible_items),
                             [&](const Item& item) { return prefers_items && item.has_alias && is_named(item); });
  for (const ExpressionBinder* binder = this; binder != nullptr; binder = binder->outer_) {
    is_name |= std::ranges::any_of(binder->scope_.columns,
                                   [&](const ScopeColumn& column) { return !column.is_guess && is_named(column); });
  }
  if (is_name) {
    context.refuse(syntax.text,
                   fmt::format("{0} is a text, and also a column; write `{1}` for the column, or '{1}' for "
                               "the text, or SET spark.sql.ansi.doubleQuotedIdentifiers=true",
                               printable(syntax.text), printable(syntax.word)));
  }
  return {constant_of(Type::kText, syntax.word)};
}

Value ExpressionBinder::bind_parameter(const Syntax& syntax) {
  const auto& parameters = context.statement.script->parameters;
  const auto found = parameters.find(syntax.word);
  if (found == parameters.end())
    context.refuse(syntax.text, fmt::format("{} has no value; --param {}=VALUE gives it one", shown(syntax.text),
                                            printable(syntax.word)));
  const auto& [text, type] = found->second;
  Value value{constant_of(Type::kText, text), syntax.text};
  if (!type) return value;
  Typer with_point(context.statement.script->source(), '.');
  value = cast(with_point, std::move(value), *type);
  if (!is_constant(value.expression))
    context.refuse(syntax.text,
                   fmt::format("{} is {}, which is no {}", shown(syntax.text), shown(*text), type->name()));
  return value;
}

Value ExpressionBinder::bind_cast(const Syntax& syntax) {
  Value value = cast(context.typer, bind_ungrouped(syntax.operands[0]), *syntax.type,
                     syntax.word == "try_cast" ? OnFault::kGiveNull : OnFault::kStop);
  if (syntax.word == "literal" && !value.expression.constant)
    context.refuse(syntax.text, fmt::format("{} is no {}", printable(syntax.operands[0].text), syntax.type->name()));
  return value;
}

Value ExpressionBinder::bind_case(const Syntax& syntax) {
  const bool has_tested = syntax.word == "of";
  Terms conditions;
  Values results;
  for (std::size_t at = has_tested ? 1 : 0; at + 1 < syntax.operands.size(); at += 2) {
    const Syntax& when = syntax.operands[at];
    conditions.push_back(has_tested ? Term{bind_comparison("=", syntax.operands[0], when), when.text}
                                    : ungrouped_condition(when));
    results.push_back(bind_ungrouped(syntax.operands[at + 1]));
  }
  results.push_back(bind_ungrouped(syntax.operands.back()));
  return choice_of(context.typer, std::move(conditions), std::move(results));
}

Value ExpressionBinder::bind_operator(const Syntax& syntax) {
  const std::string& word = syntax.word;
  const std::vector<Syntax>& operands = syntax.operands;
  Typer& typer = context.typer;
  if (word == "and" || word == "or" || word == "not") {
    Terms conditions;
    for (const Syntax& operand : operands) conditions.push_back(ungrouped_condition(operand));
    return {typer.make(word == "and"  ? Op::kAnd
                       : word == "or" ? Op::kOr
                                      : Op::kNot,
                       Type::kBool, std::move(conditions))};
  }
  if (is_comparison(word)) return {bind_comparison(word, operands[0], operands[1])};
  if (word == "between") {
    std::vector bounds{bind_comparison(">=", operands[0], operands[1]),
                       bind_comparison("<=", operands[0], operands[2])};
    return {connected(Op::kAnd, std::move(bounds))};
  }
  if (word == "in") return {bind_in(syntax)};
  if (word == "like" || word == "ilike") return {bind_like(syntax)};
  if (word == "is null" || word == "rlike" || word == "get" || word == "||")
    return bind_table_function(syntax, word == "||" ? "concat" : word, bind_operands(syntax));
  if (word == "positive") return as_number(typer, bind_ungrouped(operands[0]));
  if (word == "negate") return with_sign(typer, word, bind_ungrouped(operands[0]));
  return bind_arithmetic(syntax);
}

Value ExpressionBinder::bind_arithmetic(const Syntax& syntax) {
  const Syntax& left = syntax.operands[0];
  const Syntax& right = syntax.operands[1];
  if (right.kind == Syntax::Kind::kInterval && (syntax.word == "+" || syntax.word == "-"))
    return shifted(context.typer, bind_ungrouped(left), syntax.word == "+" ? right.interval : reversed(right.interval));
  if (left.kind == Syntax::Kind::kInterval && syntax.word == "+")
    return shifted(context.typer, bind_ungrouped(right), left.interval);
  Values operands = bind_operands(syntax);
  return calculate(context.typer, syntax.word, std::move(operands[0]), std::move(operands[1]));
}

Expression ExpressionBinder::bind_comparison(std::string_view sign, const Syntax& left, const Syntax& right) {
  const Comparison comparison = sign == "<=>" ? Comparison::kEqual : comparison_of(sign);
  if (left.kind == Syntax::Kind::kRow && right.kind == left.kind && !is_ordering(comparison)) {
    if (left.operands.size() != right.operands.size())
      context.refuse(right.text, "these rows differ in their number of values");
    std::vector<Expression> parts;
    for (std::size_t at = 0; at < left.operands.size(); ++at)
      parts.push_back(bind_comparison(sign, left.operands[at], right.operands[at]));
    return connected(comparison == Comparison::kEqual ? Op::kAnd : Op::kOr, std::move(parts));
  }
  std::array sides{bind_ungrouped(left), bind_ungrouped(right)};
  Expression condition;
  if (sign == "<=>") {
    make_comparable(context.typer, context.plan.columns, sides, comparison);
    Terms terms = terms_of(context.typer.copy_of(sides[0].term()), context.typer.copy_of(sides[1].term()));
    context.typer.unify_compared(terms, comparison);
    condition = null_safe_equality(std::move(terms[0].value), std::move(terms[1].value));
  } else {
    condition = compare(context.typer, context.plan.columns, std::move(sides[0]), comparison, std::move(sides[1]));
  }
  condition.text = fmt::format("{} {} {}", brief(left.text), sign, brief(right.text));
  return condition;
}

Expression ExpressionBinder::bind_in(const Syntax& syntax) {
  if (syntax.operands[0].kind != Syntax::Kind::kRow) {
    Values values = bind_operands(syntax);
    if (std::all_of(values.begin() + 1, values.end(), [](const Value& item) { return is_constant(item.expression); })) {
      make_comparable(context.typer, context.plan.columns, values, Comparison::kEqual);
      return bind_function(context.typer, *function_named("in"), terms_from(std::move(values)), syntax.text);
    }
  }
  std::vector<Expression> tests;
  for (const Syntax& item : std::span(syntax.operands).subspan(1))
    tests.push_back(bind_comparison("=", syntax.operands[0], item));
  return connected(Op::kOr, std::move(tests));
}

// Without ESCAPE, a backslash escapes.
Expression ExpressionBinder::bind_like(const Syntax& syntax) {
  Values values = bind_operands(syntax);
  for (Value& value : std::span(values).first(2)) {
    if (!is_textual(value.type())) value = value_of(context.typer.to_text(std::move(value).term()));
    if (syntax.word == "ilike") value = {bind_table_function(syntax, "lower", {value}).expression, value.text};
  }
  const std::optional<std::string>& pattern = values[1].expression.constant;
  if (values.size() == 2 && (!pattern || pattern->find('\\') != std::string::npos))
    values.push_back({constant_of(Type::kText, "\\"), syntax.text});
  const std::string_view name = values.size() == 2 ? "like" : "like escape";
  return bind_table_function(syntax, name, std::move(values)).expression;
}

}  // namespace saltjoin::sql
