// What can be said about a job from its options alone, before any input is read.
#pragma once

#include <vector>

#include "job/schema.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

// Refuses options that contradict each other.
void check_job(const Job& job);
std::vector<HeaderRequest> header_requests(const Job& job);

}  // namespace saltjoin
