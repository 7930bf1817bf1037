// Reads some columns of a Parquet row group side by side, each from its pages or through Arrow's reader.
#pragma once

#include <parquet/arrow/reader.h>

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "arrow_module/pages/chunk_reader.hpp"

namespace saltjoin {

struct GroupChunks {
  std::shared_ptr<LimitedPool> pool;
  std::vector<std::optional<ChunkReader>> chunks;  // None for a column that only Arrow's reader can decode.
  // Gives that reader for one of them, at its first row. The function outlives what it gives.
  std::function<std::unique_ptr<parquet::arrow::ColumnReader>(std::size_t)> open_with_arrow;
};

std::unique_ptr<BatchReader> read_parquet_group(FileLabel label, GroupChunks chunks, ReadLimits limits,
                                                std::int64_t rows);

}  // namespace saltjoin
