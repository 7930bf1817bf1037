// A sorted run is stored as blocks of entries, of which only the first keys stay in memory.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/sort/prefix_sort.hpp"
#include "storage/spill_store.hpp"

namespace saltjoin {

// Consecutive entries of the sorted whole.
struct SortedRange {
  std::uintptr_t base = 0;
  std::span<const std::uint64_t> offsets;  // From `base`.
  std::optional<Entry> previous;           // The last entry before the range.

  [[nodiscard]] std::size_t size() const { return offsets.size(); }
  Entry operator[](std::size_t index) const { return Entry::at(base + offsets[index]); }
  void prefetch_after(std::size_t index) const {
    const std::uintptr_t address = base + offsets[std::min(index + kEntriesAhead, size() - 1)];
    prefetch_entry(reinterpret_cast<const char*>(address));  // NOLINT(performance-no-int-to-ptr)
  }
};

struct RunBlock {
  std::string first_key;
  std::vector<BlobRange> pieces;
  std::size_t size = 0;

  void append(BlobRange piece);
};
using SortedRun = std::vector<RunBlock>;

// The memory that the run takes beside its entries.
std::size_t index_bytes(const SortedRun& run);
// Joins neighbouring blocks, until they have about so many bytes.
void enlarge_blocks(SortedRun& run, std::size_t block_bytes);

// Makes a run of entries that pass through a buffer in order.
class RunWriter {
 public:
  RunWriter(std::size_t block_bytes, std::size_t blob_bytes) : block_bytes_(block_bytes), blob_bytes_(blob_bytes) {}

  // The run's next entry lies at this offset of the buffer.
  void note(Entry entry, std::size_t offset) {
    if (offset >= block_end_) [[unlikely]] {
      begin_block(entry, offset);
    }
  }
  // Stores the entries that were noted, which fill `buffer`. Offsets then count from 0 again.
  void store(Worker& worker, SpillStore& store, std::string_view buffer);
  // Stores all of these entries.
  void store(Worker& worker, SpillStore& store, const SortedRange& range);

  [[nodiscard]] bool has_stored() const { return run_.size() > starts_.size(); }
  [[nodiscard]] std::size_t blocks() const { return run_.size(); }
  SortedRun finish();

 private:
  void begin_block(Entry entry, std::size_t offset);

  std::size_t block_bytes_;
  std::size_t blob_bytes_;
  SortedRun run_;
  std::vector<std::size_t> starts_;  // Of the blocks that begin in the buffer.
  std::size_t block_end_ = 0;
};

// One worker's memory for merging.
struct MergeSpace {
  Buffer& entries;
  std::vector<std::uint64_t>& offsets;
};

// The entries of the runs from the key `low` and below the key `high`. A null bound is none.
SortedRange merge_runs(Worker& worker, std::span<const SortedRun> runs, const std::string* low, const std::string* high,
                       MergeSpace space);

}  // namespace saltjoin
