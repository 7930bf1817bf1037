#include "cluster/driver_files.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "job/message.hpp"

namespace saltjoin::cluster {

std::string DriverFiles::answer_about(const std::string& path) {
  std::string line;
  if (!std::getline(answers_, line)) fail(printable(path) + ": the driver did not list it");
  return line;
}

FolderEntries DriverFiles::ask_for_entries(const std::string& folder, bool must_list) {
  wire_.send(kEntriesChannel, must_list ? 1 : 0, folder);
  FolderEntries entries;
  for (const auto& [name, is_file] : nlohmann::json::parse(answer_about(folder)).get<std::map<std::string, bool>>())
    entries.push_back({name, !is_file});
  return entries;
}

Listing DriverFiles::list(const std::string& path) {
  wire_.send(kListChannel, 0, path);
  const auto answer = nlohmann::json::parse(answer_about(path));
  const auto files_in = [&](const char* member) {
    std::vector<FilePortion> files;
    for (const nlohmann::json& file : answer.at(member))
      files.push_back({.path = file.at("path"), .end = file.at("end"), .folders = file.value("folders", "")});
    return files;
  };
  return {answer.at("root"), files_in("files"), answer.at("folders"), files_in("log")};
}

ReadAt DriverFiles::reader_of(const std::string& path) {
  if (path.starts_with('/')) return nullptr;
  return [this, path](std::uint64_t offset, std::span<char> to) {
    const std::lock_guard lock(mutex_);
    wire_.send(kReadChannel, 0, nlohmann::json{{"path", path}, {"offset", offset}, {"size", to.size()}}.dump());
    if (!answers_.read(to.data(), std::ssize(to))) fail(printable(path) + ": the driver did not read it");
  };
}

}  // namespace saltjoin::cluster
