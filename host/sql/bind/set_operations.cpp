#include "sql/bind/set_operations.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/rewriting.hpp"
#include "sql/bind/query_binder.hpp"

namespace saltjoin::sql {
namespace {

void check_width(const Context& context, std::size_t width, std::size_t first_width, std::string_view text) {
  if (width != first_width)
    context.refuse(text, fmt::format("this has {}, and the first has {}", counted(width, "column"), first_width));
}

void unify_columns(Context& context, std::vector<Result>& inputs) {
  for (std::size_t column = 0; column < inputs[0].values.size(); ++column) {
    Values values;
    for (Result& input : inputs) values.push_back(std::move(input.values[column]));
    unify(context.typer, values);
    for (std::size_t input = 0; input < inputs.size(); ++input) inputs[input].values[column] = std::move(values[input]);
  }
}

std::vector<logical::Relation> relations_of(Context& context, std::vector<Result>& inputs) {
  std::vector<logical::Relation> relations;
  for (Result& input : inputs) {
    ColumnIds columns = context.compute(input);
    relations.push_back({std::move(input.rows), std::move(columns)});
  }
  return relations;
}

// With ALL, the copies of each row are numbered on both sides, and a copy matches only that of the same number.
logical::Relation matched(logical::Plan& plan, const Query& query, std::vector<logical::Relation> sides) {
  if (!query.keeps_duplicates) sides[0] = distinct_rows(plan, std::move(sides[0]));
  ColumnIds columns = sides[0].columns;
  for (logical::Relation& side : sides) {
    if (query.keeps_duplicates) side.columns.push_back(number_rows(plan, side.rows, side.columns).column);
  }
  const JoinType type = query.kind == Query::Kind::kIntersect ? JoinType::kSemi : JoinType::kAnti;
  return {joined(plan, type, std::move(sides[0].rows), std::move(sides[1].rows),
                 same_values(plan, sides[0].columns, sides[1].columns)),
          std::move(columns)};
}

}  // namespace

Result bind_set_operation(Context& context, const Query& query, std::vector<Result> inputs) {
  for (std::size_t input = 0; input < inputs.size(); ++input)
    check_width(context, inputs[input].values.size(), inputs[0].values.size(), query.inputs[input].text);
  unify_columns(context, inputs);
  std::vector<logical::Relation> relations = relations_of(context, inputs);
  const bool is_union = query.kind == Query::Kind::kUnion;
  logical::Relation all =
      is_union ? union_all(context.plan, std::move(relations)) : matched(context.plan, query, std::move(relations));
  if (is_union && !query.keeps_duplicates) all = distinct_rows(context.plan, std::move(all));
  Result result{{}, inputs[0].values, inputs[0].names};
  context.adopt(result, std::move(all));
  return result;
}

// Rows that are not all constants become a union.
Result bind_values(Context& context, const Query& query, ExpressionBinder* outer) {
  const Scope none;
  std::vector<Result> rows;
  for (const Syntax& row : query.rows) {
    Result& own = rows.emplace_back();
    ExpressionBinder binder(context, none, outer, {});
    for (const Syntax& value : row.operands) own.values.push_back(binder.bind(value));
    check_width(context, own.values.size(), rows[0].values.size(), row.text);
  }
  unify_columns(context, rows);
  Result result{.values = rows[0].values, .keeps_order = true};
  for (std::size_t column = 0; column < result.values.size(); ++column)
    result.names.push_back(fmt::format("col{}", column + 1));
  rename_columns(context, result, query.column_names);

  std::vector<std::vector<Expression>> constants;
  for (const Result& row : rows) {
    constants.emplace_back();
    for (const Value& value : row.values) constants.back().push_back(value.expression);
  }
  if (std::ranges::all_of(constants, [](const auto& row) { return std::ranges::all_of(row, is_constant); })) {
    context.adopt(result, logical::values(context.plan, result.names, std::move(constants)));
    for (const Value& value : result.values) context.state_type(value);
    return result;
  }
  for (Result& row : rows) row.rows = one_row(context);
  context.adopt(result, union_all(context.plan, relations_of(context, rows)));
  return result;
}

}  // namespace saltjoin::sql
