// How a run shares out its threads and memory.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "io/text/chunker.hpp"
#include "runtime/test_hooks.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

struct Budget {
  unsigned threads = 1;
  std::size_t batch_bytes = 0;        // Stays in a core's cache, or keeps a GPU busy.
  std::size_t wide_batch_bytes = 0;   // For rows on their way to partitions, so that no page is tiny.
  std::size_t slice_bytes = 0;        // Cells that a worker makes at a time.
  std::size_t block_bytes = 0;        // Output text that it makes at a time. Parts are cut between blocks.
  std::uint32_t probe_rows = 0;       // Joined at a time, so that the records that they match stay in cache.
  std::size_t page_bytes = 0;         // Records that a worker packs at a time.
  std::size_t sort_run_bytes = 0;     // For each worker.
  std::size_t sort_index_bytes = 0;   // The keys that a sorter keeps of its runs.
  std::uint64_t partition_bytes = 0;  // The index of one partition, at its best size.
  std::uint64_t index_bytes = 0;
  std::uint64_t group_bytes = 0;
  std::uint64_t host_shelf_bytes = 0;
  std::uint64_t device_shelf_bytes = 0;
  AheadLimit ahead;

  [[nodiscard]] std::uint32_t slice_rows(std::size_t width) const;
  [[nodiscard]] std::uint32_t most_partitions() const;
};

// Refuses a limit that is too small to work in.
void check_memory(const Execution& execution);

Budget make_budget(const Job& job, const TestHooks& hooks, std::optional<std::uint64_t> device_bytes, bool has_groups);

// Memory that many threads take from.
class MemoryPool {
 public:
  explicit MemoryPool(std::uint64_t bytes) : size_(bytes), free_(bytes) {}

  [[nodiscard]] std::uint64_t size() const { return size_; }
  bool take(std::uint64_t bytes) {
    for (std::uint64_t free = free_; free >= bytes;) {
      if (free_.compare_exchange_weak(free, free - bytes)) return true;
    }
    return false;
  }
  void give_back(std::uint64_t bytes) { free_ += bytes; }

 private:
  std::uint64_t size_;
  std::atomic<std::uint64_t> free_;
};

}  // namespace saltjoin
