// How a job is shared out: the inputs' formats, each task's bytes, and the stages.
#pragma once

#include "cluster/cluster_files.hpp"
#include "cluster/messages.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin::cluster {

// Checks the job, and refuses what a cluster cannot do.
void check_cluster_job(const Job& job);

// Cuts the job's plan into Spark stages, or refuses its inputs or its output.
Planned plan_stages(const Job& job, const Survey& survey, ClusterFiles& files);

}  // namespace saltjoin::cluster
