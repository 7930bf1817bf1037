// Parses the fields of a text input that have a declared type straight into a view.
#pragma once

#include <optional>
#include <span>

#include "engine/arena.hpp"
#include "row/column_view.hpp"
#include "row/convert.hpp"

namespace saltjoin {

// `how` is a cast. None if its type has no layout, or if a field does not fit that or the type.
std::optional<ColumnView> view_of_fields(std::span<const Cell> fields, const Conversion& how, Arena& arena);

}  // namespace saltjoin
