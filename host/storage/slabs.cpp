#include "storage/slabs.hpp"

#include <algorithm>
#include <utility>

namespace saltjoin {
namespace {

constexpr std::uint64_t kLeastSlabsInPool =
    8;  // For each sharer, so that little of the pool lies unused in a last slab.

}  // namespace

Slabs::Slabs(Runtime& runtime, MemorySpace space, std::uint32_t sharers)
    : runtime_(runtime),
      space_(space),
      pool_(space == MemorySpace::kDevice ? runtime.device_memory : runtime.host_memory),
      sharers_(sharers) {}

Slabs::~Slabs() {
  own_.clear();
  pool_.give_back(taken_);
  for (const auto& [slab, pieces] : borrowed_) runtime_.slabs.give_back(slab);
}

bool Slabs::are_reused(const Runtime& runtime, std::uint32_t sharers) {
  return runtime.host_memory.size() / kLeastSlabsInPool / sharers >= SlabCache::kSlabBytes;
}

bool Slabs::reserve(std::uint64_t bytes) {
  if (!pool_.take(bytes)) return false;
  taken_ += bytes;
  return true;
}

bool Slabs::add_slab(std::size_t bytes) {
  constexpr std::uint64_t kMostSlabBytes = 64 << 20;
  constexpr std::size_t kCachedBytes = SlabCache::kSlabBytes;
  if (space_ == MemorySpace::kHost && bytes <= kCachedBytes / 4 && taken_ >= kCachedBytes / 2 &&
      are_reused(runtime_, sharers_)) {
    char* const slab = runtime_.slabs.take();
    if (slab == nullptr) return false;
    next_ = slab;
    pieces_ = &borrowed_[slab];
    left_ = kCachedBytes;
    return true;
  }
  const std::uint64_t held = taken_ + borrowed_.size() * kCachedBytes;
  const std::uint64_t size =
      std::max<std::uint64_t>(bytes, std::min({2 * held, pool_.size() / kLeastSlabsInPool / sharers_, kMostSlabBytes}));
  if (!reserve(size)) return false;
  next_ = own_.emplace_back(runtime_.engine.allocate(space_, size)).get();
  left_ = size;
  pieces_ = nullptr;
  return true;
}

char* Slabs::take(std::size_t bytes) {
  constexpr std::size_t kAlignment = 16;
  bytes = (bytes + kAlignment - 1) / kAlignment * kAlignment;
  if (bytes > left_ && !add_slab(bytes)) return nullptr;
  left_ -= bytes;
  if (pieces_ != nullptr) ++*pieces_;
  return std::exchange(next_, next_ + bytes);
}

void Slabs::release(const char* data) {
  const auto slab = borrowed_.lower_bound(data);
  if (slab == borrowed_.end() || !std::less<>()(data, slab->first + SlabCache::kSlabBytes) || --slab->second != 0)
    return;
  runtime_.slabs.give_back(slab->first);
  borrowed_.erase(slab);
}

}  // namespace saltjoin
