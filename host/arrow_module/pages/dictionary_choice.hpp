// Whether a column of a Parquet row group gets a dictionary.
#pragma once

#include <span>

#include "row/cell.hpp"

namespace saltjoin {

// The sample is the column's first values.
bool dictionary_pays(std::span<const Cell> sample, bool has_texts);

}  // namespace saltjoin
