// The functions of a window, each of which makes one column for the rows of a block.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "exec/window/sorted_blocks.hpp"
#include "row/record.hpp"

namespace saltjoin {

// Cells as a record holds them.
class CellList {
 public:
  void add(Cell cell) {
    bytes_.resize(bytes_.size() + packed_size(cell));
    copy_cell(write_cell_head(bytes_.data() + starts_.back(), cell), cell);
    starts_.push_back(bytes_.size());
  }
  void add_null() { add(as_null({})); }
  void add(Decimal number) {
    std::array<char, kLongDecimalBytes> bytes{};
    add(write_decimal(number, bytes.data()));
  }
  std::string_view operator[](std::size_t at) const {
    return std::string_view(bytes_).substr(starts_[at], starts_[at + 1] - starts_[at]);
  }

 private:
  std::string bytes_;
  std::vector<std::size_t> starts_{0};
};

class WindowCall {
 public:
  virtual ~WindowCall() = default;

  // Comes once, before the first rows.
  virtual void summarize(Runtime& /*runtime*/, const SortedBlocks& /*blocks*/) {}
  // Adds a cell for each of the rows, which are those of one block. Any worker may call this.
  virtual void evaluate(BlockReader& reader, std::span<const RowPlace> rows, CellList& results) const = 0;
};

std::unique_ptr<WindowCall> make_window_call(const WindowNode& node, const WindowNode::Call& call);
// For a count, a sum, a minimum or a maximum.
std::unique_ptr<WindowCall> make_frame_aggregate(const WindowNode& node, const WindowNode::Call& call);

// For `collect_list` and `collect_set`.
std::unique_ptr<WindowCall> make_frame_list(const WindowNode& node, const WindowNode::Call& call);

}  // namespace saltjoin
