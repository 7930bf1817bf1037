// Recognises folders whose files are not simply the table's rows: those of table formats, where a log says which files
// and rows are current, and those that a Hadoop or Spark job has not finished.
//
//   Delta Lake               _delta_log/
//   Hudi                     .hoodie/, and .hoodie_partition_metadata in each partition
//   Iceberg                  metadata/00001-UUID.metadata.json, or metadata/v1.metadata.json
//   Hive, transactional      base_0000005/, delta_0000006_0000006_0000/, delete_delta_0000007_0000007_0000/
//   Spark's streaming sink   _spark_metadata/
//   unfinished               _temporary/ without _SUCCESS
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "io/fs/input_file.hpp"
#include "saltjoin/error.hpp"
#include "tables/folder_tree.hpp"

namespace saltjoin {

// What a listing does with such folders.
enum class TableFolders : std::uint8_t { kRefused, kListed };

constexpr std::string_view kDeltaLog = "_delta_log";
// Hive's tables have no _SUCCESS. So the draft of a script's rows in an object store makes its table unfinished only
// once it holds a note, which says that it is being published.
constexpr std::string_view kTableDraftPrefix = "_temporary-saltjoin-table-";
constexpr std::string_view kNotePrefix = "_REPLACES_";

// The input is the very folder of a Delta Lake table, so whoever can read its log may catch this and do so.
class IsDeltaTable : public Error {
 public:
  explicit IsDeltaTable(const std::string& message) : Error(Status::kFailed, message) {}
};

// Throws if one of `folders`, from which the files of `input` come, is such a folder or lies in one.
void refuse_table_folders(const std::string& input, std::span<const std::string> folders, FolderTree& tree);

// Leaves out the log of an Iceberg table, as the hidden names of the other formats' logs leave those out.
void drop_iceberg_metadata(std::vector<InputFile>& files);

// What refuse_table_folders() lists in search of marks above the folder, so that a slow store can be asked for all of
// it at once.
std::vector<std::string> mark_folders_above(const std::string& full_path);

}  // namespace saltjoin
