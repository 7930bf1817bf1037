#include "sql/bind/generators.hpp"

#include "job/message.hpp"
#include "logical/functions.hpp"
#include "logical/nested_functions.hpp"
#include "sql/bind/query_binder.hpp"

namespace saltjoin::sql {

bool is_generator(const Syntax& call) {
  const FunctionInfo* const function = call.kind == Syntax::Kind::kCall ? function_named(call.word) : nullptr;
  return function != nullptr && function->name().ends_with("explode");
}

std::vector<ScopeColumn> bind_generator(ExpressionBinder& binder, Node& rows, const Syntax& call, const Names& names,
                                        bool keeps_empty) {
  Context& context = binder.context;
  ColumnTable& columns = context.plan.columns;
  if (!is_generator(call))
    context.refuse(call.text, "the table function " + printable(call.word) + " is not supported");
  check_arguments(context, call, 1, 1);
  check_no_clauses(context, call);
  const bool has_index = call.word.starts_with("pos");
  // Only the number of the names tells whether untyped JSON is meant as a map.
  const Holder untyped_is = names.size() == (has_index ? 3 : 2) ? Holder::kMap : Holder::kList;
  Container container = container_of(context.typer, binder.bind(call.operands[0]).term(), untyped_is);
  container.json.value.text = brief(call.operands[0].text);

  const std::string name = printable(brief(call.text));
  const ColumnInfo token{.name = name, .type = {.kind = ColumnType::Kind::kText}, .value_type = Type::kText};
  const logical::Unnest unnest{
      .source = context.compute(rows, value_of(std::move(container.json))),
      .keeps_empty = keeps_empty || call.word.ends_with("_outer"),
      .position = columns.add_position(),
      .index =
          columns.add({.name = name, .type = integer_type(32), .value_type = Type::kDecimal, .has_one_scale = true}),
      .key = columns.add(token),
      .item = columns.add(token)};
  rows = above(std::move(rows), unnest);

  Result made;
  const auto add = [&made](std::string usual_name, Value value) {
    made.names.push_back(std::move(usual_name));
    made.values.push_back(std::move(value));
  };
  const auto read = [&](ColumnId column, const ItemType& type) {
    return typed_value(value_in(context.typer, {columns.value_of(column), call.text}, type));
  };
  if (has_index) add("pos", context.value_of(unnest.index, call.text, NumberType::integer(32)));
  if (container.is_map) add("key", read(unnest.key, container.keys));
  add(container.is_map ? "value" : "col", read(unnest.item, container.items));
  rename_columns(context, made, names);
  for (std::size_t at = 0; at < made.values.size(); ++at) made.values[at].expression.text = brief(made.names[at]);
  made.rows = std::move(rows);
  Scope scope = scope_of(context, made, "");
  rows = std::move(made.rows);
  return std::move(scope.columns);
}

}  // namespace saltjoin::sql
