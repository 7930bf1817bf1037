#include "exec/operator_tree.hpp"

#include "exec/aggregate/aggregate.hpp"
#include "exec/cast.hpp"
#include "exec/coalesce.hpp"
#include "exec/expressions.hpp"
#include "exec/output_sink.hpp"
#include "exec/row_number.hpp"
#include "exec/sort/deduplicate.hpp"
#include "exec/sort/sort.hpp"
#include "exec/sort/top_filter.hpp"
#include "exec/text/text_reader.hpp"
#include "exec/union_all.hpp"
#include "exec/unnest.hpp"
#include "exec/values.hpp"
#include "exec/window/window.hpp"
#include "plan/output_planner.hpp"

namespace saltjoin {

template <typename Kind>
Kind* OperatorTree::keep(std::unique_ptr<Kind> made) {
  Kind* kept = made.get();
  operators_.push_back(std::move(made));
  return kept;
}

Operator& OperatorTree::build(const Plan& plan, const PlanNode& node) {
  plan_ = &plan;
  return *build(node, context_.counters).rows;
}

OperatorTree::Built OperatorTree::build(const PlanNode& node, Counters& counters) {
  Built built = std::visit([&](const auto& op) { return make(op, node, counters); }, node.op);
  if (measurements_) built.rows = keep(std::make_unique<Measured>(*built.rows, (*measurements_)[&node]));
  return built;
}

OperatorTree::Built OperatorTree::make(const ScanNode& op, const PlanNode& /*node*/, Counters& counters) {
  // Several inputs may share one file for their bad rows.
  Target*& rejects = rejects_[op.rejects];
  if (rejects == nullptr && !op.rejects.empty()) rejects = &context_.targets->open({op.rejects}, kRejectsHeader);
  Scan* scan = keep(context_.sources[op.table]->scan(context_.runtime, op, counters.inputs[op.table], rejects));
  return {scan, scan, [scan](ColumnId column) { return std::vector{std::pair(scan, column)}; }};
}

OperatorTree::Built OperatorTree::make(const CastNode& op, const PlanNode& node, Counters& counters) {
  const Built input = build(node.inputs[0], counters);
  return {keep(std::make_unique<Cast>(context_.runtime, op, *input.rows, places())), input.scan};
}

OperatorTree::Built OperatorTree::make(const FilterNode& op, const PlanNode& node, Counters& counters) {
  const Built input = build(node.inputs[0], counters);
  return {keep(std::make_unique<Filter>(
              context_.runtime, op, *input.rows, ExpressionReports{places(), context_.warnings, counters.bad_numbers},
              op.counted_table ? &counters.inputs[*op.counted_table].filtered_rows : nullptr)),
          input.scan, input.streamed};
}

OperatorTree::Built OperatorTree::make(const ComputeNode& op, const PlanNode& node, Counters& counters) {
  const Built input = build(node.inputs[0], counters);
  return {keep(std::make_unique<Compute>(context_.runtime, op, *input.rows,
                                         ExpressionReports{places(), context_.warnings, counters.bad_numbers})),
          input.scan, input.streamed};
}

OperatorTree::Built OperatorTree::make(const TopFilterNode& op, const PlanNode& node, Counters& counters) {
  const Built input = build(node.inputs[0], counters);
  return {keep(std::make_unique<TopFilter>(context_.runtime, op, *input.rows)), input.scan};
}

OperatorTree::Built OperatorTree::make(const DeduplicateNode& op, const PlanNode& node, Counters& counters) {
  const Built input = build(node.inputs[0], counters);
  return {keep(std::make_unique<Deduplicate>(context_.runtime, op, *input.rows, *context_.sources[op.table],
                                             counters.inputs[op.table].duplicates_dropped)),
          input.scan};
}

std::unique_ptr<Sink> OperatorTree::side_sink(const std::optional<OutputPlan>& output) {
  if (!output) return nullptr;
  return std::make_unique<OutputSink>(context_.runtime, *output, *context_.targets, context_.warnings, nullptr);
}

OperatorTree::Built OperatorTree::make(const JoinNode& op, const PlanNode& node, Counters& counters) {
  const Built probe = build(node.inputs[kProbe], counters);
  const Built indexed = build(node.inputs[kBuild], counters);
  JoinParts parts{
      {probe.rows, indexed.rows}, indexed.scan, node.inputs[kBuild].columns, places(), counters.bad_numbers};
  if (node.inputs.size() > 2) parts.probe_keys = build(node.inputs[2], unreported_.emplace_back(counters)).rows;
  for (const Side side : {kProbe, kBuild}) parts.unmatched[side] = side_sink(op.sides[side].unmatched);
  parts.probe_scans = probe.streamed;
  const bool misses_rows = op.sides[kBuild].keeps_unmatched || std::ranges::any_of(op.sides, [](const JoinSide& side) {
                             return side.unmatched || side.max_unmatched;
                           });
  if (context_.watch_join) parts.watcher = context_.watch_join(op, places());
  // In the pairs of an inner join, a part of the build side's key equals that of the probe side's.
  const ScansOfColumn scans_of = [&op, below = probe.streamed](ColumnId column) {
    const ColumnIds& key = op.sides[kBuild].key;
    const auto part = op.type == JoinType::kInner ? std::ranges::find(key, column) : key.end();
    return below(part == key.end() ? column : op.sides[kProbe].key[part - key.begin()]);
  };
  return {keep(std::make_unique<Join>(context_.runtime, op, std::move(parts), counters.steps[op.number],
                                      findings_.most_partitions)),
          nullptr, misses_rows || !probe.streamed ? nullptr : scans_of};
}

OperatorTree::Built OperatorTree::make(const AggregateNode& op, const PlanNode& node, Counters& counters) {
  return {keep(std::make_unique<Aggregate>(context_.runtime, op, *build(node.inputs[0], counters).rows, places(),
                                           context_.warnings,
                                           AggregateResults{counters.groups, counters.bad_numbers, findings_.scales})),
          nullptr};
}

OperatorTree::Built OperatorTree::make(const SortNode& op, const PlanNode& node, Counters& counters) {
  return {keep(std::make_unique<Sort>(context_.runtime, op, *build(node.inputs[0], counters).rows)), nullptr};
}

OperatorTree::Built OperatorTree::make(const WindowNode& op, const PlanNode& node, Counters& counters) {
  return {keep(std::make_unique<Window>(context_.runtime, op, *build(node.inputs[0], counters).rows)), nullptr};
}

OperatorTree::Built OperatorTree::make(const UnnestNode& op, const PlanNode& node, Counters& counters) {
  return {keep(std::make_unique<Unnest>(context_.runtime, op, *build(node.inputs[0], counters).rows)), nullptr};
}

OperatorTree::Built OperatorTree::make(const CoalesceNode& op, const PlanNode& node, Counters& counters) {
  return {keep(std::make_unique<Coalesce>(op, *build(node.inputs[0], counters).rows)), nullptr};
}

OperatorTree::Built OperatorTree::make(const RowNumberNode& op, const PlanNode& node, Counters& counters) {
  return {keep(std::make_unique<RowNumber>(op, *build(node.inputs[0], counters).rows)), nullptr};
}

OperatorTree::Built OperatorTree::make(const ValuesNode& op, const PlanNode& /*node*/, Counters& /*counters*/) {
  return {keep(std::make_unique<Values>(context_.runtime, op)), nullptr};
}

OperatorTree::Built OperatorTree::make(const UnionNode& op, const PlanNode& node, Counters& counters) {
  std::vector<Operator*> inputs;
  std::vector<ScansOfColumn> streamed;
  for (const PlanNode& input : node.inputs) {
    Built built = build(input, counters);
    inputs.push_back(built.rows);
    streamed.push_back(std::move(built.streamed));
  }
  const auto scans_of = [&op, streamed](ColumnId column) {
    std::vector<std::pair<Scan*, ColumnId>> all;
    for (std::size_t input = 0; input < streamed.size() && op.columns.contains(column); ++input) {
      if (streamed[input]) std::ranges::copy(streamed[input](op.columns.at(column)[input]), std::back_inserter(all));
    }
    return all;
  };
  return {keep(std::make_unique<UnionAll>(op, std::move(inputs))), nullptr, scans_of};
}

OperatorTree::Built OperatorTree::make(const ReferenceNode& op, const PlanNode& /*node*/, Counters& counters) {
  const PlanNode& result = plan_->shared[op.result];
  if (!shared_.contains(&result)) {
    Operator& rows = *build(result, counters).rows;
    shared_.try_emplace(&result, context_.runtime, rows, ColumnIds(result.columns.begin(), result.columns.end()));
  }
  return {keep(std::make_unique<Reference>(op, shared_.at(&result))), nullptr};
}

std::map<const PlanNode*, Measurement> OperatorTree::measure(const Plan& plan) {
  measurements_.emplace();
  Operator& rows = build(plan, plan.root);
  rows.open();
  rows.run(sources_of(plan.result.columns), {context_.runtime.budget.batch_bytes},
           [](Task& /*task*/, const Batch& /*rows*/) {});
  return *measurements_;
}

void OperatorTree::write(const Plan& plan) {
  OutputSink sink(context_.runtime, plan.result, *context_.targets, context_.warnings, &context_.counters);
  // A sink can sort, but only the operator can stop at a limit or drop rows that are not distinct.
  const auto* order = std::get_if<SortNode>(&plan.root.op);
  if (order != nullptr && (order->distinct_keys != 0 || (order->limit && order->keys.empty()))) order = nullptr;
  Operator& rows = build(plan, order != nullptr ? plan.root.inputs[0] : plan.root);
  const RowTraits traits = rows.open();
  if (order != nullptr && must_sort(*order, traits)) sink.sort_by(*order, traits.order);
  rows.run(
      sink.columns(), {sink.best_batch_bytes(), sink.ranges()},
      [&](Task& task, const Batch& batch) { sink.take(task, batch); }, std::bind_front(&OutputSink::take_views, &sink));
  sink.finish();
  context_.counters.given_types = given_types(plan.result);
}

}  // namespace saltjoin
