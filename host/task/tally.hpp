// From each task's counters to the job's.
#pragma once

#include "saltjoin/counters.hpp"
#include "saltjoin/job.hpp"
#include "task/messages.hpp"

namespace saltjoin::task {

void add_counters(Counters counters, Report& report);

// Sums the reports, and applies the limits that no one task can.
Outcome finish(const Job& job, const Ending& ending);

}  // namespace saltjoin::task
