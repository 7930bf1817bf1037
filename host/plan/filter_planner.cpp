#include "plan/filter_planner.hpp"

#include <algorithm>

#include "logical/constants.hpp"
#include "plan/node_planner.hpp"

namespace saltjoin {
namespace {

bool keeps_only_one(const Expression& conjunct, ColumnId number) {
  if (conjunct.op != Op::kCompare) return false;
  const Expression& left = conjunct.operands[0];
  const Expression& right = conjunct.operands[1];
  if (left.op != Op::kColumn || left.column != number || !is_constant(right)) return false;
  if (conjunct.comparison == Comparison::kLess) return right.constant == whole_constant(2).constant;
  return (conjunct.comparison == Comparison::kEqual || conjunct.comparison == Comparison::kLessOrEqual) &&
         right.constant == whole_constant(1).constant;
}

}  // namespace

PlanNode filtered_before_casts(PlanNode rows, FilterNode filter) {
  if (!std::holds_alternative<CastNode>(rows.op)) return above(std::move(rows), std::move(filter));
  CastNode later = std::get<CastNode>(std::move(rows.op));
  rows = PlanNode(std::move(rows.inputs[0]));
  for (Expression& conjunct : std::exchange(filter.conjuncts, {})) {
    CastNode needed{later.position, {}, later.point, later.thousands};
    for (const ColumnId column : columns_of(conjunct)) needed.columns.insert(later.columns.extract(column));
    if (!needed.columns.empty()) rows = above(std::move(rows), std::move(needed));
    if (!std::holds_alternative<FilterNode>(rows.op)) rows = above(std::move(rows), FilterNode(filter));
    std::get<FilterNode>(rows.op).conjuncts.push_back(std::move(conjunct));
  }
  if (later.columns.empty()) return rows;
  return above(std::move(rows), std::move(later));
}

void note_first_rows(PlanNode& rows, const FilterNode& filter) {
  auto* window = std::get_if<WindowNode>(&rows.op);
  if (window == nullptr && std::holds_alternative<ComputeNode>(rows.op) &&
      std::get<ComputeNode>(rows.op).checks.empty())
    window = std::get_if<WindowNode>(&rows.inputs[0].op);
  if (window == nullptr || window->partition_keys == 0 || window->calls.size() != 1) return;
  const logical::Window::Call& call = window->calls[0].asked;
  window->gives_only_first_rows =
      call.function == logical::WindowFunction::kRowNumber && window->operands.empty() &&
      std::ranges::any_of(filter.conjuncts, [&](const Expression& each) { return keeps_only_one(each, call.result); });
}

}  // namespace saltjoin
