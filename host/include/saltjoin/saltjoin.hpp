// Runs saltjoin's jobs from C++. Link with `find_package(saltjoin)` and `saltjoin::saltjoin`.
#pragma once

#include "saltjoin/counters.hpp"
#include "saltjoin/error.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

// Runs the job to its end and publishes its outputs, or throws Error and publishes none. Prints no messages.
__attribute__((visibility("default"))) Counters run(const Job& job);

}  // namespace saltjoin
