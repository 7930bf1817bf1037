// Where an output goes, and the reasons to refuse that destination. Each refusal is a usage error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/fs/input_file.hpp"
#include "job/declared_table.hpp"
#include "saltjoin/job.hpp"
#include "tables/folder_tree.hpp"

namespace saltjoin::out {

constexpr const char* kSuccessMarker = "_SUCCESS";  // Stands in a directory once all its parts are there.

struct Destination {
  enum class Kind : std::uint8_t { kStandardOutput, kStream, kFile, kDirectory };  // A stream: a device or a pipe.

  // Whether a directory is a tree of partition folders, and what of an older tree it replaces.
  enum class Partitions : std::uint8_t { kNone, kReplaceAll, kReplaceWritten };

  Kind kind;
  std::string name;            // As typed.
  std::filesystem::path path;  // Of a file or a directory: absolute and without links, or a URL.
  Partitions partitions = Partitions::kNone;
  // Null unless a script writes it as a table. Such a directory is staged as a tree, even if it has no partitions.
  std::shared_ptr<const TableWrite> table;

  [[nodiscard]] bool has_partition_folders() const {
    return partitions != Partitions::kNone && (table == nullptr || !table->partitions.empty());
  }
  [[nodiscard]] bool only_adds() const { return table != nullptr && table->replaces == TableWrite::Replaces::kNothing; }
  // The partition_identity() of some of its folders.
  [[nodiscard]] std::string identity_of(std::string_view folders) const;

  // Whether it is staged, and appears only when the job has succeeded.
  [[nodiscard]] bool is_published() const { return kind == Kind::kFile || kind == Kind::kDirectory; }
};

// Ours, Hadoop's part-r-00000, or Spark's part-00000-UUID-c000.csv.
bool is_part_name(std::string_view name);
// Such as 000000_0 or 000001_0_copy_1.gz.
bool is_hives_part_name(std::string_view name);
// Hadoop keeps the checksums of a local file X in .X.crc. This gives X, and any other name as it is.
std::string_view without_checksum_marks(std::string_view name);

// A destination that cannot be a directory.
Destination file_destination(const std::string& typed);

// The result's destination, then those of the side files, each once.
std::vector<Destination> job_destinations(const Job& job);

// The size after which a directory's next part begins.
std::uint64_t part_bytes(const OutputOptions& output);

// Refuses two outputs of which one is, holds or lies in the other.
void refuse_clash(const Destination& destination, const Destination& other);
// Refuses an output that is, holds or lies in an input. `files` are those of all inputs.
void refuse_inputs(const Destination& destination, const Job& job, const std::vector<InputFile>& files,
                   int standard_output);

// Refuses an output that is or lies in the folder of a Delta Lake table.
void refuse_delta_folder(const std::string& name, const std::string& full_path, FolderTree& tree);
void refuse_delta_folder(const Destination& destination);

// The parts of refuse_existing() that need no file system. The first is for a directory where a file is wanted, or the
// reverse.
[[noreturn]] void refuse_other_kind(const Destination& destination);
void refuse_unless_overwriting(const Destination& destination, bool overwrite);
void refuse_unless_part(const Destination& destination, const std::string& path, bool is_file);

// For a tree whose other partitions stay: refuses an entry beside which the partition folders that begin with `prefix`
// would not make one table. `path` is the entry's, below the tree.
void refuse_unless_partition(const Destination& destination, const std::string& path, bool is_folder,
                             const std::string& prefix);
// Refuses a folder of the destination that holds more than parts. `below` is empty, or ends in a slash.
void refuse_other_files(const Destination& destination, const std::string& below);

// Refuses what exists on this machine and may not be replaced. Returns whether something exists.
bool refuse_existing(const Destination& destination, bool overwrite);

}  // namespace saltjoin::out
