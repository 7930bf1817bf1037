// Keeps the large buffers of one row group for the next. The system's allocator would give them back, and each of their
// pages would have to be faulted in again.
#pragma once

#include <arrow/memory_pool.h>

#include <cstdint>
#include <map>
#include <mutex>

namespace saltjoin {

// Many threads may use it at once. It must outlive its buffers.
class RecyclingPool final : public arrow::ProxyMemoryPool {
 public:
  RecyclingPool() : ProxyMemoryPool(arrow::system_memory_pool()) {}
  ~RecyclingPool() override;

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override;
  arrow::Status Reallocate(std::int64_t old_size, std::int64_t new_size, std::int64_t alignment,
                           std::uint8_t** buffer) override;
  void Free(std::uint8_t* buffer, std::int64_t size, std::int64_t alignment) override;

 private:
  std::mutex mutex_;
  std::multimap<std::int64_t, std::uint8_t*> free_;  // By capacity.
};

}  // namespace saltjoin
