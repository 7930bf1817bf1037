// Sorts the rows of a result by partition folder, so that one partition after another can be written, each with one
// open file. A partition's rows keep their order.
//
// Each partition gathers its rows in memory. When all together have too many, each adds a segment to one temporary
// file. A segment ends in the place of the one before it, so the memory holds only the place of a partition's last.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/fs/file.hpp"
#include "io/fs/target.hpp"

namespace saltjoin {

// It takes records, as row/record.hpp lays them out, whose first cells are the texts of the partition columns.
class PartitionedRecords final : public Target {
 public:
  struct Options {
    std::string name;                   // For messages.
    std::vector<std::string> prefixes;  // The partition_prefix() of each partition column.
    std::size_t other_cells = 0;
    std::uint64_t most_partitions = 0;
    std::uint64_t memory_bytes = 0;
    std::string temp_dir;
  };

  // Takes whole records, without the partition columns. Slack follows them.
  using TakeRecords = std::function<void(std::string_view)>;

  explicit PartitionedRecords(Options options) : options_(std::move(options)) {}

  std::string_view encode(std::string_view records, std::string& buffer) const override;
  void append(std::string_view encoded) override;

  // Makes that partition one of the result's, even if it gets no rows.
  void add_partition(const std::string& folders) { partitions_[folders]; }

  // These two are for after the last rows. Each path ends in a slash. Many threads may read side by side.
  [[nodiscard]] std::vector<std::string> folders() const;
  void read(const std::string& folders, std::size_t block_bytes, const TakeRecords& take) const;

 private:
  struct Segment {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;  // 0: there is none.
  };

  struct Partition {
    std::vector<std::string> chunks;  // Of whole records. Each has room for slack, and none is moved to make it grow.
    Segment last;
  };

  struct KeyHash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    std::size_t operator()(std::string_view key) const { return std::hash<std::string_view>()(key); }
  };

  [[nodiscard]] std::string folders_for(std::string_view cells) const;
  void add_records(Partition& partition, std::string_view records);
  void spill();

  Options options_;
  std::unordered_map<std::string, Partition> partitions_;                         // By their folders.
  std::unordered_map<std::string, Partition*, KeyHash, std::equal_to<>> by_key_;  // By the cells of their values.
  std::uint64_t held_bytes_ = 0;
  std::shared_ptr<File> file_;
};

}  // namespace saltjoin
