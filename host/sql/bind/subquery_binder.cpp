// Subqueries in expressions. An EXISTS or an IN that is a conjunct of a filter becomes a semi or an anti join. Any
// other becomes an aggregate, which has one row for each outer row, and is joined to that.
#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/predicates.hpp"
#include "logical/properties.hpp"
#include "optimize/decorrelate.hpp"
#include "row/value.hpp"
#include "sql/bind/expression_binder.hpp"
#include "sql/bind/query_binder.hpp"

namespace saltjoin::sql {
namespace {

void list_conjuncts(const Syntax& condition, std::vector<const Syntax*>& conjuncts) {
  if (condition.kind != Syntax::Kind::kOperator || condition.word != "and") return conjuncts.push_back(&condition);
  for (const Syntax& operand : condition.operands) list_conjuncts(operand, conjuncts);
}

bool has_subquery(const Syntax& syntax) {
  bool has_any = syntax.query != nullptr;
  for_each_part(syntax, [&](const Syntax& part) { has_any = has_any || has_subquery(part); });
  return has_any;
}

// Whether it could be a join's key, without which the rows below might be a vast product.
bool may_be_key(const Expression& conjunct) {
  const std::optional<Equality> equality = as_equality(conjunct);
  return equality && !columns_of(equality->sides[0]).empty() && !columns_of(equality->sides[1]).empty();
}

bool has_one_row(const Node& rows) {
  if (rows.as<logical::Project>() != nullptr) return has_one_row(rows.inputs[0]);
  if (const auto* values = rows.as<logical::Values>()) return values->rows.size() == 1;
  const auto* aggregate = rows.as<logical::Aggregate>();
  return aggregate != nullptr && aggregate->groups.empty();
}

Expression count_of(ColumnTable& columns, logical::Aggregate& totals, std::optional<ColumnId> argument) {
  return columns.value_of(
      add_call(columns, totals, {argument ? Function::kCount : Function::kCountRows, argument}, "count"));
}

Expression exceeds(Expression count, std::int64_t most) {
  return compared(std::move(count), Comparison::kGreater, whole_constant(most));
}

}  // namespace

// What cannot fail comes before the subqueries, so that they see few rows. What can fail waits for those before it.
void ExpressionBinder::filter_by(const Syntax& condition) {
  std::vector<const Syntax*> conjuncts;
  list_conjuncts(condition, conjuncts);
  logical::Filter first;
  std::map<const Syntax*, Expression> waiting;
  bool follows_subquery = false;
  for (const Syntax* conjunct : conjuncts) {
    follows_subquery |= has_subquery(*conjunct);
    if (has_subquery(*conjunct)) continue;
    std::vector<Expression> parts;
    for (Expression& part : factored_conjuncts(bind_condition(*conjunct)))
      (follows_subquery && may_fail(part) && !may_be_key(part) ? parts : first.conjuncts).push_back(std::move(part));
    waiting[conjunct] = connected(Op::kAnd, std::move(parts));
  }
  Node& rows = *rows_[0];
  rows = above(std::move(rows), std::move(first));
  for (const Syntax* conjunct : conjuncts) {
    if (!waiting.contains(conjunct) && join_as_filter(*conjunct)) continue;
    logical::Filter filter{
        factored_conjuncts(waiting.contains(conjunct) ? waiting[conjunct] : bind_condition(*conjunct))};
    if (auto* last = rows.as<logical::Filter>()) {
      std::ranges::move(filter.conjuncts, std::back_inserter(last->conjuncts));
    } else {
      rows = above(std::move(rows), std::move(filter));
    }
  }
}

bool ExpressionBinder::join_as_filter(const Syntax& conjunct) {
  const bool is_negated = conjunct.kind == Syntax::Kind::kOperator && conjunct.word == "not";
  const Syntax& test = is_negated ? conjunct.operands[0] : conjunct;
  const bool is_in = test.kind == Syntax::Kind::kInSubquery;
  if (!is_in && test.kind != Syntax::Kind::kExists) return false;
  const Values tested = is_in ? tested_by(test) : Values();
  Result subquery = subquery_of(test);
  std::optional<Result> again = is_in && is_negated ? std::optional(context.read_again(subquery)) : std::nullopt;
  logical::Filter equal{is_in ? equalities(tested, subquery) : std::vector<Expression>()};
  logical::join_subquery(context.plan, *rows_[0], is_negated ? JoinType::kAnti : JoinType::kSemi,
                         above(std::move(subquery.rows), std::move(equal)));
  if (!again) return true;
  Expression is_certain = negation(may_be_in(tested, std::move(*again), test.text));
  is_certain.text = brief(conjunct.text);
  *rows_[0] = above(std::move(*rows_[0]), logical::Filter{{std::move(is_certain)}});
  return true;
}

Result ExpressionBinder::subquery_of(const Syntax& syntax) {
  Result subquery = bind_query(context, *syntax.query, this);
  if (syntax.kind == Syntax::Kind::kExists) return subquery;
  const bool tests_row = !syntax.operands.empty() && syntax.operands[0].kind == Syntax::Kind::kRow;
  const std::size_t wanted = tests_row ? syntax.operands[0].operands.size() : 1;
  if (subquery.values.size() != wanted) {
    context.refuse(syntax.query->text, fmt::format("this subquery has {}, and must have {}",
                                                   counted(subquery.values.size(), "column"), wanted));
  }
  if (syntax.kind == Syntax::Kind::kInSubquery) context.compute(subquery);
  return subquery;
}

Values ExpressionBinder::tested_by(const Syntax& in) {
  const Syntax& tested = in.operands[0];
  Values values = tested.kind == Syntax::Kind::kRow ? bind_operands(tested) : bind_operands(in);
  for (Value& value : values) value = regrouped(std::move(value));
  return values;
}

std::vector<Expression> ExpressionBinder::equalities(const Values& tested, const Result& subquery) {
  std::vector<Expression> all;
  for (std::size_t at = 0; at < tested.size(); ++at) {
    all.push_back(compare(context.typer, context.plan.columns, tested[at], Comparison::kEqual, subquery.values[at]));
    all.back().text = brief(tested[at].text) + " = " + brief(subquery.values[at].text);
  }
  return all;
}

Node& ExpressionBinder::rows_for(const Node& subquery, std::string_view text) {
  if (rows_.empty()) context.refuse(text, "a subquery cannot stand here");
  if (rows_.size() == 1) return *rows_[0];
  const IdSet needed = free_columns(subquery);
  const auto lacks_all = [&](const Node* rows) {
    return std::ranges::none_of(offered_by(*rows), [&](ColumnId column) { return needed.contains(column); });
  };
  if (lacks_all(rows_[1])) return *rows_[0];
  if (lacks_all(rows_[0])) return *rows_[1];
  context.refuse(text, "in the ON of an outer, semi or anti join, a subquery that reads both sides is not supported");
}

Value ExpressionBinder::bind_subquery(const Syntax& syntax) {
  if (syntax.kind == Syntax::Kind::kInSubquery) return {is_in(syntax)};
  Result subquery = subquery_of(syntax);
  if (syntax.kind == Syntax::Kind::kExists) return {exists(std::move(subquery.rows), syntax.text)};
  return scalar_of(std::move(subquery), syntax.text);
}

// Several rows are a fault only where the value is used.
Value ExpressionBinder::scalar_of(Result subquery, std::string_view text) {
  ColumnTable& columns = context.plan.columns;
  Value& value = subquery.values[0];
  if (!has_one_row(subquery.rows)) {
    const ColumnId column = context.compute(subquery)[0];
    logical::Aggregate totals;
    const Expression rows = count_of(columns, totals, {});
    const ColumnId any = add_call(
        columns, totals, {is_held_as_decimal(value.type()) ? Function::kMin : Function::kMinText, column}, "min");
    columns.replace(any, columns.group(column));
    const Expression several{.op = Op::kSeveralRows, .type = value.type(), .operands = {rows}};
    value.expression = only_if(negation(exceeds(rows, 1)), columns.value_of(any));
    value.expression.operands.back() = several;
    value.expression.is_always_null = false;
    subquery.rows = above(std::move(subquery.rows), std::move(totals));
  }
  value.expression.text = brief(text);
  // A column can be a join's key, where an expression that may fail cannot.
  if (!reads_only(value.expression, offered_by(subquery.rows)) || free_columns(subquery.rows).empty())
    context.compute(subquery);
  Node& rows = rows_for(subquery.rows, text);
  logical::join_one_row(context.plan, rows, std::move(subquery.rows));
  return value;
}

Expression ExpressionBinder::exists(Node subquery, std::string_view text) {
  logical::Aggregate totals;
  Expression count = count_of(context.plan.columns, totals, {});
  Node& rows = rows_for(subquery, text);
  logical::join_one_row(context.plan, rows, above(std::move(subquery), std::move(totals)));
  return exceeds(std::move(count), 0);
}

// Whether some row could be equal if its nulls, or those of the tested values, were known. It has a meaning only where
// no row is equal.
Expression ExpressionBinder::may_be_in(const Values& tested, Result subquery, std::string_view text) {
  if (tested.size() != 1) {
    std::vector<Expression> may_be_equal = equalities(tested, subquery);
    for (Expression& part : may_be_equal) part = coalesced(std::move(part), truth_constant(true));
    return exists(above(std::move(subquery.rows), logical::Filter{std::move(may_be_equal)}), text);
  }
  logical::Aggregate totals;
  const Expression count = count_of(context.plan.columns, totals, {});
  const Expression values = count_of(context.plan.columns, totals, subquery.values[0].expression.column);
  Node& rows = rows_for(subquery.rows, text);
  logical::join_one_row(context.plan, rows, above(std::move(subquery.rows), std::move(totals)));
  const Expression is_null = null_test(context.typer.copy_of(tested[0].term()).value);
  return connected(Op::kOr,
                   {compared(count, Comparison::kGreater, values), connected(Op::kAnd, {exceeds(count, 0), is_null})});
}

Expression ExpressionBinder::is_in(const Syntax& in) {
  const Values tested = tested_by(in);
  Result subquery = subquery_of(in);
  Result again = context.read_again(subquery);
  logical::Filter equal{equalities(tested, subquery)};
  const Expression is_found = exists(above(std::move(subquery.rows), std::move(equal)), in.text);
  const Expression is_open = may_be_in(tested, std::move(again), in.text);
  return connected(Op::kOr, {is_found, connected(Op::kAnd, {is_open, constant_of(Type::kBool, {})})});
}

}  // namespace saltjoin::sql
