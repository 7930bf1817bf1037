// Runs a join or an aggregation with its warnings, progress, summary and --report.
#pragma once

#include <ostream>

#include "command.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

void run_and_report(const Job& job, const Arguments& arguments, RunOptions options, std::ostream& messages);

}  // namespace saltjoin
