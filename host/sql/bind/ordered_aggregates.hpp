// The aggregates that depend on an order of their rows: first, last, min_by, max_by, the percentiles and the lists.
//
// A window below the aggregation sorts each group, and gives every row the answer or its rank. A plain minimum then
// takes that out of the group. So they spill as a sort does, and no number of threads changes them.
#pragma once

#include <optional>

#include "sql/bind/aggregate_functions.hpp"

namespace saltjoin::sql {

bool is_ordered_aggregate(const Syntax& call);

// It also takes `approx_count_distinct` in a window. `filter` is the call's FILTER, if it has one.
Value bind_ordered_aggregate(ExpressionBinder& binder, const Syntax& call, Totals& totals,
                             std::optional<Expression> filter);

}  // namespace saltjoin::sql
