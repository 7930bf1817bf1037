#include "exec/aggregate/distinct_counts.hpp"

#include <algorithm>

namespace saltjoin {
namespace {

// A row that only brings a distinct value must not count as a row, so no measure here counts rows.
GroupPlan without_counted_columns(GroupPlan plan, std::uint32_t counted) {
  plan.key.parts -= counted;
  for (Measure& measure : plan.measures) {
    measure.column -= counted;
    if (measure.function == Function::kCountRows) measure.function = Function::kCount;
  }
  return plan;
}

}  // namespace

DistinctCounts::DistinctCounts(Runtime& runtime, const GroupPlan& fine, const std::vector<std::uint32_t>& measures,
                               std::uint64_t budget_bytes)
    : measures_(measures),
      plan_(without_counted_columns(fine, static_cast<std::uint32_t>(measures.size()))),
      values_plan_{runtime.key_plan(plan_.key.parts + 1, true), plan_.row_id_columns},
      groups_(runtime, plan_, budget_bytes) {
  while (measures.size() > 1 && values_.size() < measures.size())
    values_.emplace_back(runtime, values_plan_, budget_bytes);
}

void DistinctCounts::add(Task& task, const Batch& fine) {
  const std::uint32_t parts = plan_.key.parts;
  Batch partials = fine;
  const auto counted = partials.columns.begin() + parts;
  partials.columns.erase(counted, counted + std::ssize(measures_));
  if (measures_.size() != plan_.measures.size()) groups_.add_partials(task, partials);
  for (std::size_t at = 0; at < measures_.size(); ++at) {
    Batch values = partials.first_columns(parts + plan_.row_id_columns);
    values.columns.insert(values.columns.begin() + parts, fine.columns[parts + at]);
    values_.empty() ? count(task, values, measures_[at]) : values_[at].add_partials(task, values);
  }
}

void DistinctCounts::count(Task& task, const Batch& values, std::uint32_t measure) {
  Batch rows = values;
  rows.columns.erase(rows.columns.begin() + plan_.key.parts);
  rows.columns.resize(plan_.width(), task.lane().missing(rows.count));
  rows.columns[plan_.measures[measure].column] = values.columns[plan_.key.parts];
  groups_.add(task, rows);
}

void DistinctCounts::finish(const Consumer& take) {
  for (std::size_t at = 0; at < values_.size(); ++at) {
    values_[at].finish([&](Task& task, const Batch& values) { count(task, values, measures_[at]); });
  }
  groups_.finish(take);
}

}  // namespace saltjoin
