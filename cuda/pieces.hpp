// The records of several pieces, numbered through, on the device.
#pragma once

#include "gpu/algorithms.hpp"
#include "row/record.hpp"

namespace saltjoin::gpu {

class PiecesView {
 public:
  // Copies the pieces that are not on the device yet. They must last until the work is waited for.
  PiecesView(Work work, std::span<const Piece> pieces);

  [[nodiscard]] std::uint32_t rows() const { return rows_; }
  [[nodiscard]] SJ_DEVICE const char* record(std::uint32_t row) const {
    const std::uint32_t piece = item_at(first_rows_, row);
    return record_of(bytes_[piece], row - first_rows_[piece]);
  }

 private:
  Span<const char*> bytes_;
  Span<std::uint32_t> first_rows_;
  std::uint32_t rows_ = 0;
};

}  // namespace saltjoin::gpu
