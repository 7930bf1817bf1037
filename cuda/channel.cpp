#include "cuda/channel.hpp"

#include <atomic>
#include <cstring>

#include "engine/gpu.hpp"

namespace saltjoin::gpu {
namespace {

constexpr std::size_t kMostConstantBytes = 64 << 10;

std::atomic<std::uint64_t> finished_waits{0};

// An arena pads and aligns each array.
std::size_t footprint(std::string_view bytes) { return bytes.size() + 2 * kSlackBytes; }

}  // namespace

const char* ConstantCache::find(std::string_view bytes) const {
  const auto found = copies_.find(bytes);
  return found == copies_.end() ? nullptr : found->second;
}

bool ConstantCache::has_room_for(std::string_view bytes) const {
  return used_bytes_ + footprint(bytes) <= kMostConstantBytes;
}

void ConstantCache::add(std::string_view bytes, const char* copy) {
  copies_.emplace(bytes, copy);
  used_bytes_ += footprint(bytes);
}

void Channel::send(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  if (bytes > kBoxBytes - sent_bytes_) {
    stream().copy(to, from, bytes);
    return wait();
  }
  char* box = boxes_.get() + sent_bytes_;
  std::memcpy(box, from, bytes);
  sent_bytes_ += bytes;
  stream().copy(to, box, bytes);
}

char* Channel::staging_memory(std::size_t bytes) {
  wait();
  if (bytes > staging_bytes_) {
    staging_.reset();
    staging_bytes_ = 0;
    staging_ = allocate_pinned(bytes + bytes / 4);
    staging_bytes_ = bytes + bytes / 4;
  }
  return staging_.get();
}

void Channel::receive(void* to, const void* from, std::size_t bytes) {
  const bool boxed = bytes != 0 && bytes <= kBoxBytes;
  char* box = boxes_.get() + kBoxBytes;
  stream().copy(boxed ? box : to, from, bytes);
  wait();
  if (boxed) std::memcpy(to, box, bytes);
}

void Channel::wait() {
  if (failure_) {
    stream_.abandon();
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
  if (has_work_) {
    stream_.wait();
    finished_waits.fetch_add(1, std::memory_order_relaxed);
  }
  has_work_ = false;
  sent_bytes_ = 0;
}

void Channel::settle() noexcept {
  try {
    wait();
  } catch (...) {
    stream_.abandon();
    failure_ = std::current_exception();
  }
}

}  // namespace saltjoin::gpu

std::uint64_t saltjoin::finished_gpu_waits() { return gpu::finished_waits.load(std::memory_order_relaxed); }
