// Lets the operator right below a filter spare the work for rows that the filter will drop.
#pragma once

#include "plan/plan.hpp"

namespace saltjoin {

// Puts the filter above the rows. If those are a cast, each conjunct comes after only the casts that it reads, so a
// value in a row that is dropped is never cast, and cannot fail.
PlanNode filtered_before_casts(PlanNode rows, FilterNode filter);

// If the rows are a window's, and the filter keeps only those whose row_number() is 1, tells the window so.
void note_first_rows(PlanNode& rows, const FilterNode& filter);

}  // namespace saltjoin
