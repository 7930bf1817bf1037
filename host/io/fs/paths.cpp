#include "io/fs/paths.hpp"

#include <fmt/format.h>

#include <map>

#include "io/fs/file_system.hpp"
#include "io/fs/partitions.hpp"
#include "job/message.hpp"

namespace saltjoin {

bool is_hidden_name(std::string_view name, bool is_folder) {
  if (name.starts_with('_')) return !is_folder || !is_partition_folder(name);
  return name.starts_with('.') || name.ends_with("._COPYING_");
}

std::vector<InputFile> list_files(const std::string& path, const TransferBudget& budget) {
  std::vector<InputFile> files = file_system_of(path).list(path, budget);
  drop_hidden_partitions(files);
  if (files.empty()) fail(printable(path) + ": no data file there (names that begin with _ or . are passed over)");
  return files;
}

std::string repeated_files_warning(const std::vector<InputFile>& files) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, const InputFile*> seen;
  std::string first;
  std::uint64_t repeats = 0;
  for (const InputFile& file : files) {
    if (!file.version || file.size == 0) continue;
    const auto [earlier, is_new] = seen.emplace(std::pair(file.version->device, file.version->inode), &file);
    if (!is_new && repeats++ == 0) first = printable(earlier->second->path) + " and " + printable(file.path);
  }
  if (repeats == 0) return "";
  return fmt::format("{} are the same file, so its rows count twice{}; a glob can leave out the link", first,
                     repeats == 1 ? "" : fmt::format(", like those of {}", counted(repeats - 1, "other file")));
}

}  // namespace saltjoin
