// The files and folders of a cluster's file systems, which only Spark's driver can reach.
#pragma once

#include <string>
#include <vector>

#include "cluster/messages.hpp"
#include "saltjoin/job.hpp"
#include "tables/folder_tree.hpp"

namespace saltjoin::cluster {

class ClusterFiles : public FolderTree {
 public:
  // What a path or a glob matches, which may be nothing.
  virtual Listing list(const std::string& path) = 0;
  // A function that reads bytes of a listed file, or null if this machine can open it.
  virtual ReadAt reader_of(const std::string& path) = 0;

  // The files to read an input's rows from, or none. It reads a Delta Lake table's log, and refuses other formats.
  std::vector<InputFile> files_of(const InputOptions& input);
};

}  // namespace saltjoin::cluster
