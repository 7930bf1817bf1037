// Between Arrow's arrays and cells in the stored form of typed/stored.hpp.
#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <span>

#include "engine/engine.hpp"
#include "typed/flat_rows.hpp"

namespace saltjoin {

// Fills a cell for each row. The bytes are copied to the arena, because Arrow's buffers have no slack.
void cells_of(const arrow::Array& array, Cell* cells, Arena& arena);
// The same for the rows from `first` on.
void cells_of(const arrow::Array& array, std::int64_t first, std::span<Cell> cells, Arena& arena);

std::shared_ptr<arrow::RecordBatch> batch_of(const std::shared_ptr<arrow::Schema>& schema, const Batch& rows,
                                             arrow::MemoryPool* pool);
std::shared_ptr<arrow::RecordBatch> batch_of(const std::shared_ptr<arrow::Schema>& schema, const FlatColumns& columns,
                                             arrow::MemoryPool* pool);

}  // namespace saltjoin
