// An INT96 timestamp has more bits than Arrow's. Microseconds hold all of its years, and nanoseconds all of its digits.
// Arrow would drop either without a word, so its values are looked at here.
#pragma once

#include <parquet/arrow/reader.h>
#include <parquet/file_reader.h>

#include <memory>
#include <string>

namespace saltjoin {

bool is_int96(const parquet::SchemaDescriptor& schema, int leaf);

// Whether the first values of a column chunk call for nanoseconds, and allow them.
bool begins_with_nanos(parquet::RowGroupReader& group, int leaf);

// Reads a column that is not nested. `name` begins the error for a value that the unit cannot hold.
std::unique_ptr<parquet::arrow::ColumnReader> read_int96(parquet::RowGroupReader& group, int leaf, bool in_nanos,
                                                         arrow::MemoryPool* pool, std::string name);

// For a nested column, which Arrow reads: throws unless it will read every value rightly.
void check_int96(parquet::RowGroupReader& group, int leaf, bool in_nanos, const std::string& name);

}  // namespace saltjoin
