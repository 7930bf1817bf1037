// What the readers of all formats share: a limit on their memory, and batches of the size that a task wants.
#pragma once

#include <arrow/chunked_array.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include <functional>
#include <memory>

#include "arrow_module/errors.hpp"
#include "arrow_module/recycling_pool.hpp"
#include "typed/arrow_module.hpp"

namespace saltjoin {

// Whatever holds a buffer from this pool must hold the pool too.
class LimitedPool {
 public:
  explicit LimitedPool(std::uint64_t bytes) : capped_(&counted_, static_cast<std::int64_t>(bytes)) {}

  arrow::MemoryPool* get() { return &capped_; }

 private:
  std::shared_ptr<RecyclingPool> source_ = RecyclingPool::for_reading();
  arrow::ProxyMemoryPool counted_{source_.get()};
  arrow::CappedMemoryPool capped_;
};

class ArrowBatch : public TypedBatch {
 public:
  ArrowBatch(std::shared_ptr<LimitedPool> pool, arrow::ChunkedArrayVector columns, std::int64_t its_rows,
             std::uint64_t its_bytes);

  void make_cells(std::size_t column, std::uint32_t first, std::span<Cell> cells, Arena& arena) const override;
  [[nodiscard]] std::optional<FixedValues> fixed_values(std::size_t column, RowList listed,
                                                        Arena& arena) const override;
  void make_entries(std::size_t column, std::span<Cell> cells, Arena& arena) const override;

 private:
  std::shared_ptr<LimitedPool> pool_;
  arrow::ChunkedArrayVector columns_;
};

// Cuts the record batches that `next` gives into batches for tasks. It gives null at its end.
using NextRecordBatch = std::function<std::shared_ptr<arrow::RecordBatch>()>;
using BatchBytes = std::int64_t (*)(const arrow::RecordBatch&);
std::unique_ptr<BatchReader> sliced_batches(FileLabel label, std::shared_ptr<LimitedPool> pool, ReadLimits limits,
                                            NextRecordBatch next, BatchBytes bytes_of = arrow::util::TotalBufferSize);

}  // namespace saltjoin
