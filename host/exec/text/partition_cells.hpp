// The cell that a partition column has in every row of one file.
#pragma once

#include "engine/engine.hpp"
#include "io/text/text_input.hpp"

namespace saltjoin {

inline bool is_partition_column(const Projection& projection) {
  return projection.role != Role::kPosition && projection.first >= kPartitionColumns;
}

// Gives the form that the projection asks for, by the same rules as for a field.
Column partition_column(Lane& lane, const TextInput& input, std::size_t file, const Projection& projection,
                        const ParsePlan& plan, std::uint32_t rows);

}  // namespace saltjoin
