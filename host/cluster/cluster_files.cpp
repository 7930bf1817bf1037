#include "cluster/cluster_files.hpp"

#include "cluster/delta_tables.hpp"
#include "tables/partitions.hpp"
#include "tables/table_folders.hpp"

namespace saltjoin::cluster {

std::vector<InputFile> ClusterFiles::files_of(const InputOptions& input) {
  const Listing listing = list(input.path);
  std::vector<InputFile> files;
  const auto add = [&](const std::vector<FilePortion>& found) {
    for (const FilePortion& file : found)
      files.push_back({file.path, file.end, {}, reader_of(file.path), file.folders});
  };
  add(listing.files);
  if (!listing.log.empty() && !input.raw_files) {
    add(listing.log);
    return list_surveyed_table(listing.root, input, files);
  }
  if (!input.raw_files) refuse_table_folders(input.path, listing.folders, *this);
  drop_hidden_partitions(files);
  drop_iceberg_metadata(files);
  return files;
}

}  // namespace saltjoin::cluster
