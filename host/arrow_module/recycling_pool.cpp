#include "arrow_module/recycling_pool.hpp"

#include <algorithm>
#include <bit>

namespace saltjoin {
namespace {

constexpr std::int64_t kLeastRecycledBytes = 32 << 10;

// There are four capacities from each power of two to the next, so that a buffer fits a request of about its size.
std::int64_t capacity_for(std::int64_t size) {
  if (size < kLeastRecycledBytes) return size;
  const auto step = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(size)) / 4);
  return (size + step - 1) / step * step;
}

}  // namespace

std::shared_ptr<RecyclingPool> RecyclingPool::for_reading() {
  static std::mutex mutex;
  static std::weak_ptr<RecyclingPool> shared;
  const std::lock_guard lock(mutex);
  std::shared_ptr<RecyclingPool> pool = shared.lock();
  if (pool == nullptr) shared = pool = std::make_shared<RecyclingPool>();
  return pool;
}

RecyclingPool::~RecyclingPool() { free_beyond(0); }

// The largest go first.
void RecyclingPool::free_beyond(std::int64_t bytes) {
  while (free_bytes_ > bytes) {
    const auto entry = free_.extract(std::prev(free_.end()));
    ProxyMemoryPool::Free(entry.mapped(), entry.key(), arrow::kDefaultBufferAlignment);
    free_bytes_ -= entry.key();
  }
}

arrow::Status RecyclingPool::Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) {
  constexpr std::int64_t kMostSpareBytes = 4 << 20;
  if (size < kLeastRecycledBytes) return ProxyMemoryPool::Allocate(size, alignment, out);
  const std::int64_t capacity = capacity_for(size);
  const std::lock_guard lock(mutex_);
  if (const auto [first, end] = free_.equal_range(capacity); first != end) {
    *out = free_.extract(std::prev(end)).mapped();  // The latest may still be in the cache.
    free_bytes_ -= capacity;
  } else {
    free_beyond(std::max<std::int64_t>(most_used_bytes_ - used_bytes_ - capacity, 0) +
                std::min(most_used_bytes_ / 2, kMostSpareBytes));
    ARROW_RETURN_NOT_OK(ProxyMemoryPool::Allocate(capacity, alignment, out));
  }
  most_used_bytes_ = std::max(most_used_bytes_, used_bytes_ += capacity);
  return arrow::Status::OK();
}

arrow::Status RecyclingPool::Reallocate(std::int64_t old_size, std::int64_t new_size, std::int64_t alignment,
                                        std::uint8_t** buffer) {
  if (capacity_for(old_size) == capacity_for(new_size)) return arrow::Status::OK();
  std::uint8_t* const old = *buffer;
  ARROW_RETURN_NOT_OK(Allocate(new_size, alignment, buffer));
  std::copy_n(old, std::min(old_size, new_size), *buffer);
  Free(old, old_size, alignment);
  return arrow::Status::OK();
}

void RecyclingPool::Free(std::uint8_t* buffer, std::int64_t size, std::int64_t alignment) {
  if (size < kLeastRecycledBytes) return ProxyMemoryPool::Free(buffer, size, alignment);
  const std::lock_guard lock(mutex_);
  free_.emplace(capacity_for(size), buffer);
  free_bytes_ += capacity_for(size);
  used_bytes_ -= capacity_for(size);
}

}  // namespace saltjoin
