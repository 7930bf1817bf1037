#include "arrow_module/recycling_pool.hpp"

#include <algorithm>
#include <bit>

namespace saltjoin {
namespace {

constexpr std::int64_t kLeastRecycledBytes = 32 << 10;

// Capacities are powers of two, so that a buffer fits the next request of about its size.
std::int64_t capacity_for(std::int64_t size) {
  return size < kLeastRecycledBytes ? size : static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(size)));
}

}  // namespace

RecyclingPool::~RecyclingPool() {
  for (const auto& [capacity, buffer] : free_) ProxyMemoryPool::Free(buffer, capacity, arrow::kDefaultBufferAlignment);
}

arrow::Status RecyclingPool::Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) {
  if (size >= kLeastRecycledBytes) {
    const std::lock_guard lock(mutex_);
    if (const auto [first, end] = free_.equal_range(capacity_for(size)); first != end) {
      *out = free_.extract(std::prev(end)).mapped();  // The latest may still be in the cache.
      return arrow::Status::OK();
    }
  }
  return ProxyMemoryPool::Allocate(capacity_for(size), alignment, out);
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
}

}  // namespace saltjoin
