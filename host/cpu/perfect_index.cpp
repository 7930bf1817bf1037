// The hash function is found by "hash and displace". Keys fall into buckets of about three, and each bucket has a
// pilot: a number that is mixed into its keys' hashes. The largest buckets go first, and each takes the first pilot
// that sends all its keys to free slots. The pilots are so few that they stay in the cache.
//
//   a slot   | state: 1 byte | the record, or its address if it does not fit |
#include "cpu/perfect_index.hpp"

#include <atomic>
#include <bit>
#include <limits>
#include <numeric>

#include "cpu/cells.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/slot_state.hpp"

namespace saltjoin::cpu {
namespace {

using Pilot = std::uint16_t;

// All shards have the same numbers of buckets and slots.
struct PerfectHash {
  std::size_t shards;
  std::uint64_t buckets;
  std::uint64_t slots;

  [[nodiscard]] std::uint64_t bucket_of(std::uint64_t hash) const { return scale_hash(hash, buckets); }
  [[nodiscard]] std::uint64_t slot_of(std::uint64_t hash, Pilot pilot) const {
    return scale_hash((hash ^ pilot * 0xC2B2AE3D27D4EB4FU) * 0x9E3779B97F4A7C15U, slots);
  }
};

// Finds the pilots of one shard.
class PilotSearch {
 public:
  struct Row {
    std::uint64_t hash;
    const char* record;
  };

  PilotSearch(const HashedPages& hashed, std::size_t shard, PerfectHash function)
      : function_(function), starts_(function.buckets + 1), records_(function.slots) {
    std::vector<Row> unordered;
    unordered.reserve(hashed.shard_rows()[shard]);
    hashed.for_each_in(shard, [&](std::uint64_t hash, const char* record) {
      unordered.push_back({hash, record});
      ++starts_[function.bucket_of(hash)];
    });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    rows_.resize(unordered.size());
    for (const Row row : unordered) rows_[--starts_[function.bucket_of(row.hash)]] = row;
  }

  bool find(Pilot* pilots) {
    constexpr std::size_t kMostBucketRows = 32;
    std::array<std::vector<std::uint32_t>, kMostBucketRows + 1> by_size;
    for (std::uint32_t bucket = 0; bucket < function_.buckets; ++bucket) {
      if (rows_of(bucket).size() > kMostBucketRows) return false;
      by_size[rows_of(bucket).size()].push_back(bucket);
    }
    are_taken_.resize(function_.slots);
    for (std::size_t size = kMostBucketRows; size != 0; --size) {
      for (const std::uint32_t bucket : by_size[size]) {
        if (!place(rows_of(bucket), pilots[bucket])) return false;
      }
    }
    return true;
  }

  // For each slot; null if it is empty.
  [[nodiscard]] std::span<const char* const> records() const { return records_; }

 private:
  [[nodiscard]] std::span<const Row> rows_of(std::uint32_t bucket) const {
    return {rows_.data() + starts_[bucket], rows_.data() + starts_[bucket + 1]};
  }

  bool place(std::span<const Row> rows, Pilot& found) {
    const PerfectHash function = function_;
    const std::uint8_t* const are_taken = are_taken_.data();
    for (Pilot pilot = 0; pilot != std::numeric_limits<Pilot>::max(); ++pilot) {
      std::uint8_t is_any_taken = 0;
      for (const Row row : rows) is_any_taken |= are_taken[function.slot_of(row.hash, pilot)];
      if (is_any_taken != 0 || !take(rows, pilot)) continue;
      found = pilot;
      return true;
    }
    return false;
  }

  // False if two of the rows want the same slot.
  bool take(std::span<const Row> rows, Pilot pilot) {
    std::size_t taken = 0;
    for (; taken < rows.size(); ++taken) {
      const std::uint64_t slot = function_.slot_of(rows[taken].hash, pilot);
      if (std::exchange(are_taken_[slot], 1) != 0) break;
      records_[slot] = rows[taken].record;
    }
    if (taken == rows.size()) return true;
    for (const Row row : rows.first(taken)) {
      are_taken_[function_.slot_of(row.hash, pilot)] = 0;
      records_[function_.slot_of(row.hash, pilot)] = nullptr;
    }
    return false;
  }

  PerfectHash function_;
  std::vector<std::uint32_t> starts_;  // Of each bucket's rows.
  std::vector<Row> rows_;
  std::vector<std::uint8_t> are_taken_;
  std::vector<const char*> records_;
};

class PerfectIndex final : public CpuIndex {
 public:
  PerfectIndex(PerfectHash function, std::size_t slot_bytes)
      : function_(function),
        slot_bytes_(slot_bytes),
        pilots_(function.shards * function.buckets),
        slots_(allocate_zeroed(function.shards * function.slots * slot_bytes)),
        long_records_(function.shards) {
    holds_records = true;
  }

  bool fill(const HashedPages& hashed, std::size_t shard, std::uint32_t width) {
    PilotSearch search(hashed, shard, function_);
    if (!search.find(&pilots_[shard * function_.buckets])) return false;
    copy_records(search.records(), shard, width);
    return true;
  }

  void probe(const Batch& rows, const KeyPlan& key, Mark mark, Matches& matches, const std::uint64_t* /*hashes*/,
             std::uint64_t* found) const override {
    matches.matched = matches.pairs = rows.count;
    for (std::uint32_t first = 0; first < rows.count; first += kPrefetchGroupRows) {
      probe_group({rows.columns[0] + first, std::min(kPrefetchGroupRows, rows.count - first)}, one_part(key), mark,
                  matches, found + first);
    }
  }

 private:
  void copy_records(std::span<const char* const> records, std::size_t shard, std::uint32_t width) {
    constexpr std::size_t kRowsAhead = 16;
    char* const first = slots_.get() + shard * function_.slots * slot_bytes_;
    std::vector<std::pair<char*, std::string_view>> long_ones;
    std::size_t long_bytes = 0;
    for (std::size_t at = 0; at < records.size(); ++at) {
      if (const char* const later = records[std::min(at + kRowsAhead, records.size() - 1)]) {
        prefetch(later);
        prefetch(later + slot_bytes_ - 2);
      }
      if (records[at] == nullptr) continue;
      const char* end = records[at];
      for (std::uint32_t cell = 0; cell < width; ++cell) read_cell(end);
      const std::string_view record(records[at], end);
      char* const slot = first + at * slot_bytes_;
      *slot = record.size() < slot_bytes_ ? slot_state::kInside : slot_state::kOutside;
      if (record.size() < slot_bytes_) {
        record.copy(slot + 1, record.size());
      } else {
        long_bytes += long_ones.emplace_back(slot, record).second.size();
      }
    }
    long_records_[shard] = allocate_host(long_bytes);
    for (char* to = long_records_[shard].get(); const auto& [slot, record] : long_ones) {
      memcpy(slot + 1, static_cast<const void*>(&to), slot_state::kAddressBytes);
      to += record.copy(to, record.size());
    }
  }

  // A record that lies outside its slot is read only after all slots.
  [[gnu::flatten]] void probe_group(std::span<const Cell> keys, const KeyPlan key, Mark mark, Matches& matches,
                                    std::uint64_t* __restrict found) const {
    using namespace slot_state;
    const PerfectHash function = function_;
    const std::size_t slot_bytes = slot_bytes_;
    char* const first_slot = slots_.get();
    const Pilot* const all_pilots = pilots_.data();
    PrefetchGroup<std::uint64_t> hashes;
    PrefetchGroup<std::uint64_t> buckets;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const std::uint64_t hash = hashes[row] = hash_key(CellsKey{&keys[row]}, key);
      buckets[row] = shard_of(hash, function.shards) * function.buckets + function.bucket_of(hash);
    }
    PrefetchGroup<Pilot> pilots;
    for (std::size_t row = 0; row < keys.size(); ++row) pilots[row] = all_pilots[buckets[row]];
    PrefetchGroup<char*> slots;
    for (std::size_t row = 0; row < keys.size(); ++row) {
      const std::uint64_t slot =
          shard_of(hashes[row], function.shards) * function.slots + function.slot_of(hashes[row], pilots[row]);
      slots[row] = first_slot + slot * slot_bytes;
    }
    const std::span own(slots.data(), keys.size());
    kLineBytes % slot_bytes == 0 ? prefetch_all(own) : prefetch_all(own, slot_bytes - 1);
    const auto settle = [&](std::size_t row, std::uint8_t state) {
      const char* record = content_of(slots[row], state).address();
      if (state == kEmpty || !same_value(read_cell(record), keys[row]))
        return note_miss(is_null_key(CellsKey{&keys[row]}, key), matches);
      if ((state & kMarked) == 0 && mark == Mark::kYes && set_mark(slots[row], state |= kMarked))
        ++matches.newly_marked;
      return content_of(slots[row], state).word();
    };
    PrefetchGroup<std::uint32_t> outside;
    std::size_t outside_count = 0;
    for (std::uint32_t row = 0; row < keys.size(); ++row) {
      if (const std::uint8_t state = state_of(slots[row]).load(std::memory_order_relaxed); state < kOutside) {
        found[row] = settle(row, state);
      } else {
        prefetch(content_of(slots[row], state).address());
        prefetch(content_of(slots[row], state).address() + slot_bytes);
        outside[outside_count++] = row;
      }
    }
    for (const std::uint32_t row : std::span(outside).first(outside_count))
      found[row] = settle(row, state_of(slots[row]).load(std::memory_order_relaxed));
  }

  PerfectHash function_;
  std::size_t slot_bytes_;
  std::vector<Pilot> pilots_;
  Block slots_;
  std::vector<Block> long_records_;  // For each shard.
};

}  // namespace

std::optional<PerfectLayout> perfect_layout_for(const PageShares& shares, const IndexPlan& plan) {
  constexpr RowCount kShardRows = 1 << 15;  // The search for one shard's pilots stays in a core's cache.
  constexpr std::size_t kMostShards = 1 << 10;
  if (!plan.may_copy_records || plan.will_be_ordered || plan.key.parts != 1) return std::nullopt;
  const std::size_t record_bytes =
      size_of_most(shares.pages(), 15, [](const char* record, const char* next) { return next - record; });
  const std::size_t slot_bytes = std::max(divide_up(1 + record_bytes, 4) * 4, sizeof(std::uint64_t));
  if (slot_bytes > kLineBytes + 8) return std::nullopt;
  return PerfectLayout{std::min(std::bit_ceil(shares.rows() / kShardRows + 1), kMostShards), slot_bytes};
}

std::unique_ptr<CpuIndex> build_perfect_index(const HashedPages& hashed, const IndexPlan& plan, PerfectLayout layout,
                                              const Parallel& parallel) {
  const RowCount most = std::ranges::max(hashed.shard_rows());
  const RowCount all = std::reduce(hashed.shard_rows().begin(), hashed.shard_rows().end());
  // Only repeated keys make one shard far larger than the others.
  if (most > all / layout.shards * 9 / 8 + 16) return nullptr;
  auto index =
      std::make_unique<PerfectIndex>(PerfectHash{layout.shards, most / 3 + 1, most + most / 9 + 1}, layout.slot_bytes);
  index->null_keys = hashed.null_keys();
  std::atomic<bool> has_failed = false;
  parallel.run(layout.shards, [&](std::size_t shard) {
    if (!has_failed && !index->fill(hashed, shard, plan.width)) has_failed = true;
  });
  return has_failed ? nullptr : std::move(index);
}

}  // namespace saltjoin::cpu
