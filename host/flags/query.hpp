// The flags of a job after binding, in the order in which the manual has them apply:
//
//   for each input: --filter;  for each --on: a join;  --where;  --group-by and --agg;  --having;  the result's
//   columns;
//   --distinct-on;  the order;  --limit
//
// lowering.hpp makes a logical plan of it. SQL uses only its scans and its result.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "logical/nodes.hpp"

namespace saltjoin {

struct NamedColumns {
  ColumnIds columns;
  std::vector<std::string> names;
};

// One join of the rows so far with the next input.
struct BoundStep {
  logical::Join join;
  std::array<logical::Project, 2> computed;  // What the join needs of each side.
  // The default columns of the join before this step. Filled only if the step has a file for its unmatched rows.
  NamedColumns unmatched;
};

struct Query {
  ColumnTable columns;
  std::vector<logical::Scan> scans;
  std::vector<std::vector<Expression>> filters;          // For each input.
  std::map<std::uint32_t, ColumnIds> unmatched_columns;  // For each input that has a file for its unmatched rows.
  std::vector<BoundStep> steps;
  std::vector<logical::Random> draws;  // For each joined row.
  std::vector<Expression> where;

  logical::Project aggregated;           // What the aggregation needs of the joined rows.
  std::vector<logical::Window> windows;  // These two serve the aggregates that sort their groups.
  logical::Project picked;
  std::optional<logical::Aggregate> aggregate;
  std::vector<Expression> having;

  logical::Project computed;  // What the result and its order need.
  NamedColumns result;
  bool has_header = false;
  ColumnIds distinct_on;
  std::vector<logical::OrderKey> order_by;

  // The inputs whose rows make up a row after that many steps.
  [[nodiscard]] std::vector<std::uint32_t> present_inputs(std::size_t after_steps) const {
    std::vector<std::uint32_t> inputs{0};
    for (std::uint32_t step = 0; step < after_steps; ++step) {
      if (makes_pairs(steps[step].join.type)) inputs.push_back(step + 1);
    }
    return inputs;
  }
};

}  // namespace saltjoin
