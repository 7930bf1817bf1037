// A job from its first row to its last, on one engine.
#pragma once

#include "driver/run.hpp"

namespace saltjoin {

Format result_format(const Run& run);
Target& open_result(Run& run);
void write_result(Run& run);

// Under --max-rows it first counts the rows, so that an exploding join is refused before any is written.
void execute(Setup& setup, const Job& job, Engine& engine, Counters& counters, Sinks& sinks);

}  // namespace saltjoin
