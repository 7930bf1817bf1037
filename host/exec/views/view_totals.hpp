// Reduces a batch of views to partials without hashing a row, where each group has many of its rows. Either the parts
// of the key take few values, as codes, short texts or numbers that lie close together, and index the totals; or equal
// keys follow one another, and each run is a partial.
#pragma once

#include <optional>
#include <vector>

#include "exec/views/view_batch.hpp"

namespace saltjoin {

struct ViewTotals {
  Batch partials;                     // As the plan lays them out.
  std::vector<std::uint32_t> scales;  // For each measure, the most decimals that were added.
};

// None if there are too many groups, if a measure has no loop here, or if a sum could outgrow a word.
std::optional<ViewTotals> totals_of_views(Lane& lane, const ViewBatch& rows, const GroupPlan& plan);

}  // namespace saltjoin
