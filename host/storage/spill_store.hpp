// Keeps bytes until they are needed: on the device while its budget lasts, then in host memory, and then in temporary
// files.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "io/fs/file.hpp"
#include "storage/slabs.hpp"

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
  // `sharers` is the number of stores that fill side by side.
  explicit SpillStore(Runtime& runtime, std::uint32_t sharers = 1)
      : runtime_(runtime),
        device_(runtime, MemorySpace::kDevice, sharers),
        host_(runtime, MemorySpace::kHost, sharers) {}

  // Any worker may call these. Bytes from the host stay off the device. Uses the worker's scratch buffer.
  const Blob& put(Worker& worker, Bytes bytes);
  // Null if the memory is spent.
  const Blob* put_in_memory(Worker& worker, Bytes bytes);
  const Blob& put_on_disk(Worker& worker, std::string_view bytes);
  // After the last put: says that a blob will not be read again.
  void release(const Blob& blob);

 private:
  Runtime& runtime_;
  std::mutex mutex_;
  Slabs device_;
  Slabs host_;
  // A file system takes one write to a file at a time, so workers are spread over several.
  std::array<std::shared_ptr<File>, 8> files_;
  std::deque<Blob> blobs_;
};

}  // namespace saltjoin
