// The way back from the text form of a nested value, which is JSON, to its stored form. A computed list takes it into
// a typed output.
#pragma once

#include "typed/stored.hpp"

namespace saltjoin {

// The type that such a column has in a file. Nothing looks at all its rows first, so each leaf that they would settle
// gets a fixed type: a decimal 18 decimals, a timestamp its usual unit, and an untyped value that of a text.
ColumnType with_plain_leaves(ColumnType type);

// Throws CastError for a leaf that its type does not hold exactly.
Cell stored_of_json(const ColumnType& type, Cell token, Arena& arena, TextPool& pool);

}  // namespace saltjoin
