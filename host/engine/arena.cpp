#include "engine/arena.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>

#include "row/cell.hpp"

namespace saltjoin {

char* Arena::take_bytes(std::size_t bytes) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kFirstChunkBytes = std::size_t{32} << 10;
  const std::size_t needed = (bytes + kSlackBytes + kAlignment - 1) / kAlignment * kAlignment;
  while (top_.chunk == chunks_.size() || top_.used + needed > chunks_[top_.chunk].size) {
    if (top_.used != 0) {
      top_ = {top_.chunk + 1, 0};
      continue;
    }
    // No chunk from here on is in use. One that is too small is replaced, so that the arena stops growing.
    const std::size_t usual = top_.chunk == 0 ? kFirstChunkBytes : 4 * chunks_[top_.chunk - 1].size;
    const std::size_t size = std::max(needed + needed / 8, std::min(usual, chunk_bytes_));
    if (top_.chunk == chunks_.size()) chunks_.emplace_back();
    chunks_[top_.chunk] = {};
    chunks_[top_.chunk] = {allocate_(size), size};
    ASAN_POISON_MEMORY_REGION(chunks_[top_.chunk].block.get(), size);
  }
  char* data = chunks_[top_.chunk].block.get() + top_.used;
  top_.used += needed;
  ASAN_UNPOISON_MEMORY_REGION(data, bytes + kSlackBytes);
  return data;
}

void Arena::release(Top top) {
  if (settle_) settle_();
  for (std::size_t chunk = top.chunk; chunk <= top_.chunk && chunk < chunks_.size(); ++chunk) {
    [[maybe_unused]] const std::size_t kept = chunk == top.chunk ? top.used : 0;
    ASAN_POISON_MEMORY_REGION(chunks_[chunk].block.get() + kept,
                              (chunk == top_.chunk ? top_.used : chunks_[chunk].size) - kept);
  }
  top_ = top;
}

}  // namespace saltjoin
