// Views of rows and columns that a kernel can take by value.
#pragma once

#include <algorithm>

#include "cuda/kernel.hpp"
#include "cuda/work.hpp"

namespace saltjoin::gpu {

// Columns that may lie anywhere on the device. Their addresses travel among a kernel's arguments, which costs no copy.
// Only a wide table needs a list of them in device memory.
class RowsView {
 public:
  RowsView(Work work, const Batch& rows) : RowsView(work, rows, 0, rows.width()) {}
  RowsView(Work work, const Batch& rows, std::uint32_t first_column, std::uint32_t width)
      : width_(width), count_(rows.count) {
    const Column* columns = rows.columns.data() + first_column;
    std::copy_n(columns, lesser(width, kHeldColumns), held_);
    if (width > kHeldColumns) others_ = work.upload(columns + kHeldColumns, width - kHeldColumns).data();
  }

  [[nodiscard]] SJ_HOST_DEVICE std::uint32_t width() const { return width_; }
  [[nodiscard]] SJ_HOST_DEVICE const Cell& at(std::uint32_t row, std::uint32_t column) const {
    check_end(column + 1, width_);
    return Span<const Cell>(column < kHeldColumns ? held_[column] : others_[column - kHeldColumns], count_)[row];
  }

 private:
  static constexpr std::uint32_t kHeldColumns = 32;

  Column held_[kHeldColumns] = {};
  const Column* others_ = nullptr;
  std::uint32_t width_;
  std::uint32_t count_;
};

// New columns, end to end, for a kernel to fill.
class NewRows {
 public:
  NewRows(Work work, std::uint32_t count, std::uint32_t width)
      : NewRows(work.take<Cell>(std::size_t{count} * width), count, width) {}
  NewRows(Span<Cell> cells, std::uint32_t count, std::uint32_t width) : cells_(cells), count_(count), width_(width) {}

  [[nodiscard]] SJ_DEVICE Cell& at(std::uint32_t row, std::uint32_t column) const { return cells_of(column)[row]; }
  [[nodiscard]] SJ_HOST_DEVICE Span<Cell> cells_of(std::uint32_t column) const {
    return cells_.part(std::size_t{column} * count_, count_);
  }
  [[nodiscard]] Batch rows() const {
    Batch all{count_, std::vector<Column>(width_)};
    for (std::uint32_t column = 0; column < width_; ++column) all.columns[column] = cells_of(column).data();
    return all;
  }

 private:
  Span<Cell> cells_;
  std::uint32_t count_;
  std::uint32_t width_;
};

// Holds the bytes that a kernel makes, such as cells that are not in the text as they are. It counts on when it is
// full, so that the next try knows what to ask for.
struct RewriteBuffer {
  Span<char> bytes;
  std::uint64_t* asked;

  SJ_DEVICE char* operator()(std::uint32_t size) const {
    const std::uint64_t start = Atomic(*asked).add(size);
    return start + size <= bytes.size() ? bytes.data() + start : nullptr;
  }
};

}  // namespace saltjoin::gpu
