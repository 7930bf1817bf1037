// Merges the counters and warnings of all tasks into those of the job.
#pragma once

#include "cluster/messages.hpp"
#include "saltjoin/counters.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin::cluster {

void add_counters(Counters counters, Report& report);

// Sums the reports, and applies the limits that no one task can.
Outcome finish(const Job& job, const Ending& ending);

}  // namespace saltjoin::cluster
