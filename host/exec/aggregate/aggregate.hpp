// --group-by and --agg: from joined rows to the result's text.
#pragma once

#include <functional>
#include <vector>

#include "driver/run.hpp"
#include "exec/aggregate/hash_aggregate.hpp"

namespace saltjoin {

void write_totals(Run& run, Target& target, Format format);

// The same in two halves, between which the partials can travel.
using AddRows = std::function<Combined(Task&, const Rows&)>;
using Scales = std::vector<std::uint32_t>;  // For each call, the most decimals of a value.

GroupPlan group_plan(Run& run);
std::vector<OutputColumn> grouped_columns(Run& run);
Scales combine_rows(Run& run, const AddRows& add);
void write_partials(Run& run, Target& target, Format format, const Scales& scales,
                    const std::function<void(HashAggregate&)>& add_partials);

}  // namespace saltjoin
