// Allocates blocks of memory, and names the spaces that they can lie in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace saltjoin {

enum class MemorySpace : std::uint8_t {
  kHost,
  kPinned,  // Host memory that a device copies quickly.
  kDevice,
};

// Aligned for any type, with kSlackBytes to spare after the size that was asked for.
using Block = std::shared_ptr<char>;

struct Bytes {
  const char* data = nullptr;
  std::size_t size = 0;
  MemorySpace space = MemorySpace::kHost;
};

// A large block is on huge pages, and goes back to the system when it is freed.
Block allocate_host(std::size_t bytes);
Block allocate_zeroed(std::size_t bytes);

// Asks for a line of host memory, into the second cache: that can wait for several times as many lines as the first.
inline void prefetch(const void* address) { __builtin_prefetch(address, 0, 2); }

}  // namespace saltjoin
