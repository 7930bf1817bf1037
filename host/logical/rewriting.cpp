#include "logical/rewriting.hpp"

#include <algorithm>
#include <functional>

#include "job/message.hpp"
#include "logical/predicates.hpp"
#include "logical/properties.hpp"

namespace saltjoin::logical {
namespace {

// Copies of copies could double a plan again and again.
constexpr std::size_t kMostPlanColumns = 4'000'000;
constexpr std::uint32_t kMostPlanJoins = 5'000;
constexpr std::size_t kMostSharedPositions = 10'000;

[[noreturn]] void refuse_size() { fail_usage("the query is too large, once its views and subqueries are written out"); }

// Calls `visit` with each expression of the node, which may be constant.
template <typename AnyNode, typename Visit>
void visit_expressions(AnyNode& node, const Visit& visit) {
  if (auto* filter = node.template as<Filter>()) std::ranges::for_each(filter->conjuncts, visit);
  if (auto* join = node.template as<Join>()) std::ranges::for_each(join->on, visit);
  if (auto* project = node.template as<Project>()) std::ranges::for_each(project->items, visit, &Project::Item::value);
}

// The same for the columns that it reads outside of expressions, other than as the choices of a column.
template <typename AnyNode, typename Visit>
void visit_reads(AnyNode& node, const Visit& visit) {
  const auto visit_if_any = [&](auto& column) {
    if (column) visit(*column);
  };
  if (auto* join = node.template as<Join>()) {
    for (auto& side : join->sides) {
      std::ranges::for_each(side.key, visit);
      if (side.unmatched) std::ranges::for_each(side.unmatched->columns, visit);
    }
    for (auto& condition : join->conditions) std::ranges::for_each(condition.sides, visit);
  } else if (auto* aggregate = node.template as<Aggregate>()) {
    std::ranges::for_each(aggregate->groups, visit, &Aggregate::Group::source);
    std::ranges::for_each(aggregate->calls, visit_if_any, &Aggregate::Call::argument);
  } else if (auto* sort = node.template as<Sort>()) {
    std::ranges::for_each(sort->keys, visit, &OrderKey::column);
  } else if (auto* distinct = node.template as<Distinct>()) {
    std::ranges::for_each(distinct->columns, visit);
    std::ranges::for_each(distinct->order, visit, &OrderKey::column);
  } else if (auto* unnest = node.template as<Unnest>()) {
    visit(unnest->source);
  } else if (auto* window = node.template as<Window>()) {
    std::ranges::for_each(window->partition, visit);
    std::ranges::for_each(window->order, visit, &OrderKey::column);
    for (auto& call : window->calls) {
      visit_if_any(call.argument);
      visit_if_any(call.fallback);
      visit_if_any(call.sort_key);
      for (auto& bound : call.frame) {
        if (bound.kind == FrameBound::Kind::kValue) visit(bound.value);
      }
    }
  }
}

// The same for the columns that it makes, but for positions and the fields of a scan.
template <typename AnyNode, typename Visit>
void visit_made(AnyNode& node, const Visit& visit) {
  if (auto* values = node.template as<Values>()) std::ranges::for_each(values->columns, visit);
  if (auto* project = node.template as<Project>()) std::ranges::for_each(project->items, visit, &Project::Item::column);
  if (auto* join = node.template as<Join>()) std::ranges::for_each(join->merged, visit);
  if (auto* window = node.template as<Window>()) std::ranges::for_each(window->calls, visit, &Window::Call::result);
  if (auto* all = node.template as<UnionAll>()) std::ranges::for_each(all->columns, visit);
  if (auto* reference = node.template as<Reference>()) std::ranges::for_each(reference->columns, visit);
  if (auto* random = node.template as<Random>()) visit(random->result);
  if (auto* unnest = node.template as<Unnest>()) {
    for (auto* column : {&unnest->index, &unnest->key, &unnest->item}) visit(*column);
  }
  if (auto* aggregate = node.template as<Aggregate>()) {
    std::ranges::for_each(aggregate->groups, visit, &Aggregate::Group::result);
    std::ranges::for_each(aggregate->calls, visit, &Aggregate::Call::result);
  }
}

// Gives new ids to all that is made in the node or below it.
void renumber(Plan& plan, Node& top, Renaming& renaming) {
  const auto renew = [&](ColumnId& column) {
    ColumnInfo info = plan.columns[column];
    for (ColumnId& choice : info.choices) choice = renamed(renaming, choice);
    for (ColumnId& position : info.blamed) position = renamed(renaming, position);
    const ColumnId old = column;
    renaming[old] = column = plan.columns.add(std::move(info));
  };
  for_each_node(top, [&](Node& node) {
    rename_reads(node, renaming);
    if (auto* values = node.as<Values>()) renew(values->position);
    if (auto* all = node.as<UnionAll>()) renew(all->position);
    if (auto* unnest = node.as<Unnest>()) renew(unnest->position);
    if (auto* reference = node.as<Reference>()) std::ranges::for_each(reference->row_id, renew);
    if (auto* scan = node.as<Scan>()) {
      renew(scan->position);
      ColumnIds fields(scan->fields.begin(), scan->fields.end());
      std::ranges::for_each(fields, renew);
      scan->fields = {fields.begin(), fields.end()};
    }
    visit_made(node, renew);
  });
  if (plan.columns.size() > kMostPlanColumns || plan.joins > kMostPlanJoins) refuse_size();
}

bool casts_or_divides(const Expression& value) {
  constexpr std::array kOps{Op::kDivide,     Op::kFloatDivide, Op::kQuotient,       Op::kWholeQuotient, Op::kFitDecimal,
                            Op::kFitInteger, Op::kRemainder,   Op::kFloatRemainder, Op::kParseTime};
  return (std::ranges::count(kOps, value.op) != 0 && node_may_fail(value)) ||
         std::ranges::any_of(value.operands, casts_or_divides);
}

}  // namespace

bool has_guarded_faults(const Node& top) {
  bool has_any = false;
  for_each_node(top, [&](const Node& node) {
    visit_expressions(node, [&](const Expression& value) { has_any |= casts_or_divides(value); });
  });
  return has_any;
}

void rename(Expression& expression, const Renaming& renaming) {
  if (expression.op == Op::kColumn) expression.column = renamed(renaming, expression.column);
  for (Expression& operand : expression.operands) rename(operand, renaming);
}

ColumnIds made_by(const Node& node) {
  if (const Scan* scan = node.as<Scan>()) return {scan->fields.begin(), scan->fields.end()};
  ColumnIds columns;
  visit_made(node, [&](ColumnId column) { columns.push_back(column); });
  return columns;
}

IdSet read_by(const Node& node) {
  IdSet columns;
  visit_reads(node, [&](ColumnId column) { columns.insert(column); });
  visit_expressions(node, [&](const Expression& expression) {
    for (const ColumnId column : columns_of(expression)) columns.insert(column);
  });
  return columns;
}

void rename_reads(Node& node, const Renaming& renaming) {
  visit_reads(node, [&](ColumnId& column) { column = renamed(renaming, column); });
  visit_expressions(node, [&](Expression& expression) { rename(expression, renaming); });
}

void drop_side_files(Node& node) {
  if (Scan* scan = node.as<Scan>()) scan->rejects.clear();
  if (Join* join = node.as<Join>()) {
    for (JoinInput& side : join->sides) side.unmatched.reset();
  }
}

Node renumbered(Plan& plan, Node node, Renaming& renaming) {
  renumber(plan, node, renaming);
  return node;
}

Node copy_of(Plan& plan, Node node, Renaming& renaming) {
  for_each_node(node, [&](Node& below) {
    drop_side_files(below);
    Join* join = below.as<Join>();
    if (join == nullptr) return;
    join->number = plan.joins++;
    for (JoinInput& side : join->sides) side.max_unmatched.reset();
  });
  return renumbered(plan, std::move(node), renaming);
}

void share_in_place(Plan& plan, Node& rows) {
  if (rows.as<Reference>() != nullptr) return;
  const IdSet offered = offered_by(rows);
  Reference reference{plan.shared.size(), row_id_of(rows), {offered.begin(), offered.end()}};
  if (reference.row_id.size() > kMostSharedPositions) refuse_size();
  Renaming renaming;
  renumber(plan, rows, renaming);
  for (const ColumnIds* columns : {&reference.row_id, &reference.columns}) {
    for (const ColumnId column : *columns) {
      ColumnInfo info = plan.columns[column];
      if (info.origin != Origin::kPosition) info.origin = Origin::kCopied;
      info.choices = {renaming.at(column)};
      plan.columns.replace(column, std::move(info));
    }
  }
  const std::optional<double> expected_rows = rows.expected_rows;
  share(plan, std::exchange(rows, {.op = std::move(reference), .expected_rows = expected_rows}));
}

Relation read_again(Plan& plan, Node& rows, const ColumnIds& columns) {
  if (scan_of(rows) == nullptr && free_columns(rows).empty()) share_in_place(plan, rows);
  Renaming renaming;
  Relation copy{copy_of(plan, rows, renaming)};
  for (const ColumnId column : columns) copy.columns.push_back(renaming.at(column));
  return copy;
}

std::vector<Expression> same_values(const Plan& plan, const ColumnIds& own, const ColumnIds& others) {
  std::vector<Expression> equalities;
  for (std::size_t at = 0; at < own.size(); ++at)
    equalities.push_back(null_safe_equality(plan.columns.value_of(own[at]), plan.columns.value_of(others[at])));
  return equalities;
}

Expression number_rows(Plan& plan, Node& rows, ColumnIds partition, std::vector<OrderKey> order) {
  const ColumnId number = plan.columns.add(plan.columns.measure(Function::kCountRows, {}, "row_number()"));
  rows = above(std::move(rows),
               Window{.partition = std::move(partition), .order = std::move(order), .calls = {{.result = number}}});
  return plan.columns.value_of(number);
}

Relation distinct_rows(Plan& plan, Relation rows) {
  Aggregate groups;
  for (ColumnId& column : rows.columns) column = add_group(plan.columns, groups, column);
  // Without a column all rows are equal, but there may be none.
  if (rows.columns.empty()) return {above(std::move(rows.rows), Limit{1, true}), {}};
  return {above(std::move(rows.rows), std::move(groups)), std::move(rows.columns)};
}

}  // namespace saltjoin::logical
