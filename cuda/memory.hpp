// The device's memory, up to a cap. A block keeps it alive, so blocks may outlive their engine.
#pragma once

#include <atomic>
#include <memory>

#include "cuda/primitives.hpp"
#include "engine/arena.hpp"

namespace saltjoin::gpu {

class DeviceMemory : public std::enable_shared_from_this<DeviceMemory> {
 public:
  // If `most_bytes` is 0, or more than is free, the cap is most of the free memory.
  explicit DeviceMemory(std::uint64_t most_bytes);

  [[nodiscard]] std::uint64_t cap() const { return cap_; }
  Block allocate(std::size_t bytes);

  // By default each array gets a chunk of its own size, which suits an arena that is filled only once.
  Arena arena(std::size_t chunk_bytes = 4096);

 private:
  Device device_;
  std::uint64_t cap_;
  std::atomic<std::uint64_t> used_{0};
};

}  // namespace saltjoin::gpu
