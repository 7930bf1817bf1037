#include "cluster/join_strategies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "logical/properties.hpp"

namespace saltjoin::cluster {
namespace {

using logical::kLeft;
using logical::kRight;

// A broadcast that is too large fails the job, where a needless repartition only slows it. So this trusts no estimate
// of what a filter or a grouping drops: rows are as large as their tables, or larger if a join or a list multiplies
// them.
std::uint64_t cautious_bytes(const logical::Plan& plan, const logical::Node& rows) {
  constexpr double kBytesPerRow = 64;
  constexpr double kMostBytes = 1e18;
  if (const auto* reference = rows.as<logical::Reference>())
    return cautious_bytes(plan, plan.shared[reference->result]);
  if (const auto* total = rows.as<logical::Aggregate>(); total != nullptr && total->groups.empty()) return 0;
  if (rows.inputs.empty()) return logical::expected_bytes(plan, rows).value_or(0);
  const auto* join = rows.as<logical::Join>();
  if (join != nullptr && !makes_pairs(join->type)) return cautious_bytes(plan, rows.inputs[kLeft]);
  double bytes = 0;
  for (const logical::Node& input : rows.inputs) bytes += static_cast<double>(cautious_bytes(plan, input));
  if (join != nullptr || rows.as<logical::Unnest>() != nullptr)
    bytes = std::max(bytes, rows.expected_rows.value_or(0) * kBytesPerRow);
  if (const auto* limit = rows.as<logical::Limit>()) {
    constexpr double kBytesPerLongRow = 1024;
    bytes = std::min(bytes, static_cast<double>(limit->rows) * kBytesPerLongRow);
  }
  return static_cast<std::uint64_t>(std::min(bytes, kMostBytes));
}

bool can_broadcast_left(const logical::Join& join) {
  return (join.type == JoinType::kInner || join.type == JoinType::kRight) && join.conditions.empty() &&
         !join.is_pinned();
}

// Empty if nothing but its size could keep the indexed side from being broadcast.
std::string why_rows_must_meet(const logical::Join& join) {
  if (join.indexes_left) return "";
  if (keeps_unmatched_right(join.type) || join.sides[kRight].max_unmatched)
    return fmt::format("the unmatched rows of {} are needed", join.sides[kRight].alias);
  if (join.sides[kLeft].duplicates != Duplicates::kAll)
    return fmt::format("the duplicates of {} must meet", join.sides[kLeft].alias);
  return "";
}

}  // namespace

std::vector<JoinStrategy> choose_join_strategies(logical::Plan& plan, bool must_repartition, std::uint32_t partitions,
                                                 std::uint64_t broadcast_bytes) {
  std::vector<JoinStrategy> strategies(plan.joins);
  for_each_node_of(plan, [&](logical::Node& node) {
    auto* const join = node.as<logical::Join>();
    if (join == nullptr) return;
    const std::array bytes{cautious_bytes(plan, node.inputs[kLeft]), cautious_bytes(plan, node.inputs[kRight])};
    join->indexes_left = plan.has_estimates() && can_broadcast_left(*join) && bytes[kLeft] < bytes[kRight];
    const std::size_t indexed = join->indexes_left ? kLeft : kRight;
    const std::string& alias = join->sides[indexed].alias;
    JoinStrategy& strategy = strategies[join->number];
    strategy = {partitions, must_repartition ? "as asked" : why_rows_must_meet(*join)};
    if (!strategy.reason.empty()) return;
    if (bytes[indexed] > broadcast_bytes) {
      strategy.reason = fmt::format("{} is over the {} that may be broadcast", alias, size_text(broadcast_bytes));
      return;
    }
    strategy = {0, fmt::format("{} has {}, and {} may be broadcast", alias, size_text(bytes[indexed]),
                               size_text(broadcast_bytes))};
    broadcast_bytes -= bytes[indexed];
  });
  return strategies;
}

}  // namespace saltjoin::cluster
