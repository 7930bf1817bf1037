// The driver, the tasks and the end of a job must all have the same plan, though only the driver has seen all files. So
// each of them makes it from what the driver has settled, and from nothing else.
#pragma once

#include "cluster/fragments.hpp"
#include "cluster/messages.hpp"
#include "driver/prepared_job.hpp"

namespace saltjoin::cluster {

// The job that they plan. No task knows what share of all rows is bad, so only the driver applies such a limit.
Job with_uncounted_bad_rows(Job job);

// For those who read no rows. `settled` is null if the job has failed before it had a plan.
PreparedJob job_without_files(const Job& job, const RunOptions& options, const Stages* settled);

CutPlan adopt_plan(PreparedJob& prepared, const Stages& settled);

}  // namespace saltjoin::cluster
