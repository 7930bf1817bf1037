// A semi or anti join with one inequality beside its key only asks whether some right row of that key passes. The least
// or the greatest value tells that, and for `<>` one of the two does. So the right side becomes a row for each key, and
// no index has to order its rows.
//
//   L semi join R on k and l <> r   =>   L join (k, min(r), max(r) of R by k) on k, where l <> min or l <> max
#include <algorithm>

#include "logical/predicates.hpp"
#include "logical/properties.hpp"
#include "logical/rewriting.hpp"
#include "optimize/join_trees.hpp"
#include "optimize/passes.hpp"

namespace saltjoin::logical {
namespace {

// These are ordered alike everywhere, and no comparison of them can fail.
bool is_plain_column(const Expression& value) {
  return value.op == Op::kColumn && (value.type == Type::kDecimal || value.type == Type::kDate);
}

void rewrite(Plan& plan, Node& node) {
  Join& join = *node.as<Join>();
  const std::array<IdSet, 2> columns = columns_by_side(node);
  std::vector<SplitComparison> key;
  std::vector<SplitComparison> others;
  for (const Expression& conjunct : join.on) {
    const std::optional<SplitComparison> split = split_comparison(conjunct, columns);
    if (!split || split->is_null_safe || !std::ranges::all_of(split->sides, is_plain_column)) return;
    (split->comparison == Comparison::kEqual ? key : others).push_back(*split);
  }
  if (key.empty() || others.size() != 1) return;

  Aggregate groups;
  join.on.clear();
  for (const SplitComparison& part : key) {
    const ColumnId group = add_group(plan.columns, groups, part.sides[kRight].column);
    join.on.push_back(compared(part.sides[kLeft], Comparison::kEqual, plan.columns.value_of(group)));
  }
  const auto& [sides, comparison, is_null_safe] = others[0];
  std::vector<Expression> passes;
  for (const Function function : {Function::kMin, Function::kMax}) {
    if (!holds(comparison, function == Function::kMin ? 1 : -1)) continue;
    const std::string name =
        (function == Function::kMin ? "min(" : "max(") + plan.columns[sides[kRight].column].name + ")";
    const ColumnId extreme = add_call(plan.columns, groups, {function, sides[kRight].column}, name);
    passes.push_back(compared(sides[kLeft], comparison, plan.columns.value_of(extreme)));
  }
  const std::optional<double> right_rows = node.inputs[kRight].expected_rows;
  node.inputs[kRight] = above(std::move(node.inputs[kRight]), std::move(groups));
  node.inputs[kRight].expected_rows = right_rows;

  Expression test = connected(Op::kOr, std::move(passes));
  const bool is_semi = join.type == JoinType::kSemi;
  if (!is_semi) test = negation(coalesced(std::move(test), truth_constant(false)));
  test.text = (is_semi ? "some " : "no ") + plan.columns[sides[kRight].column].name + " passes";
  join.type = is_semi ? JoinType::kInner : JoinType::kLeft;
  const std::optional<double> rows = node.expected_rows;
  node = above(std::move(node), Filter{{std::move(test)}});
  node.expected_rows = rows;
}

}  // namespace

// The rows gain a position, which would change what `rand` draws for them.
void compare_with_extremes(Plan& plan) {
  if (!plan.nodes<Random>().empty()) return;
  for_each_node_of(plan, [&](Node& node) {
    const Join* join = node.as<Join>();
    if (join != nullptr && !makes_pairs(join->type) && !join->is_pinned()) rewrite(plan, node);
  });
}

}  // namespace saltjoin::logical
