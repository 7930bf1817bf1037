// A prepared job from its first row to its last, on one engine.
#pragma once

#include "driver/prepared_job.hpp"
#include "exec/sink.hpp"

namespace saltjoin {

// Under --max-rows it first counts the rows, so that an exploding join is refused before any is written. Under
// --verify nothing reaches the targets before a second run has agreed.
void execute(PreparedJob& prepared, Engine& engine, Counters& counters, Targets& targets);

}  // namespace saltjoin
