// Rows as kernels see them.
#pragma once

#include "cuda/kernel.hpp"
#include "cuda/work.hpp"

namespace saltjoin::gpu {

// Columns that may lie anywhere on the device.
class RowsView {
 public:
  RowsView(Work work, const Rows& rows) : RowsView(work, rows, 0, rows.width()) {}
  RowsView(Work work, const Rows& rows, std::uint32_t first_column, std::uint32_t width)
      : columns_(work.upload(rows.columns.data() + first_column, width)), count_(rows.count) {}

  [[nodiscard]] SJ_HOST_DEVICE std::uint32_t width() const { return static_cast<std::uint32_t>(columns_.size()); }
  [[nodiscard]] SJ_DEVICE Cell at(std::uint32_t row, std::uint32_t column) const {
    return Span<const Cell>(columns_[column], count_)[row];
  }

 private:
  Span<Column> columns_;
  std::uint32_t count_;
};

// New columns, end to end, for a kernel to fill.
class NewRows {
 public:
  NewRows(Work work, std::uint32_t count, std::uint32_t width)
      : cells_(work.take<Cell>(std::size_t{count} * width)), count_(count), width_(width) {}

  [[nodiscard]] SJ_DEVICE Cell& at(std::uint32_t row, std::uint32_t column) const { return cells_of(column)[row]; }
  [[nodiscard]] SJ_HOST_DEVICE Span<Cell> cells_of(std::uint32_t column) const {
    return cells_.part(std::size_t{column} * count_, count_);
  }
  [[nodiscard]] Rows rows() const {
    Rows all{count_, std::vector<Column>(width_)};
    for (std::uint32_t column = 0; column < width_; ++column) all.columns[column] = cells_of(column).data();
    return all;
  }

 private:
  Span<Cell> cells_;
  std::uint32_t count_;
  std::uint32_t width_;
};

}  // namespace saltjoin::gpu
