// Sets of rows, as ranges of their numbers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace saltjoin {

struct RowRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  friend bool operator==(const RowRange&, const RowRange&) = default;
};

// In rising order, and apart from each other.
using RowRanges = std::vector<RowRange>;

// The ranges, cut to those of their rows that lie in `rows`.
inline RowRanges overlap(const RowRanges& ranges, RowRange rows) {
  RowRanges within;
  for (auto range = std::ranges::upper_bound(ranges, rows.begin, {}, &RowRange::end);
       range != ranges.end() && range->begin < rows.end; ++range) {
    within.push_back({std::max(range->begin, rows.begin), std::min(range->end, rows.end)});
  }
  return within;
}

inline std::uint64_t count_rows(const RowRanges& ranges) {
  std::uint64_t rows = 0;
  for (const auto [begin, end] : ranges) rows += end - begin;
  return rows;
}

}  // namespace saltjoin
