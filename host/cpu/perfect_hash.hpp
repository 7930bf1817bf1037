// A function that gives each of some known hashes a slot of its own, found by "hash and displace". Hashes fall into
// buckets of about three, and each bucket has a pilot: a number that is mixed into its hashes. The largest buckets go
// first, and each takes the first pilot that sends all its hashes to free slots. The pilots are so few that they stay
// in the cache.
#pragma once

#include <optional>
#include <span>

#include "cpu/hashed_pages.hpp"
#include "cpu/prefetch.hpp"

namespace saltjoin::cpu {

using Pilot = std::uint16_t;

// All shards have the same numbers of buckets and slots.
struct PerfectHash {
  std::size_t shards;
  std::uint64_t buckets;
  std::uint64_t slots;

  static std::size_t shards_for(RowCount keys);
  // None if one shard is far larger than the others, as only repeated keys make it.
  static std::optional<PerfectHash> of(std::span<const RowCount> shard_keys);

  // These two count within the hash's shard.
  [[nodiscard]] std::uint64_t bucket_of(std::uint64_t hash) const { return scale_hash(hash, buckets); }
  [[nodiscard]] std::uint64_t slot_of(std::uint64_t hash, Pilot pilot) const {
    return scale_hash((hash ^ pilot * 0xC2B2AE3D27D4EB4FU) * 0x9E3779B97F4A7C15U, slots);
  }

  // Calls take(row, slot) for up to a prefetch group of rows, with the slots of all shards numbered through. The pilots
  // arrive while later rows are hashed.
  template <typename HashOf, typename Take>
  void find_slots(std::size_t count, const Pilot* all_pilots, HashOf hash_of, Take take) const {
    const PerfectHash own = *this;
    PrefetchGroup<std::uint64_t> hashes;
    PrefetchGroup<const Pilot*> pilots;
    for (std::size_t row = 0; row < count; ++row) {
      const std::uint64_t hash = hashes[row] = hash_of(row);
      prefetch(pilots[row] = all_pilots + shard_of(hash, own.shards) * own.buckets + own.bucket_of(hash));
    }
    for (std::size_t row = 0; row < count; ++row)
      take(row, shard_of(hashes[row], own.shards) * own.slots + own.slot_of(hashes[row], *pilots[row]));
  }
};

// Fills one shard's pilots. False if there are none, as when two hashes are equal.
bool find_pilots(PerfectHash function, std::span<const std::uint64_t> hashes, Pilot* pilots);

}  // namespace saltjoin::cpu
