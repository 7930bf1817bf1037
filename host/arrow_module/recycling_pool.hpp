// Keeps the large buffers of one row group for the next. The system's allocator would give them back, and each of their
// pages would have to be faulted in again. It holds at most a few megabytes more than was ever in use at one time.
#pragma once

#include <arrow/memory_pool.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

namespace saltjoin {

// Many threads may use it at once. It must outlive its buffers.
class RecyclingPool final : public arrow::ProxyMemoryPool {
 public:
  // The one that all readers share. It lasts as long as some hold it.
  static std::shared_ptr<RecyclingPool> for_reading();

  RecyclingPool() : ProxyMemoryPool(arrow::system_memory_pool()) {}
  ~RecyclingPool() override;

  arrow::Status Allocate(std::int64_t size, std::int64_t alignment, std::uint8_t** out) override;
  arrow::Status Reallocate(std::int64_t old_size, std::int64_t new_size, std::int64_t alignment,
                           std::uint8_t** buffer) override;
  void Free(std::uint8_t* buffer, std::int64_t size, std::int64_t alignment) override;

 private:
  void free_beyond(std::int64_t bytes);

  std::mutex mutex_;
  std::multimap<std::int64_t, std::uint8_t*> free_;  // By capacity.
  std::int64_t free_bytes_ = 0;
  std::int64_t used_bytes_ = 0;
  std::int64_t most_used_bytes_ = 0;
};

}  // namespace saltjoin
