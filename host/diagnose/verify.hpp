// --verify: the job's text goes to temporary files, a second run on the CPU is compared with them, and only then do
// they go to the sinks.
#pragma once

#include "driver/run.hpp"

namespace saltjoin {

void execute_and_verify(Setup& setup, const Job& job, Engine& engine, Counters& counters, Sinks& sinks);

}  // namespace saltjoin
