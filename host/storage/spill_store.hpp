// Keeps bytes until they are needed: on the device while there is room, then in host memory, then on disk.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "driver/run.hpp"
#include "io/fs/file.hpp"

namespace saltjoin {

struct Blob {
  const char* data = nullptr;  // Null if it is in the file.
  MemorySpace space = MemorySpace::kHost;
  const File* file = nullptr;
  std::uint64_t offset = 0;
};

// Part of a blob.
struct BlobRange {
  const Blob* blob = nullptr;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;

  [[nodiscard]] bool is_on_disk() const { return blob->data == nullptr; }
  // If it is on disk, it is read into `room`.
  Bytes fetch(Worker& worker, char* room) const;
};

class SpillStore {
 public:
  explicit SpillStore(Run& run)
      : run_(run), device_{run.device_shelves, MemorySpace::kDevice}, host_{run.host_shelves, MemorySpace::kHost} {}

  // Any worker may call this. Bytes from the host stay off the device. Uses the worker's scratch buffer.
  const Blob& put(Worker& worker, Bytes bytes);

 private:
  // Memory from a pool, in slabs that grow.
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

  Run& run_;
  std::mutex mutex_;
  Tier device_;
  Tier host_;
  std::shared_ptr<File> file_;
  std::deque<Blob> blobs_;
};

}  // namespace saltjoin
