// An external sort. Each worker sorts what it has gathered into a run, and notes the first key of each block of it.
// Those keys cut the whole into ranges, which workers merge side by side.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "exec/sort/prefix_sort.hpp"
#include "storage/spill_store.hpp"

namespace saltjoin {

struct SortedRange {
  const char* buffer = nullptr;
  std::span<const std::uint64_t> offsets;
  std::optional<Entry> previous;  // The last entry before the range.

  [[nodiscard]] std::size_t size() const { return offsets.size(); }
  Entry operator[](std::size_t index) const { return Entry(buffer + offsets[index]); }
  void prefetch_after(std::size_t index) const {
    prefetch_entry(buffer + offsets[std::min(index + kEntriesAhead, size() - 1)]);
  }
};

class ExternalSort {
 public:
  using Take = std::function<void(Task&, const SortedRange&)>;

  explicit ExternalSort(Run& run);

  // Room for at least `least` bytes of entries; commit() says how many were written.
  std::span<char> room(Worker& worker, std::size_t least);
  void commit(Worker& worker, std::size_t bytes) { desks_[worker.id].used += bytes; }
  void add(Worker& worker, std::string_view key, std::string_view payload);

  // Ends the adding.
  void close();
  // Hands over all ranges, in the order of batch_indexs, while `wanted` holds.
  void merge(const Executor& executor, const Take& take, const std::function<bool()>& wanted = nullptr);

 private:
  struct alignas(64) Desk {
    Buffer entries;
    std::size_t used = 0;
    std::vector<std::uint64_t> offsets;
  };
  struct RunBlock {
    std::string first_key;
    BlobRange range;
  };
  using SortedRun = std::vector<RunBlock>;
  using Bound = const std::string*;  // Null: none.

  static std::size_t index_bytes(const SortedRun& run);
  void end_run(Worker& worker);
  void double_blocks();
  SortedRun shelve(Worker& worker, const SortedRange& range, SpillStore& shelf) const;
  [[nodiscard]] std::vector<Bound> bounds_of(std::span<const SortedRun> runs) const;
  SortedRange merge_range(Worker& worker, std::span<const SortedRun> runs, Bound low, Bound high);
  void reduce_runs();

  Run& run_;
  std::atomic<std::size_t> block_bytes_;
  std::size_t blob_bytes_;
  std::vector<Desk> desks_;
  std::unique_ptr<SpillStore> shelf_;
  std::mutex mutex_;
  std::vector<SortedRun> runs_;
  std::size_t index_bytes_ = 0;
};

}  // namespace saltjoin
