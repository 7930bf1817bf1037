#include "arrow_module/batches.hpp"

#include <arrow/array.h>

#include <algorithm>

#include "arrow_module/arrays.hpp"

namespace saltjoin {
namespace {

class SlicedBatches final : public BatchReader {
 public:
  SlicedBatches(FileLabel label, std::shared_ptr<LimitedPool> pool, ReadLimits limits, NextRecordBatch next,
                BatchBytes bytes_of)
      : label_(std::move(label)),
        pool_(std::move(pool)),
        limits_(limits),
        next_(std::move(next)),
        bytes_of_(bytes_of) {}

  std::unique_ptr<TypedBatch> next() override {
    while (whole_ == nullptr || given_ == whole_->num_rows()) {
      whole_.reset();
      whole_ = label_.guard(next_);
      if (whole_ == nullptr) return nullptr;
      given_ = 0;
      bytes_ = bytes_of_(*whole_);
    }
    const std::int64_t all = whole_->num_rows();
    const std::int64_t rows = std::min(rows_per_batch(limits_, whole_->num_columns(), all, bytes_), all - given_);
    arrow::ChunkedArrayVector columns;
    for (const std::shared_ptr<arrow::Array>& column : whole_->columns()) {
      columns.push_back(std::make_shared<arrow::ChunkedArray>(column->Slice(given_, rows)));
    }
    given_ += rows;
    return std::make_unique<ArrowBatch>(pool_, std::move(columns), rows, bytes_ * rows / all);
  }

 private:
  FileLabel label_;
  std::shared_ptr<LimitedPool> pool_;
  ReadLimits limits_;
  NextRecordBatch next_;
  BatchBytes bytes_of_;
  std::shared_ptr<arrow::RecordBatch> whole_;
  std::uint64_t bytes_ = 0;
  std::int64_t given_ = 0;
};

}  // namespace

ArrowBatch::ArrowBatch(std::shared_ptr<LimitedPool> pool, arrow::ChunkedArrayVector columns, std::int64_t its_rows,
                       std::uint64_t its_bytes)
    : pool_(std::move(pool)), columns_(std::move(columns)) {
  rows = static_cast<std::uint32_t>(its_rows);
  bytes = its_bytes;
}

void ArrowBatch::make_cells(std::size_t column, std::span<Cell> cells, Arena& arena) const {
  for (Cell* next = cells.data(); const std::shared_ptr<arrow::Array>& chunk : columns_[column]->chunks()) {
    cells_of(*chunk, std::exchange(next, next + chunk->length()), arena);
  }
}

// A value is counted with some bytes more, so that a batch has about as many cells as one of text.
std::int64_t rows_per_batch(ReadLimits limits, std::size_t columns, std::int64_t rows, std::uint64_t bytes) {
  constexpr std::uint64_t kBytesPerCell = 4;
  const std::uint64_t row_bytes = bytes / std::max<std::int64_t>(rows, 1) + (columns + 2) * kBytesPerCell;
  return static_cast<std::int64_t>(std::max<std::uint64_t>(limits.batch_bytes / row_bytes, 1));
}

std::unique_ptr<BatchReader> sliced_batches(FileLabel label, std::shared_ptr<LimitedPool> pool, ReadLimits limits,
                                            NextRecordBatch next, BatchBytes bytes_of) {
  return std::make_unique<SlicedBatches>(std::move(label), std::move(pool), limits, std::move(next), bytes_of);
}

}  // namespace saltjoin
