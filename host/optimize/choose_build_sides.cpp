// Chooses which side each join indexes, by the sizes of the tables below it. A wrong estimate costs only time, since an
// index that outgrows the memory turns into a repartition.
#include <algorithm>

#include "logical/properties.hpp"
#include "optimize/passes.hpp"

namespace saltjoin::logical {
namespace {

std::optional<std::uint64_t> size_of_side(const Plan& plan, const Node& rows) {
  constexpr double kBytesPerRow = 64;
  constexpr double kMostRows = 1e15;
  if (!plan.has_estimates()) return expected_bytes(plan, rows);
  return static_cast<std::uint64_t>(std::min(rows.expected_rows.value_or(kMostRows), kMostRows) * kBytesPerRow);
}

// Where the order of the joined rows does not matter, the smaller side is indexed. A small right side always is, since
// that costs little and its duplicate keys can then be counted.
bool should_index_left(const Plan& plan, const Node& node, const PlanOptions& options) {
  constexpr std::uint64_t kLeastRightBytes = 1 << 20;
  const Join& join = *node.as<Join>();
  if (!join.conditions.empty() || (!join.shortcuts.empty() && join.type != JoinType::kInner)) return false;
  const std::optional<std::uint64_t> left = size_of_side(plan, node.inputs[kLeft]);
  const std::optional<std::uint64_t> right = size_of_side(plan, node.inputs[kRight]);
  // Of the right side of a semi or anti join, an index keeps only the keys.
  const std::uint64_t quarters = makes_pairs(join.type) || !plan.has_estimates() ? 5 : 8;
  const bool is_best = !node.needs_order && left && right && *right >= std::max(*left / 4 * quarters, kLeastRightBytes);
  return is_best != (options.build_sides == BuildSides::kOther);
}

// The left is then read twice, so it must be much the smaller, or have a filter that will make it so.
bool should_filter_by_left_keys(const Plan& plan, const Node& node, const PlanOptions& options) {
  constexpr std::uint64_t kLeastRightBytes = 256 << 10;
  const Join& join = *node.as<Join>();
  const Scan* scan = scan_of(node.inputs[kLeft]);
  if (scan == nullptr || plan.has_estimates() || !plan.tables[scan->table].can_read_twice ||
      options.asks_for_partitions() || keeps_unmatched_right(join.type) || join.sides[kRight].unmatched) {
    return false;
  }
  bool is_filtered = false;
  for_each_node(node.inputs[kLeft], [&](const Node& below) { is_filtered |= below.as<Filter>() != nullptr; });
  const std::uint64_t left = plan.tables[scan->table].expected_bytes.value_or(0);
  return expected_bytes(plan, node.inputs[kRight]).value_or(~std::uint64_t{0}) >=
         std::max((is_filtered ? 1 : 8) * left, kLeastRightBytes);
}

}  // namespace

void choose_build_sides(Plan& plan, const PlanOptions& options) {
  if (options.build_sides == BuildSides::kRight) return;
  for_each_node_of(plan, [&](Node& node) {
    Join* join = node.as<Join>();
    if (join == nullptr || join->stops_early) return;
    join->indexes_left = should_index_left(plan, node, options);
    join->filters_by_left_keys = !join->indexes_left && should_filter_by_left_keys(plan, node, options);
  });
}

}  // namespace saltjoin::logical
