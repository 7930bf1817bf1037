// The records of several pages, numbered through, on the device.
#pragma once

#include "cuda/algorithms.hpp"
#include "row/record.hpp"

namespace saltjoin::gpu {

class PagesView {
 public:
  // Copies the pages that are not on the device yet. They must last until the work is waited for.
  PagesView(Work work, std::span<const RowPage> pages);

  [[nodiscard]] std::uint32_t rows() const { return rows_; }
  [[nodiscard]] SJ_DEVICE const char* record(std::uint32_t row) const {
    const std::uint32_t page = item_at(first_rows_, row);
    return record_of(bytes_[page], row - first_rows_[page]);
  }

 private:
  Span<const char*> bytes_;
  Span<std::uint32_t> first_rows_;
  std::uint32_t rows_ = 0;
};

}  // namespace saltjoin::gpu
