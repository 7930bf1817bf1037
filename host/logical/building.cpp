#include "logical/building.hpp"

#include <algorithm>
#include <map>

#include "job/invariant.hpp"
#include "job/message.hpp"
#include "logical/properties.hpp"
#include "row/number/hashing.hpp"
#include "row/value.hpp"

namespace saltjoin::logical {

Node above(Node input, decltype(Node::op) op) {
  Node node{std::move(op)};
  if (const auto* filter = node.as<Filter>(); filter && filter->conjuncts.empty()) return input;
  if (const auto* project = node.as<Project>(); project && project->items.empty()) return input;
  node.inputs.push_back(std::move(input));
  return node;
}

Node joined(Plan& plan, Node left, Node right, Join join) {
  join.number = plan.joins++;
  Node node = above(std::move(left), std::move(join));
  node.inputs.push_back(std::move(right));
  return node;
}

Node joined(Plan& plan, JoinType type, Node left, Node right, std::vector<Expression> on) {
  return joined(plan, std::move(left), std::move(right), {.type = type, .on = std::move(on)});
}

ColumnId add_item(ColumnTable& columns, Project& project, Expression value) {
  if (value.op == Op::kColumn) return value.column;
  const auto equal = std::ranges::find(project.items, value, &Project::Item::value);
  if (equal != project.items.end()) return equal->column;
  const ColumnId column = columns.add(columns.computed(value));
  project.items.push_back({column, std::move(value)});
  return column;
}

ColumnId add_group(ColumnTable& columns, Aggregate& aggregate, ColumnId source) {
  const auto equal = std::ranges::find(aggregate.groups, source, &Aggregate::Group::source);
  if (equal != aggregate.groups.end()) return equal->result;
  aggregate.groups.push_back({source, columns.add(columns.group(source))});
  return aggregate.groups.back().result;
}

ColumnId add_call(ColumnTable& columns, Aggregate& aggregate, Aggregate::Call call, std::string name) {
  const auto equal = std::ranges::find_if(aggregate.calls, [&](const Aggregate::Call& other) {
    return other.function == call.function && other.argument == call.argument && other.distinct == call.distinct;
  });
  if (equal != aggregate.calls.end()) return equal->result;
  call.result = columns.add(columns.measure(call.function, call.argument, std::move(name)));
  aggregate.calls.push_back(call);
  return call.result;
}

Random new_random(ColumnTable& columns, std::string_view call, std::optional<std::int64_t> seed, std::string_view whole,
                  std::uint64_t number) {
  const std::uint64_t bits = seed ? mixed_with(0, static_cast<std::uint64_t>(*seed))
                                  : mixed_with(std::hash<std::string_view>()(whole), number);
  const ColumnInfo result{
      .name = printable(call), .type = {.kind = ColumnType::Kind::kFloat, .bits = 64}, .value_type = Type::kFloat64};
  return {static_cast<std::int64_t>(bits >> 2), columns.add(result)};  // A short number has 62 bits.
}

Relation values(Plan& plan, const std::vector<std::string>& names, std::vector<std::vector<Expression>> rows) {
  Values node{plan.columns.add_position()};
  for (std::size_t at = 0; at < names.size(); ++at) {
    // A column has the type of a choice among its constants.
    Expression any{.op = Op::kCoalesce, .type = rows[0][at].type, .text = names[at]};
    for (const std::vector<Expression>& row : rows) any.operands.push_back(row[at]);
    adopt_nested_type(any);
    node.columns.push_back(plan.columns.add(plan.columns.computed(any)));
  }
  node.rows = std::move(rows);
  ColumnIds columns = node.columns;
  return {{std::move(node)}, std::move(columns)};
}

Relation union_all(Plan& plan, std::vector<Relation> inputs) {
  UnionAll node{plan.columns.add_position()};
  for (std::size_t at = 0; at < inputs[0].columns.size(); ++at) {
    const Type first = plan.columns[inputs[0].columns[at]].value_type;
    ColumnIds choices;
    for (const Relation& input : inputs) {
      const Type own = plan.columns[choices.emplace_back(input.columns[at])].value_type;
      SJ_ASSERT(own == first || (is_textual(own) && is_textual(first)), "the inputs of a union differ in type");
    }
    node.columns.push_back(plan.columns.add(plan.columns.one_of(Origin::kCopied, choices)));
  }
  Relation all{{node}, node.columns};
  for (Relation& input : inputs) all.rows.inputs.push_back(std::move(input.rows));
  return all;
}

std::size_t share(Plan& plan, Node rows) {
  plan.shared.push_back(std::move(rows));
  return plan.shared.size() - 1;
}

Relation refer_to(Plan& plan, std::size_t result, const ColumnIds& columns) {
  Reference node{result};
  std::map<ColumnId, ColumnId> own_positions;
  for (const ColumnId position : row_id_of(plan.shared[result])) {
    const ColumnInfo copy{.origin = Origin::kPosition, .table = plan.columns[position].table, .choices = {position}};
    own_positions[position] = node.row_id.emplace_back(plan.columns.add(copy));
  }
  for (const ColumnId column : columns) {
    ColumnInfo copy = plan.columns.one_of(Origin::kCopied, {column});
    std::erase_if(copy.blamed, [&](ColumnId position) { return !own_positions.contains(position); });
    for (ColumnId& position : copy.blamed) position = own_positions.at(position);
    node.columns.push_back(plan.columns.add(std::move(copy)));
  }
  return {{node}, node.columns};
}

}  // namespace saltjoin::logical
