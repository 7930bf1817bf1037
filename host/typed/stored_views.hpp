// Makes views of the values that a decoded batch holds side by side. Where the layouts agree, nothing is copied.
#pragma once

#include <optional>

#include "row/column_view.hpp"
#include "typed/arrow_module.hpp"

namespace saltjoin {

// True of most numbers, dates and timestamps, and of bools.
bool can_be_viewed(const ColumnType& type);
// Whether the values of such a type are taken as a batch has them. If not, fixed_values_of() must widen them.
bool is_viewed_as_stored(const ColumnType& type);
// Lays stored cells of such a type side by side.
FixedValues fixed_values_of(const ColumnType& type, std::span<const Cell> stored, Arena& arena);

// None if a value does not fit the type's layout.
std::optional<ColumnView> view_of_values(const ColumnType& type, const FixedValues& stored, std::uint32_t rows,
                                         Arena& arena);

// For a column that stays in its stored form. None unless its values are of 32 or 64 bits.
std::optional<ColumnView> view_of_stored(const ColumnType& type, const FixedValues& stored, std::uint32_t rows,
                                         Arena& arena);

// For a text column with a dictionary. Its entries are in the stored form, and the last is a null.
std::optional<ColumnView> view_of_codes(const TypedBatch& batch, std::size_t column, const FixedValues& codes,
                                        std::uint32_t rows, Arena& arena);

}  // namespace saltjoin
