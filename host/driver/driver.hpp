// The driver's jobs. Each throws Error, and checks the job's options before it reads anything.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "job/skew.hpp"
#include "runtime/test_hooks.hpp"
#include "saltjoin/counters.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

class Engine;

// Null if there is no GPU and none was asked for.
std::unique_ptr<Engine> start_gpu(const Execution& execution);

// `counters` holds what was counted so far, also after a failure.
void run_job(const Job& job, const RunOptions& run_options, Counters& counters);

// The job has one input and `key` names its columns, or two inputs and one step.
Skew measure_skew(const Job& job, const std::string& key, std::uint64_t top, const RunOptions& run_options);

}  // namespace saltjoin
