// Where a job's result goes on a cluster: what it may replace, and which renames put its partitions in their places.
// The rules are those of one machine. Only the driver can list the folders, and it does the renaming.
#pragma once

#include <string>
#include <vector>

#include "cluster/messages.hpp"
#include "saltjoin/job.hpp"
#include "tables/folder_tree.hpp"

namespace saltjoin::cluster {

Publishing publishing_of(const Job& job);

// Before the job runs: refuses an output that exists, unless the job may change it. `partition_names` are the result's.
void refuse_older_output(const Job& job, const std::string& output, const std::vector<std::string>& partition_names,
                         FolderTree& tree);

// After it has run: the moves that bring the draft into an output that exists.
std::vector<Move> plan_moves(const Job& job, const Draft& draft, FolderTree& tree);

}  // namespace saltjoin::cluster
