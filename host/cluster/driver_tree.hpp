// The folders of a cluster's file systems, which only Spark's driver can list. Each question goes to it on the wire.
#pragma once

#include <istream>

#include "cluster/wire.hpp"
#include "tables/folder_tree.hpp"

namespace saltjoin::cluster {

class DriverTree final : public FolderTree {
 public:
  DriverTree(Wire& wire, std::istream& answers) : wire_(wire), answers_(answers) {}

  FolderEntries entries(const std::string& folder) override { return ask(folder, true); }
  FolderEntries permitted_entries(const std::string& folder) override { return ask(folder, false); }

 private:
  FolderEntries ask(const std::string& folder, bool must_list);

  Wire& wire_;
  std::istream& answers_;
};

}  // namespace saltjoin::cluster
