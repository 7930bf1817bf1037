// Runs one task of a Spark stage on an executor.
#pragma once

#include <cstdint>

#include "cluster/messages.hpp"
#include "cluster/wire.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin::cluster {

// What a task does with the rows that it produces.
enum class Goal : std::uint8_t {
  kSample,  // Their keys are sampled.
  kSend,    // They go to a later stage.
  kWrite,   // They become parts of the result.
};

// Throws only what another attempt may not meet. The report has any other error, since only the driver can tell
// whether the task began at a row.
Report work(const Job& job, Goal goal, const Assignment& assignment, Wire& wire);

}  // namespace saltjoin::cluster
