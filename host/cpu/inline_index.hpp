// The index for unique ids that lie close together and have short rows. An array has a slot for each number in their
// range, which holds a copy of its record. So a lookup reads a single cache line.
//
// A slot has 8, 16, 32 or 64 bytes. It leaves out the key, which the probing row has too:
//
//   | state: 1 byte | the record's other cells |
//   | state: 1 byte | their address: 7 bytes |       if they do not fit
#pragma once

#include <atomic>
#include <bit>

#include "cpu/cells.hpp"
#include "cpu/hash_index.hpp"
#include "cpu/ids.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/slot_state.hpp"

namespace saltjoin::cpu {

// The cells after the key, in a record that has so many in all.
inline std::string_view cells_after_key(const char* record, std::uint32_t width) {
  read_cell(record);
  const char* const first = record;
  for (std::uint32_t cell = 1; cell < width; ++cell) read_cell(record);
  return {first, record};
}

// The size of the slots, or none if the copies would take more than Engine::index_bytes() allows, or too long to make.
// They pay from about two lookups of each row. That number plays no part here, so that a job's memory does not depend
// on the length of its probe side.
inline std::optional<std::size_t> slot_bytes_for(const PageShares& shares, std::uint32_t width, IdRange range) {
  constexpr std::uint64_t kMostBytes = 256 << 20;
  // Slots of twice the size cost more than a second read for a few rows does.
  const std::size_t size = size_of_most(shares.pages(), 13, [&](const char* record, const char* /*next*/) {
    return cells_after_key(record, width).size();
  });
  const std::size_t bytes = std::max(std::bit_ceil(1 + size), sizeof(std::uint64_t));
  if (bytes > kLineBytes || range.spread() * bytes >= std::min(kLineBytes * shares.rows(), kMostBytes))
    return std::nullopt;
  return bytes;
}

template <typename Numbering>
class InlineIndex final : public CpuIndex {
 public:
  InlineIndex(IdRange range, std::size_t slot_bytes)
      : block_(allocate_zeroed(range.places() * slot_bytes)), slots_{block_.get(), slot_bytes, range} {}

  // False if a key is repeated.
  bool fill(const PageShares& shares, std::uint32_t width) {
    null_keys = shares.rows() - slots_.range.ids;
    return add_all_pages(shares, [&](RowPage page) { return copy_records(page, width); });
  }

  void probe(const Batch& rows, const KeyPlan& key, Mark mark, Matches& matches, const std::uint64_t* /*hashes*/,
             std::uint64_t* found) const override {
    const Column keys = matches.omitted_keys = rows.columns[0];
    matches.matched = matches.pairs = rows.count;
    for (std::uint32_t first = 0; first < rows.count; first += kPrefetchGroupRows) {
      probe_group({keys + first, std::min(kPrefetchGroupRows, rows.count - first)}, key, mark, matches, found + first);
    }
  }

 private:
  struct Slots {
    char* first;
    std::size_t bytes;
    IdRange range;

    [[nodiscard]] char* of(Cell key) const { return first + range.place_of(Numbering::id_of(key)) * bytes; }
  };

  // A slot is read a few rows after it was asked for. Finding the slots in between costs no time then.
  [[gnu::flatten]] void probe_group(std::span<const Cell> keys, const KeyPlan& key, Mark mark, Matches& matches,
                                    std::uint64_t* __restrict found) const {
    using namespace slot_state;
    constexpr std::size_t kRowsUnderWay = 32;
    const Slots all = slots_;
    PrefetchGroup<char*> slots;
    PrefetchGroup<const char*> outside;
    std::size_t outside_count = 0;
    const auto settle = [&](std::size_t row) {
      std::uint8_t state = state_of(slots[row]).load(std::memory_order_relaxed);
      if (state == kEmpty) return note_miss(is_null_key(CellsKey{&keys[row]}, one_part(key)), matches);
      if ((state & kMarked) == 0 && mark == Mark::kYes && set_mark(slots[row], state |= kMarked))
        ++matches.newly_marked;
      const Found cells = content_of(slots[row], state);
      outside[outside_count] = cells.address();
      outside_count += state / kOutside;
      return cells.word();
    };
    for (std::size_t row = 0; row < keys.size() + kRowsUnderWay; ++row) {
      if (row < keys.size()) prefetch(slots[row] = all.of(keys[row]));
      if (row >= kRowsUnderWay) found[row - kRowsUnderWay] = settle(row - kRowsUnderWay);
    }
    prefetch_all(std::span(outside.data(), outside_count), all.bytes + all.bytes / 4);
  }

  bool copy_records(RowPage page, std::uint32_t width) const {
    using namespace slot_state;
    const auto slot_of = [&](Cell key) { return slots_.of(key); };
    return place_records(page, slot_of, [&](char* slot, const char* record) {
      const std::string_view cells = cells_after_key(record, width);
      const bool fits = cells.size() < slots_.bytes;
      if (state_of(slot).exchange(fits ? kInside : kOutside, std::memory_order_relaxed) != kEmpty) return false;
      const char* const address = cells.data();
      fits ? memcpy(slot + 1, address, cells.size())
           : memcpy(slot + 1, static_cast<const void*>(&address), kAddressBytes);
      return true;
    });
  }

  Block block_;
  Slots slots_;
};

}  // namespace saltjoin::cpu
