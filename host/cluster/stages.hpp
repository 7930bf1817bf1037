// How a job is shared out: the inputs' formats, each task's bytes, and the stages.
#pragma once

#include <functional>
#include <string>

#include "cluster/messages.hpp"
#include "saltjoin/job.hpp"
#include "tables/folder_tree.hpp"

namespace saltjoin::cluster {

// Checks the job, and refuses what a cluster cannot do.
void check_cluster_job(const Job& job);

// Gives a function that reads bytes of that file.
using ReaderOf = std::function<ReadAt(const std::string& path)>;

// Cuts the job's plan into Spark stages, or refuses its inputs or its output.
Planned plan_stages(const Job& job, const Survey& survey, const ReaderOf& reader_of, FolderTree& tree);

}  // namespace saltjoin::cluster
