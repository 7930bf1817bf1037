#include "plan/prune.hpp"

namespace saltjoin {
namespace {

// What an operator does about the columns that are asked of it or of its siblings.
struct Usage {
  IdSet made;    // Those that it makes itself.
  IdSet needed;  // What it takes of its inputs for that, and for its own work.

  void need(const ColumnIds& columns) { needed.insert(columns.begin(), columns.end()); }

  void need_operands(const Expression& expression, const ColumnIds& row_id) {
    need(columns_of(expression));
    if (may_fail(expression)) need(row_id);
  }

  // Calls `use` with the entry of each asked column that the map has.
  template <typename Map, typename Use>
  void make(const IdSet& asked, const Map& columns, const Use& use) {
    for (const auto& [column, entry] : columns) {
      if (!asked.contains(column)) continue;
      made.insert(column);
      use(entry);
    }
  }

  void make_choices(const IdSet& asked, const ChoicesByColumn& columns) {
    make(asked, columns, [this](const ColumnIds& choices) { need(choices); });
  }

  void make(const IdSet& asked, ColumnId column) {
    if (asked.contains(column)) made.insert(column);
  }
};

void note(const ScanNode& scan, const IdSet& asked, Usage& usage) {
  usage.make(asked, scan.fields, [](const FieldRequest& /*request*/) {});
}

void note(const ValuesNode& node, const IdSet& asked, Usage& usage) {
  usage.make(asked, node.values.position);
  for (const ColumnId column : node.values.columns) usage.make(asked, column);
}

void note(const CastNode& cast, const IdSet& asked, Usage& usage) {
  usage.make(asked, cast.columns, [&](const CastNode::Cast& column) { usage.need({column.text}); });
  usage.need({cast.position});
}

void note(const FilterNode& filter, const IdSet& /*asked*/, Usage& usage) {
  for (const Expression& conjunct : filter.conjuncts) usage.need_operands(conjunct, filter.row_id);
}

void note(const ComputeNode& compute, const IdSet& asked, Usage& usage) {
  usage.make(asked, compute.columns,
             [&](const ComputedColumn& column) { usage.need_operands(column.expression, compute.row_id); });
  for (const Expression& check : compute.checks) usage.need_operands(check, compute.row_id);
}

void note(const CoalesceNode& node, const IdSet& asked, Usage& usage) { usage.make_choices(asked, node.columns); }
void note(const RowNumberNode& node, const IdSet& asked, Usage& usage) { usage.make(asked, node.position); }
void note(const TopFilterNode& top, const IdSet& /*asked*/, Usage& usage) { usage.need({top.column}); }
void note(const SortNode& sort, const IdSet& /*asked*/, Usage& usage) { usage.need(sources_of(sort.keys)); }

void note(const DeduplicateNode& node, const IdSet& /*asked*/, Usage& usage) {
  usage.need(node.key);
  usage.need({node.position});
}

void note(const JoinNode& join, const IdSet& /*asked*/, Usage& usage) {
  for (const JoinSide& side : join.sides) {
    usage.need(side.key);
    if (side.unmatched) usage.need(sources_of(side.unmatched->columns));
    if (!join.conditions.empty()) usage.need(side.row_id);
  }
  for (const JoinCondition& condition : join.conditions)
    usage.need({condition.values[kProbe], condition.values[kBuild], join.build_position});
}

void note(const AggregateNode& aggregate, const IdSet& asked, Usage& usage) {
  usage.make(asked, aggregate.results, [](const AggregateNode::Result& /*result*/) {});
  usage.need(aggregate.columns);
}

void note(const WindowNode& window, const IdSet& asked, Usage& usage) {
  for (const WindowNode::Call& call : window.calls) usage.make(asked, call.asked.result);
  usage.need(sources_of(window.keys));
  usage.need(sources_of(window.operands));
}

void note(const UnnestNode& node, const IdSet& asked, Usage& usage) {
  const logical::Unnest& unnest = node.asked;
  for (const ColumnId column : {unnest.position, unnest.index, unnest.key, unnest.item}) usage.make(asked, column);
  usage.need({unnest.source});
}

void note(const UnionNode& all, const IdSet& asked, Usage& usage) {
  usage.make(asked, all.position);
  usage.make_choices(asked, all.columns);
}

void note(const ReferenceNode& reference, const IdSet& asked, Usage& usage) {
  usage.make_choices(asked, reference.columns);
  for (const ColumnId position : reference.row_id) usage.need(reference.columns.at(position));
}

// A union may have thousands of inputs, so each is asked only for its own columns.
IdSet asked_of_input(const UnionNode& all, std::size_t input, const IdSet& asked) {
  IdSet own;
  for (const auto& [column, choices] : all.columns) {
    if (asked.contains(column)) own.insert(choices[input]);
  }
  for (const ColumnId position : all.row_ids[input]) {
    if (asked.contains(position)) own.insert(position);
  }
  return own;
}

// Each column is made in one place, so a node asks all its inputs for all that it lacks, and each takes what it has.
void prune(PlanNode& node, const IdSet& asked, std::vector<IdSet>& asked_of_shared) {
  Usage usage;
  std::visit([&](const auto& op) { note(op, asked, usage); }, node.op);
  if (const auto* reference = std::get_if<ReferenceNode>(&node.op))
    asked_of_shared[reference->result].merge(usage.needed);
  std::ranges::set_difference(asked, usage.made, std::inserter(usage.needed, usage.needed.end()));
  node.columns = std::move(usage.made);
  const auto* join = std::get_if<JoinNode>(&node.op);
  for (std::size_t at = 0; at < node.inputs.size(); ++at) {
    PlanNode& input = node.inputs[at];
    if (join != nullptr && at > kBuild) {
      prune(input, {join->sides[kProbe].key.begin(), join->sides[kProbe].key.end()}, asked_of_shared);
      continue;
    }
    const auto* all = std::get_if<UnionNode>(&node.op);
    prune(input, all != nullptr ? asked_of_input(*all, at, asked) : usage.needed, asked_of_shared);
    std::ranges::copy_if(input.columns, std::inserter(node.columns, node.columns.end()),
                         [&](ColumnId column) { return asked.contains(column); });
  }
}

}  // namespace

void prune_columns(Plan& plan, const ColumnIds& asked) {
  std::vector<IdSet> asked_of_shared(plan.shared.size());
  prune(plan.root, {asked.begin(), asked.end()}, asked_of_shared);
  for (std::size_t result = plan.shared.size(); result-- != 0;)
    prune(plan.shared[result], asked_of_shared[result], asked_of_shared);
}

}  // namespace saltjoin
