// Keeps bytes until they are needed: on the device while its budget lasts, then in host memory, and then in a temporary
// file. Nothing is freed before the store is.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "io/fs/file.hpp"
#include "runtime/runtime.hpp"

namespace saltjoin {

// The bytes of one put().
struct Blob {
  const char* data = nullptr;  // Null if it is in the file.
  MemorySpace space = MemorySpace::kHost;
  const File* file = nullptr;
  std::uint64_t offset = 0;
};

struct BlobRange {
  const Blob* blob = nullptr;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;

  [[nodiscard]] bool is_on_disk() const { return blob->data == nullptr; }
  // If it is on disk, it is read into `buffer`.
  Bytes fetch(Worker& worker, char* buffer) const;
};

class SpillStore {
 public:
  explicit SpillStore(Runtime& runtime)
      : runtime_(runtime),
        device_{runtime.device_memory, MemorySpace::kDevice},
        host_{runtime.host_memory, MemorySpace::kHost} {}

  // Any worker may call this. Bytes from the host stay off the device. Uses the worker's scratch buffer.
  const Blob& put(Worker& worker, Bytes bytes);

 private:
  // One kind of memory, taken from its budget in slabs of growing size.
  struct Tier {
    ~Tier() { pool.give_back(taken); }
    char* take(Engine& engine, std::size_t bytes);

    MemoryPool& pool;
    MemorySpace space;
    std::vector<Block> slabs;
    std::uint64_t taken = 0;
    char* next = nullptr;
    std::size_t left = 0;
  };

  Runtime& runtime_;
  std::mutex mutex_;
  Tier device_;
  Tier host_;
  std::shared_ptr<File> file_;
  std::deque<Blob> blobs_;
};

}  // namespace saltjoin
