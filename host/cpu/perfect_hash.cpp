#include "cpu/perfect_hash.hpp"

#include <bit>
#include <limits>
#include <numeric>

namespace saltjoin::cpu {
namespace {

// False if two of the hashes want the same slot.
bool take_slots(PerfectHash function, std::span<const std::uint64_t> hashes, Pilot pilot, std::uint8_t* are_taken) {
  for (std::size_t taken = 0; taken < hashes.size(); ++taken) {
    if (std::exchange(are_taken[function.slot_of(hashes[taken], pilot)], 1) == 0) continue;
    for (const std::uint64_t hash : hashes.first(taken)) are_taken[function.slot_of(hash, pilot)] = 0;
    return false;
  }
  return true;
}

bool place_bucket(PerfectHash function, std::span<const std::uint64_t> hashes, std::uint8_t* are_taken, Pilot& found) {
  for (Pilot pilot = 0; pilot != std::numeric_limits<Pilot>::max(); ++pilot) {
    std::uint8_t is_any_taken = 0;
    for (const std::uint64_t hash : hashes) is_any_taken |= are_taken[function.slot_of(hash, pilot)];
    if (is_any_taken != 0 || !take_slots(function, hashes, pilot, are_taken)) continue;
    found = pilot;
    return true;
  }
  return false;
}

}  // namespace

std::size_t PerfectHash::shards_for(RowCount keys) {
  constexpr RowCount kShardKeys = 1 << 15;  // The search for one shard's pilots stays in a core's cache.
  constexpr std::size_t kMostShards = 1 << 10;
  return std::min(std::bit_ceil(keys / kShardKeys + 1), kMostShards);
}

std::optional<PerfectHash> PerfectHash::of(std::span<const RowCount> shard_keys) {
  const RowCount most = std::ranges::max(shard_keys);
  if (most > std::reduce(shard_keys.begin(), shard_keys.end()) / shard_keys.size() * 9 / 8 + 16) return std::nullopt;
  return PerfectHash{shard_keys.size(), most / 3 + 1, most + most / 9 + 1};
}

bool find_pilots(PerfectHash function, std::span<const std::uint64_t> hashes, Pilot* pilots) {
  constexpr std::size_t kMostInBucket = 32;
  std::vector<std::uint32_t> starts(function.buckets + 1);
  for (const std::uint64_t hash : hashes) ++starts[function.bucket_of(hash)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint64_t> by_bucket(hashes.size());
  for (const std::uint64_t hash : hashes) by_bucket[--starts[function.bucket_of(hash)]] = hash;
  std::array<std::vector<std::uint32_t>, kMostInBucket + 1> by_size;
  for (std::uint32_t bucket = 0; bucket < function.buckets; ++bucket) {
    if (starts[bucket + 1] - starts[bucket] > kMostInBucket) return false;
    by_size[starts[bucket + 1] - starts[bucket]].push_back(bucket);
  }
  std::vector<std::uint8_t> are_taken(function.slots);
  for (std::size_t size = kMostInBucket; size != 0; --size) {
    for (const std::uint32_t bucket : by_size[size]) {
      if (!place_bucket(function, {&by_bucket[starts[bucket]], size}, are_taken.data(), pilots[bucket])) return false;
    }
  }
  return true;
}

}  // namespace saltjoin::cpu
