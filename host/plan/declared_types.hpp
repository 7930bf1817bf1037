// Binds --types, which gives text columns a type.
#pragma once

#include "plan/catalog.hpp"

namespace saltjoin {

// Adds the columns to the query's `column_types` and `declared`.
void bind_declared_types(const Job& job, Catalog& catalog, Query& query);

}  // namespace saltjoin
