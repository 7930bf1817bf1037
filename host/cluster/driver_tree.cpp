#include "cluster/driver_tree.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "job/message.hpp"

namespace saltjoin::cluster {

FolderEntries DriverTree::ask(const std::string& folder, bool must_list) {
  wire_.send(kListChannel, must_list ? 1 : 0, folder);
  std::string line;
  if (!std::getline(answers_, line)) fail(printable(folder) + ": the driver did not list it");
  FolderEntries entries;
  for (const auto& [name, is_file] : nlohmann::json::parse(line).get<std::map<std::string, bool>>()) {
    entries.push_back({name, !is_file});
  }
  return entries;
}

}  // namespace saltjoin::cluster
