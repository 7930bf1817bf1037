// The index for unique keys of any form that have short rows. A perfect hash function gives each a slot:
//
//   a slot   | state: 1 byte | the record, or its address if it does not fit |
#include "cpu/perfect_index.hpp"

#include <atomic>
#include <bit>

#include "cpu/cells.hpp"
#include "cpu/perfect_hash.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/slot_state.hpp"

namespace saltjoin::cpu {
namespace {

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
    std::vector<std::uint64_t> hashes;
    std::vector<const char*> records;
    hashes.reserve(hashed.shard_rows()[shard]);
    records.reserve(hashes.capacity());
    hashed.for_each_in(shard, [&](std::uint64_t hash, const char* record) {
      hashes.push_back(hash);
      records.push_back(record);
    });
    Pilot* const pilots = &pilots_[shard * function_.buckets];
    if (!find_pilots(function_, hashes, pilots)) return false;
    std::vector<const char*> by_slot(function_.slots);
    for (std::size_t row = 0; row < hashes.size(); ++row)
      by_slot[function_.slot_of(hashes[row], pilots[function_.bucket_of(hashes[row])])] = records[row];
    copy_records(by_slot, shard, width);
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

  // A slot is read a few rows after it was asked for, and a record that lies outside its slot is read only after all
  // slots.
  [[gnu::flatten]] void probe_group(std::span<const Cell> keys, const KeyPlan key, Mark mark, Matches& matches,
                                    std::uint64_t* __restrict found) const {
    using namespace slot_state;
    const std::size_t slot_bytes = slot_bytes_;
    char* const first_slot = slots_.get();
    constexpr std::size_t kRowsUnderWay = 24;
    PrefetchGroup<char*> slots;
    function_.find_slots(
        keys.size(), pilots_.data(), [&](std::size_t row) { return hash_key(CellsKey{&keys[row]}, key); },
        [&](std::size_t row, std::uint64_t slot) { slots[row] = first_slot + slot * slot_bytes; });
    const auto fetch = [&](std::size_t row) {
      prefetch(slots[row]);
      prefetch(slots[row] + slot_bytes - 1);
    };
    for (std::size_t row = 0; row < std::min(kRowsUnderWay, keys.size()); ++row) fetch(row);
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
      if (row + kRowsUnderWay < keys.size()) fetch(row + kRowsUnderWay);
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
  if (!plan.may_copy_records || plan.will_be_ordered || plan.key.parts != 1) return std::nullopt;
  const std::size_t record_bytes =
      size_of_most(shares.pages(), 15, [](const char* record, const char* next) { return next - record; });
  const std::size_t slot_bytes = std::max(divide_up(1 + record_bytes, 4) * 4, sizeof(std::uint64_t));
  if (slot_bytes > kLineBytes + 8) return std::nullopt;
  return PerfectLayout{PerfectHash::shards_for(shares.rows()), slot_bytes};
}

std::unique_ptr<CpuIndex> build_perfect_index(const HashedPages& hashed, const IndexPlan& plan, PerfectLayout layout,
                                              const Parallel& parallel) {
  const std::optional<PerfectHash> function = PerfectHash::of(hashed.shard_rows());
  if (!function) return nullptr;
  auto index = std::make_unique<PerfectIndex>(*function, layout.slot_bytes);
  index->null_keys = hashed.null_keys();
  std::atomic<bool> has_failed = false;
  parallel.run(layout.shards, [&](std::size_t shard) {
    if (!has_failed && !index->fill(hashed, shard, plan.width)) has_failed = true;
  });
  return has_failed ? nullptr : std::move(index);
}

}  // namespace saltjoin::cpu
