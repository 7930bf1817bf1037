// Slabs of host memory that a run uses again. The system clears each page that it hands out, and a virtual machine may
// have to fetch it from its host first, so it pays to put a job's result where its partitions were.
#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "engine/memory.hpp"
#include "runtime/budget.hpp"

namespace saltjoin {

class SlabCache {
 public:
  static constexpr std::size_t kSlabBytes = 2 << 20;

  // A slab counts against the pool for as long as the cache lasts.
  explicit SlabCache(MemoryPool& pool) : pool_(pool) {}

  // Null if no slab is free and the pool is spent.
  char* take() {
    const std::lock_guard lock(mutex_);
    if (!free_.empty()) {
      char* const slab = free_.back();
      free_.pop_back();
      return slab;
    }
    if (!pool_.take(kSlabBytes)) return nullptr;
    if (made_ % kSlabsPerBlock == 0) blocks_.push_back(allocate_host(kSlabsPerBlock * kSlabBytes));
    return blocks_.back().get() + made_++ % kSlabsPerBlock * kSlabBytes;
  }

  void give_back(const std::vector<char*>& slabs) {
    const std::lock_guard lock(mutex_);
    free_.insert(free_.end(), slabs.begin(), slabs.end());
  }

 private:
  static constexpr std::size_t kSlabsPerBlock = 32;  // A process may have only some ten thousand mappings.

  MemoryPool& pool_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
  std::size_t made_ = 0;
  std::vector<char*> free_;
};

}  // namespace saltjoin
