// Runs a join or an aggregation with its warnings, progress, summary and --report.
#pragma once

#include <ostream>

#include "command.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

// Whether the job's plan is wanted in place of its rows.
bool is_explained(const Job& job, const Arguments& arguments);

void run_and_report(const Job& job, const Arguments& arguments, RunOptions options, std::ostream& messages);

// The same, for a caller that wants the counters, also those of a failed job. It knows nothing of --explain.
void run_and_report(const Job& asked, const Arguments& arguments, RunOptions options, std::ostream& messages,
                    Counters& counters);

}  // namespace saltjoin
