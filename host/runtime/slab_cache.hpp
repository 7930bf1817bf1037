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

  explicit SlabCache(MemoryPool& pool) : pool_(pool) {}

  // Null if no slab is free and the pool is spent.
  char* take();
  // A few slabs are kept at hand, and count against the pool meanwhile. The system gets the memory of the others.
  void give_back(char* slab);
  // Gives the system the memory of those at hand too.
  void trim();

 private:
  void blank(char* slab);

  MemoryPool& pool_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
  std::vector<char*> at_hand_;
  std::vector<char*> blank_;  // These are only addresses, without memory.
};

}  // namespace saltjoin
