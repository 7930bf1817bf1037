// The index for many unique keys that have short rows and are looked up often. A perfect hash function gives each key
// a slot of its own, which holds a copy of its record, so that a lookup makes one read far from the cache, not two.
#pragma once

#include <memory>
#include <optional>

#include "cpu/hash_index.hpp"
#include "cpu/hashed_pages.hpp"

namespace saltjoin::cpu {

struct PerfectLayout {
  std::size_t shards;
  std::size_t slot_bytes;
};

// None unless such an index would pay.
std::optional<PerfectLayout> perfect_layout_for(const PageShares& shares, const IndexPlan& plan);
// Null if two keys have the same hash, as repeated ones do.
std::unique_ptr<CpuIndex> build_perfect_index(const HashedPages& hashed, const IndexPlan& plan, PerfectLayout layout,
                                              const Parallel& parallel);

}  // namespace saltjoin::cpu
