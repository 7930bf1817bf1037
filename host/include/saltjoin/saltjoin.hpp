// Runs saltjoin's jobs from C++. Link with `find_package(saltjoin)` and `saltjoin::saltjoin`.
#pragma once

#include <string>

#include "saltjoin/counters.hpp"
#include "saltjoin/error.hpp"
#include "saltjoin/job.hpp"
#include "saltjoin/run_options.hpp"

namespace saltjoin {

// Runs the job to its end and publishes its outputs, or throws Error and publishes none. Prints no messages.
__attribute__((visibility("default"))) Counters run(const Job& job);

// The same, with warnings, progress and cancelling. After a failure too, `counters` holds what was counted so far.
__attribute__((visibility("default"))) void run(const Job& job, const RunOptions& options, Counters& counters);

// The job's plan, as --explain prints it. It reads only the start of each input, and writes nothing.
__attribute__((visibility("default"))) std::string explain(const Job& job, const RunOptions& options = {});

}  // namespace saltjoin
