// Some of Parquet's logical types have no counterpart in Arrow, which would write them back as plain bytes or times. A
// column that is not nested keeps them as its ColumnType::extension.
#pragma once

#include <parquet/schema.h>

#include <memory>
#include <vector>

#include "job/column_type.hpp"

namespace saltjoin {

void note_annotation(const parquet::LogicalType& logical, ColumnType& type);

// The schema that Arrow has made for these columns, with their annotations.
std::shared_ptr<parquet::schema::GroupNode> annotated(const parquet::schema::GroupNode& schema,
                                                      const std::vector<NamedColumn>& columns);

}  // namespace saltjoin
