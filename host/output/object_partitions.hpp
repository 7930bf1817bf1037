// A tree of partition folders in an object store, which cannot swap several objects in one step. So the job writes a
// whole draft, notes in it that it is being published, removes _SUCCESS, copies the parts, and puts _SUCCESS back.
//
// If it is killed between those two, readers refuse the tree, since it has a draft and no _SUCCESS. The next job that
// publishes there first does the same steps again for the killed one, which any number of times give the same tree.
#pragma once

#include <memory>

#include "output/staged_output.hpp"

namespace saltjoin::out {

std::unique_ptr<StagedTree> stage_object_tree(const Destination& destination, const StagingOptions& options);

// Does only that for the table at `url`, if a job was killed there.
void finish_killed_job(const std::string& url, const std::vector<NamedColumn>& partitions);

}  // namespace saltjoin::out
