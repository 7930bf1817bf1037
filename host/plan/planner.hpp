// Turns a bound query into a plan.
#pragma once

#include <cstddef>
#include <span>

#include "plan/plan.hpp"

namespace saltjoin {

// Which side each join indexes.
enum class BuildSides : std::uint8_t {
  kBest,
  kRight,  // And no input is read twice. A cluster's stages need this.
  kOther,  // The one that kBest would not take, for a second opinion.
};

// The job that a plan is made for.
struct BoundJob {
  const Job& job;
  const Query& query;
  std::span<const SourceInfo> sources;
  BuildSides build_sides = BuildSides::kBest;
};

Plan make_plan(const BoundJob& bound);

// The joins alone, without side files.
PlanNode plan_joins(const BoundJob& bound);

// For --max-rows: the joins alone, which write nothing, and stop as soon as it is sure that they give too many rows.
PlanNode plan_row_count(const BoundJob& bound);

// The keys that enter a join, for counting them. In a job without a join, its group columns are the left side's key.
struct KeySources {
  std::vector<PlanNode> rows;  // The left side, then the right if there is one.
  std::vector<std::vector<OutputColumn>> keys;
  std::vector<Type> types;  // Of the key's parts.
};
KeySources plan_keys(const BoundJob& bound, std::size_t step);

// --partitions and --salts N imply a repartition.
bool asks_for_partitions(const Execution& execution);
KeyNormalization key_normalization(const Job& job);
// A column as a message shows it, in a form that could be typed.
std::string name_of(const BoundJob& bound, InputColumn column);

}  // namespace saltjoin
