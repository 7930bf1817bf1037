// The type that each column of a query has in a Parquet, ORC or Arrow output.
#pragma once

#include "plan/query.hpp"

namespace saltjoin {

// A number that is computed from text is kUntyped, and is written as its text form. A decimal whose decimals show only
// when all rows have been seen has no precision.
ColumnType output_type(const Query& query, const Choices& column);
ColumnType output_type(const Query& query, const Expression& value);

}  // namespace saltjoin
