// A lane's way to the device: a stream, a little pinned memory through which plans and counts pass quickly, and the
// plans that have passed already.
#pragma once

#include <exception>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "cuda/primitives.hpp"
#include "engine/arena.hpp"

namespace saltjoin::gpu {

// Small read-only arrays on the device, found by their bytes. Nothing is evicted, since queued kernels may read it.
class ConstantCache {
 public:
  explicit ConstantCache(Arena arena) : arena_(std::move(arena)) {}

  // Returns null if these bytes are not on the device.
  [[nodiscard]] const char* find(std::string_view bytes) const;
  [[nodiscard]] bool has_room_for(std::string_view bytes) const;
  // `copy` was taken from arena().
  void add(std::string_view bytes, const char* copy);
  Arena& arena() { return arena_; }

 private:
  Arena arena_;
  std::map<std::string, const char*, std::less<>> copies_;
  std::size_t used_bytes_ = 0;
};

class Channel {
 public:
  Channel(Arena constants, Waiting waiting) : constants_(std::move(constants)), stream_(waiting) {}

  // Ask for the stream each time that work is queued on it, or the next wait() may pass it over.
  Stream& stream() {
    has_work_ = true;
    return stream_;
  }
  ConstantCache& constants() { return constants_; }

  // Copies to the device. The caller may change `from` as soon as this returns.
  void send(void* to, const void* from, std::size_t bytes);
  // Pinned memory for the caller to fill and to copy to the device. It waits until the last such copy has ended.
  char* staging_memory(std::size_t bytes);
  // Copies from the device, and waits until the bytes have arrived.
  void receive(void* to, const void* from, std::size_t bytes);
  // Makes no call of the device if nothing was queued since the last wait.
  void wait();
  // As wait(), but a failure is kept for the next wait() to throw.
  void settle() noexcept;

 private:
  static constexpr std::size_t kBoxBytes = 16 << 10;

  ConstantCache constants_;
  Block boxes_ = allocate_pinned(2 * kBoxBytes);  // One for each direction.
  std::size_t sent_bytes_ = 0;
  Block staging_;
  std::size_t staging_bytes_ = 0;
  bool has_work_ = false;
  std::exception_ptr failure_;
  Stream stream_;  // It comes last, so that its work ends before the memory above goes.
};

}  // namespace saltjoin::gpu
