// The statistics of a Parquet column chunk, as far as the format and the file's writer vouch for them.
#pragma once

#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include "typed/arrow_module.hpp"

namespace saltjoin {

// What can be trusted in all chunks of one column.
struct StatisticsTrust {
  bool nulls = false;
  bool bounds = false;
};

// The field is not nested.
StatisticsTrust trust_in(const parquet::FileMetaData& file, const parquet::arrow::SchemaField& field);

ColumnStatistics statistics_of(const parquet::ColumnChunkMetaData& chunk, const ColumnType& type,
                               StatisticsTrust trust);

// From the page index of a flat column whose bounds can be trusted. None if that is missing or makes no sense.
std::vector<PageStatistics> page_statistics_of(const File& file, const parquet::RowGroupMetaData& group, int leaf,
                                               const ColumnType& type);

}  // namespace saltjoin
