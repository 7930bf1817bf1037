// How a job is shared out: the inputs' formats, each task's bytes, and each step's strategy.
#pragma once

#include <functional>
#include <string>

#include "cluster/messages.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin::cluster {

// Checks the job, and refuses what a cluster cannot do.
void check_cluster_job(const Job& job);

// Cuts the job's plan into Spark stages. `reader_of(path)` gives a function that reads bytes of that file.
Planned plan_stages(const Job& job, const Survey& survey, const std::function<ReadAt(const std::string&)>& reader_of);

}  // namespace saltjoin::cluster
