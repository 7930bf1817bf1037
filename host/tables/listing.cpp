#include "tables/listing.hpp"

#include <fmt/format.h>

#include <map>

#include "job/message.hpp"
#include "job/object_url.hpp"
#include "tables/local_listing.hpp"
#include "tables/object_listing.hpp"
#include "tables/object_tree.hpp"
#include "tables/partitions.hpp"
#include "tables/table_folders.hpp"

namespace saltjoin {

std::vector<InputFile> list_files(const std::string& path, const TransferBudget& budget, TableFolders tables) {
  refuse_other_scheme(path);
  std::vector<InputFile> files =
      is_object_url(path) ? list_objects(path, budget, tables) : list_local_files(path, tables);
  drop_hidden_partitions(files);
  drop_iceberg_metadata(files);
  if (files.empty()) fail_without_files(path);
  return files;
}

std::vector<InputFile> list_input_files(const InputOptions& input, const TransferBudget& budget) {
  std::vector<InputFile> files;
  for (const std::string& path : paths_of(input)) {
    std::ranges::move(list_files(path, budget, input.raw_files ? TableFolders::kListed : TableFolders::kRefused),
                      std::back_inserter(files));
  }
  return files;
}

FolderEntries list_folder(const std::string& folder) {
  refuse_other_scheme(folder);
  return is_object_url(folder) ? ObjectTree(*object_store_for(folder)).entries(folder)
                               : make_local_tree()->entries(folder);
}

void fail_without_files(const std::string& path) {
  throw NoDataFiles(printable(path) + ": no data file there (names that begin with _ or . are passed over)");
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
