// The sorted rows of a window, numbered from 0 through all partitions, and stored in blocks that any worker can read.
//
//   a block   | row | row | ... |
//   a row     | what it starts: 1 byte | size: 4 bytes | a record of the operands and the carried columns |
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "exec/sort/row_sort.hpp"
#include "plan/plan.hpp"

namespace saltjoin {

using RowIndex = std::int64_t;

// The rows from `begin` up to, but not including, `end`.
struct RowSpan {
  RowIndex begin = 0;
  RowIndex end = 0;

  [[nodiscard]] RowIndex size() const { return end - begin; }
};

// Where a row stands. Its peers are the rows that tie with it, and itself.
struct RowPlace {
  RowIndex row = 0;
  RowSpan partition;
  RowSpan peers;
  RowIndex dense_rank = 0;
};

enum class RowStart : char { kNothing, kPeers, kPartition };

class LoadedBlock {
 public:
  LoadedBlock(std::string bytes, RowIndex its_first, std::size_t operands);

  [[nodiscard]] std::uint32_t rows() const { return static_cast<std::uint32_t>(starts_.size()); }
  [[nodiscard]] bool holds(RowIndex row) const { return row >= first && row < first + rows(); }
  // These count rows from the block's first.
  [[nodiscard]] RowStart start(std::size_t row) const { return starts_[row]; }
  [[nodiscard]] Cell operand(std::size_t row, std::uint32_t index) const { return cells_[row * operands_ + index]; }
  [[nodiscard]] std::string_view carried(std::size_t row) const { return carried_[row]; }

  const RowIndex first;

 private:
  std::string bytes_;
  std::size_t operands_;
  std::vector<RowStart> starts_;
  std::vector<Cell> cells_;
  std::vector<std::string_view> carried_;
};

class SortedBlocks {
 public:
  SortedBlocks(Runtime& runtime, const WindowNode& node) : runtime_(runtime), node_(node), store_(runtime) {}

  void fill(RowSort& sort);

  [[nodiscard]] std::size_t count() const { return blocks_.size(); }
  [[nodiscard]] RowSpan rows_of(std::size_t number) const { return blocks_[number].rows; }
  [[nodiscard]] std::size_t block_of(RowIndex row) const;
  // Whether all of its rows are of one partition.
  [[nodiscard]] bool is_inside_partition(std::size_t number) const;
  [[nodiscard]] std::shared_ptr<const LoadedBlock> load(Worker& worker, std::size_t number) const;
  [[nodiscard]] std::vector<RowPlace> places_in(std::size_t number, const LoadedBlock& block) const;

 private:
  struct Block {
    BlobRange bytes;
    RowSpan rows;
    // The first and the last row that starts a partition, and the same for peers. They count from the block's first.
    std::optional<RowSpan> partition_starts;
    std::optional<RowSpan> peer_starts;
    RowIndex last_ranks = 0;  // The rows that start peers, from the last that starts a partition on.
    // The carry: the place of the row before the block, and where the partition and the peers of its last row end.
    RowPlace carry;
  };

  class Writer;

  [[nodiscard]] RowStart start_of(std::string_view key, std::optional<std::string_view> before) const;
  std::vector<Block> store_range(Worker& worker, const SortedRange& range);
  std::vector<Block> store_batch(Task& task, const Batch& rows, SortKey key);
  void pass_carries();

  Runtime& runtime_;
  const WindowNode& node_;
  SpillStore store_;
  std::vector<Block> blocks_;
};

// One task's way to any row. It keeps the few blocks that it has used last.
class BlockReader {
 public:
  BlockReader(const SortedBlocks& its_blocks, Worker& worker) : blocks(its_blocks), worker_(worker) {}

  std::shared_ptr<const LoadedBlock> load(std::size_t number);
  // The cell lasts until the next call.
  Cell operand(RowIndex row, std::uint32_t index) {
    if (recent_.empty() || !recent_.back()->holds(row)) load(blocks.block_of(row));
    return recent_.back()->operand(static_cast<std::size_t>(row - recent_.back()->first), index);
  }

  const SortedBlocks& blocks;

 private:
  Worker& worker_;
  std::vector<std::shared_ptr<const LoadedBlock>> recent_;  // The latest is the last.
};

}  // namespace saltjoin
