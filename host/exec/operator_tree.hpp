// Makes an operator of each node of a plan, and gives each just what it needs.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "exec/join/join.hpp"
#include "exec/measured.hpp"
#include "exec/shared_result.hpp"
#include "exec/sink.hpp"
#include "exec/source.hpp"
#include "job/warnings.hpp"

namespace saltjoin {

// What a run has learnt that a later decision needs. Decisions never read the counters, which are for people.
struct RunFindings {
  std::uint32_t most_partitions = 0;  // Of any join; 0 if none has repartitioned.
  std::vector<std::uint32_t> scales;  // For each call of a partial aggregation, the most decimals of a value.
};

struct RunContext {
  Runtime& runtime;
  Sources sources;
  Counters& counters;
  Warnings& warnings;
  Targets* targets = nullptr;  // May be null if the plan writes nothing.
  std::function<std::unique_ptr<JoinWatcher>(const JoinNode&, Places)> watch_join;  // May be empty.
};

class OperatorTree {
 public:
  explicit OperatorTree(RunContext context) : context_(std::move(context)) {}

  // Makes the operator of one of the plan's nodes. The plan must outlive the tree, which owns the operator.
  Operator& build(const Plan& plan, const PlanNode& node);
  // Runs the whole plan, and writes its result.
  void write(const Plan& plan);

  // Runs the whole plan, writes nothing, and gives what each operator did.
  std::map<const PlanNode*, Measurement> measure(const Plan& plan);

  [[nodiscard]] const RunFindings& findings() const { return findings_; }

 private:
  struct Built {
    Operator* rows;
    const Scan* scan;  // The one that all its rows come from, if there is just one.
    StreamedScan streamed;
  };

  Built build(const PlanNode& node, Counters& counters);
  Built make(const ScanNode& op, const PlanNode& node, Counters& counters);
  Built make(const CastNode& op, const PlanNode& node, Counters& counters);
  Built make(const FilterNode& op, const PlanNode& node, Counters& counters);
  Built make(const ComputeNode& op, const PlanNode& node, Counters& counters);
  Built make(const TopFilterNode& op, const PlanNode& node, Counters& counters);
  Built make(const DeduplicateNode& op, const PlanNode& node, Counters& counters);
  Built make(const JoinNode& op, const PlanNode& node, Counters& counters);
  Built make(const AggregateNode& op, const PlanNode& node, Counters& counters);
  Built make(const SortNode& op, const PlanNode& node, Counters& counters);
  Built make(const WindowNode& op, const PlanNode& node, Counters& counters);
  Built make(const UnnestNode& op, const PlanNode& node, Counters& counters);
  Built make(const CoalesceNode& op, const PlanNode& node, Counters& counters);
  Built make(const RowNumberNode& op, const PlanNode& node, Counters& counters);
  Built make(const ValuesNode& op, const PlanNode& node, Counters& counters);
  Built make(const UnionNode& op, const PlanNode& node, Counters& counters);
  Built make(const ReferenceNode& op, const PlanNode& node, Counters& counters);
  [[nodiscard]] Places places() const { return {plan_->columns, context_.sources}; }
  template <typename Kind>
  Kind* keep(std::unique_ptr<Kind> made);
  std::unique_ptr<Sink> side_sink(const std::optional<OutputPlan>& output);

  RunContext context_;
  const Plan* plan_ = nullptr;  // The one that is being built.
  RunFindings findings_;
  std::optional<std::map<const PlanNode*, Measurement>> measurements_;
  std::map<std::string, Target*> rejects_;
  std::deque<Counters> unreported_;  // For an input that is read a second time.
  std::map<const PlanNode*, SharedResult> shared_;
  std::vector<std::unique_ptr<Operator>> operators_;
};

}  // namespace saltjoin
