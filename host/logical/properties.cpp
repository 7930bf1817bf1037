#include "logical/properties.hpp"

#include <algorithm>
#include <span>

#include "logical/rewriting.hpp"

namespace saltjoin::logical {
namespace {

// The inputs whose rows go into those of the node.
std::span<const Node> visible_inputs(const Node& node) {
  const Join* join = node.as<Join>();
  return std::span(node.inputs).first(join != nullptr && !makes_pairs(join->type) ? 1 : node.inputs.size());
}

template <typename Items, typename Project = std::identity>
bool lists(const Items& items, ColumnId column, Project project = {}) {
  return std::ranges::find(items, column, project) != items.end();
}

}  // namespace

ColumnIds row_id_of(const Node& node) {
  if (const auto* scan = node.as<Scan>()) return {scan->position};
  if (const auto* values = node.as<Values>()) return {values->position};
  if (const auto* reference = node.as<Reference>()) return reference->row_id;
  ColumnIds row_id;
  if (const auto* all = node.as<UnionAll>()) row_id.push_back(all->position);
  for (const Node& input : visible_inputs(node)) std::ranges::copy(row_id_of(input), std::back_inserter(row_id));
  if (const auto* unnest = node.as<Unnest>()) row_id.push_back(unnest->position);
  return row_id;
}

bool offers(const Node& node, ColumnId column) {
  if (const auto* scan = node.as<Scan>()) return scan->fields.contains(column);
  if (const auto* values = node.as<Values>()) return lists(values->columns, column);
  if (const auto* reference = node.as<Reference>()) return lists(reference->columns, column);
  if (const auto* all = node.as<UnionAll>()) return lists(all->columns, column);
  if (const auto* aggregate = node.as<Aggregate>()) {
    return lists(aggregate->groups, column, &Aggregate::Group::result) ||
           lists(aggregate->calls, column, &Aggregate::Call::result);
  }
  if (const auto* project = node.as<Project>(); project && lists(project->items, column, &Project::Item::column))
    return true;
  if (const auto* window = node.as<Window>(); window && lists(window->calls, column, &Window::Call::result))
    return true;
  if ((node.as<Unnest>() != nullptr || node.as<Random>() != nullptr) && lists(made_by(node), column)) return true;
  if (const auto* join = node.as<Join>(); join && lists(join->merged, column)) return true;
  return std::ranges::any_of(visible_inputs(node), [&](const Node& input) { return offers(input, column); });
}

IdSet offered_by(const Node& node) {
  IdSet columns;
  const auto collect = [&columns](const Node& below, const auto& again) -> void {
    for (const ColumnId column : made_by(below)) columns.insert(column);
    if (below.as<Aggregate>() != nullptr || below.as<UnionAll>() != nullptr) return;
    for (const Node& input : visible_inputs(below)) again(input, again);
  };
  collect(node, collect);
  return columns;
}

IdSet free_columns(const Node& node) {
  IdSet free;
  for_each_node(node, [&](const Node& below) { free.merge(read_by(below)); });
  for_each_node(node, [&](const Node& below) {
    for (const ColumnId column : made_by(below)) free.erase(column);
  });
  return free;
}

const Node& source_of(const Node& node) {
  return node.as<Filter>() != nullptr || node.as<Project>() != nullptr ? source_of(node.inputs[0]) : node;
}

bool is_ordered(const Node& node) {
  const Node& source = source_of(node);
  return source.as<Sort>() != nullptr || source.as<Limit>() != nullptr;
}

std::vector<OrderKey> order_of(const Node& node) {
  const Node& source = source_of(node);
  if (const Sort* sort = source.as<Sort>()) return sort->keys;
  return source.as<Limit>() != nullptr ? order_of(source.inputs[0]) : std::vector<OrderKey>();
}

// Most joins look rows up, and then their result is no larger than their inputs.
std::optional<std::uint64_t> expected_bytes(const Plan& plan, const Node& node) {
  constexpr std::uint64_t kBytesPerValue = 8;
  if (const auto* scan = node.as<Scan>()) return plan.tables[scan->table].expected_bytes;
  if (const auto* values = node.as<Values>()) return values->rows.size() * values->columns.size() * kBytesPerValue;
  if (const auto* reference = node.as<Reference>()) return expected_bytes(plan, plan.shared[reference->result]);
  if (node.as<Unnest>() != nullptr) return std::nullopt;
  std::uint64_t sum = 0;
  for (const Node& input : visible_inputs(node)) {
    const std::optional<std::uint64_t> bytes = expected_bytes(plan, input);
    if (!bytes) return std::nullopt;
    sum += *bytes;
  }
  return sum;
}

}  // namespace saltjoin::logical
