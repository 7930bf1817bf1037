// Binds the queries that a statement writes into a table, and gives their rows the table's columns and types.
#pragma once

#include "sql/bind/context.hpp"

namespace saltjoin::sql {

// Sets the root and the result of the context's plan. `output` is that of the statement's job. A table whose query
// defines its columns gets them here.
void bind_insertion(Context& context, const OutputOptions& output);

// The folders, such as day=1/, of the partitions for which an INSERT gives all values. The table's partition columns
// must be known.
std::vector<std::string> named_partitions(const Statement& statement);

}  // namespace saltjoin::sql
