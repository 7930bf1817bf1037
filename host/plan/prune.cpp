#include "plan/prune.hpp"

#include <algorithm>

namespace saltjoin {
namespace {

using ColumnRefs = std::set<ColumnRef>;

void add_refs(ColumnRefs& refs, const std::vector<OutputColumn>& columns) {
  for (const OutputColumn& column : columns) refs.insert(column.begin(), column.end());
}

// Each of these gives what the operator asks of its input number `input`, if it is asked for `asked`.
ColumnRefs needs(const ScanNode& /*scan*/, std::size_t /*input*/, ColumnRefs asked) { return asked; }

ColumnRefs needs(const DeduplicateNode& deduplicate, std::size_t /*input*/, ColumnRefs asked) {
  add_refs(asked, deduplicate.key);
  add_refs(asked, {position_in(deduplicate.input)});
  return asked;
}

ColumnRefs needs(const JoinNode& join, std::size_t input, ColumnRefs asked) {
  const JoinSide& side = join.sides[input == kBuild ? kBuild : kProbe];
  const bool gives_only_keys = input > kBuild;
  std::erase_if(
      asked, [&](const ColumnRef& ref) { return gives_only_keys || std::ranges::count(side.inputs, ref.input) == 0; });
  add_refs(asked, side.key);
  if (side.unmatched && !gives_only_keys) add_refs(asked, sources_of(side.unmatched->columns));
  return asked;
}

ColumnRefs needs(const AggregateNode& aggregate, std::size_t /*input*/, ColumnRefs asked) {
  asked.clear();
  add_refs(asked, aggregate.columns);
  return asked;
}

ColumnRefs needs(const SortNode& sort, std::size_t /*input*/, ColumnRefs asked) {
  add_refs(asked, sources_of(sort.keys));
  return asked;
}

void prune(PlanNode& node, ColumnRefs asked) {
  node.columns = std::move(asked);
  for (std::size_t input = 0; input < node.inputs.size(); ++input) {
    prune(node.inputs[input], std::visit([&](const auto& op) { return needs(op, input, node.columns); }, node.op));
  }
}

}  // namespace

void prune_columns(PlanNode& node, const std::vector<OutputColumn>& asked) {
  ColumnRefs refs;
  add_refs(refs, asked);
  prune(node, std::move(refs));
}

}  // namespace saltjoin
