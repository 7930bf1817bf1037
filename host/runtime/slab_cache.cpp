#include "runtime/slab_cache.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <utility>

namespace saltjoin {

char* SlabCache::take() {
  constexpr std::size_t kSlabsPerBlock = 32;  // A process may have only some ten thousand mappings.
  const std::lock_guard lock(mutex_);
  if (at_hand_.empty() && !pool_.take(kSlabBytes)) return nullptr;
  std::vector<char*>& slabs = at_hand_.empty() ? blank_ : at_hand_;
  if (slabs.empty()) {
    char* const block = blocks_.emplace_back(allocate_host(kSlabsPerBlock * kSlabBytes)).get();
    for (std::size_t slab = kSlabsPerBlock; slab-- != 0;) slabs.push_back(block + slab * kSlabBytes);
  }
  char* const slab = slabs.back();
  slabs.pop_back();
  return slab;
}

void SlabCache::give_back(char* slab) {
  constexpr std::uint64_t kMostBytesAtHand = 128 << 20;
  std::unique_lock lock(mutex_);
  if (at_hand_.size() * kSlabBytes < std::min(kMostBytesAtHand, pool_.size() / 16)) return at_hand_.push_back(slab);
  lock.unlock();
  blank(slab);
}

void SlabCache::trim() {
  std::unique_lock lock(mutex_);
  const std::vector<char*> slabs = std::exchange(at_hand_, {});
  lock.unlock();
  for (char* const slab : slabs) blank(slab);
}

void SlabCache::blank(char* slab) {
  madvise(slab, kSlabBytes, MADV_DONTNEED);
  const std::lock_guard lock(mutex_);
  blank_.push_back(slab);
  pool_.give_back(kSlabBytes);
}

}  // namespace saltjoin
