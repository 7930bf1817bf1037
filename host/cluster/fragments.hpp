// Cuts a job's physical plan at its exchanges, the places where rows must cross the network: below a join, between the
// two phases of an aggregation, and below a window, a sort or a shared result. What lies between them is a fragment,
// and one task runs it. In a fragment, a scan of what has arrived stands for the operators that other tasks ran.
//
// The driver and every task cut the plan for themselves, so nothing here may depend on the machine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/messages.hpp"
#include "cluster/shuffle_schema.hpp"
#include "exec/join/strategy.hpp"
#include "plan/plan.hpp"

namespace saltjoin::cluster {

struct Fragment {
  PlanNode root;
  std::uint32_t stage = 0;
  ShuffleSchema sent;  // The last fragment writes the result instead.
};

// A join, and the stage that sends it its build side, and its probe side too unless that is a broadcast.
struct CutJoin {
  JoinNode node;
  JoinStrategy strategy;
  std::uint32_t stage = 0;
};

// A scan of table `tables + N` reads the rows of fragment N. Stages and fragments each come after those that they read.
struct CutPlan {
  Plan plan;  // Without a root. Each of its shared results is such a scan.
  std::uint32_t tables = 0;
  std::vector<Fragment> fragments;
  std::vector<PlannedStage> stages;
  std::vector<CutJoin> joins;  // By number.

  // The plan that a task of that feed runs.
  [[nodiscard]] Plan plan_for(const Feed& feed, const std::vector<PlannedStage>& earlier) const;
  // Differs between two plans whose tasks would misread each other's rows.
  [[nodiscard]] std::string fingerprint() const;
};

// Uses the settings of `settled`, and not its stages.
CutPlan cut_plan(logical::Plan plan, const Execution& execution, const Stages& settled);

}  // namespace saltjoin::cluster
