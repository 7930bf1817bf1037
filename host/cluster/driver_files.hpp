// Asks Spark's driver about files. Each question goes to it on the wire, and the answer comes on standard input.
#pragma once

#include <istream>
#include <mutex>

#include "cluster/cluster_files.hpp"
#include "cluster/wire.hpp"

namespace saltjoin::cluster {

class DriverFiles final : public ClusterFiles {
 public:
  DriverFiles(Wire& wire, std::istream& answers) : wire_(wire), answers_(answers) {}

  FolderEntries entries(const std::string& folder) override { return ask_for_entries(folder, true); }
  FolderEntries permitted_entries(const std::string& folder) override { return ask_for_entries(folder, false); }
  Listing list(const std::string& path) override;
  ReadAt reader_of(const std::string& path) override;

 private:
  FolderEntries ask_for_entries(const std::string& folder, bool must_list);
  std::string answer_about(const std::string& path);

  Wire& wire_;
  std::istream& answers_;
  std::mutex mutex_;  // Footers are read side by side.
};

}  // namespace saltjoin::cluster
