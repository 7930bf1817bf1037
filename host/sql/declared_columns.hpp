// Gives the columns of a declared table their fields and their types.
#pragma once

#include "flags/catalog.hpp"
#include "job/declared_table.hpp"
#include "sql/bind/context.hpp"

namespace saltjoin::sql {

// The table's columns and then its partition columns, as values over the scan of that input. A text is read as its
// type, a typed column of another type is cast, and a column that the files lack is null.
Result bind_declared_columns(const DeclaredTable& table, std::uint32_t input, Catalog& catalog, ColumnTable& columns,
                             Typer& typer, bool bad_values_are_null);

// Whether CREATE TABLE can name the type, which is no list, map or struct.
bool is_declarable(const ColumnType& type);
// Whether the two hold the same values.
bool is_same_type(const ColumnType& a, const ColumnType& b);

}  // namespace saltjoin::sql
