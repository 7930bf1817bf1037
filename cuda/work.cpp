#include "cuda/work.hpp"

#include <cstring>

namespace saltjoin::gpu {

void Channel::send(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  if (bytes > kBoxBytes - sent_bytes_) {
    stream_.copy(to, from, bytes);
    return wait();
  }
  char* box = boxes_.get() + sent_bytes_;
  std::memcpy(box, from, bytes);
  sent_bytes_ += bytes;
  stream_.copy(to, box, bytes);
}

void Channel::receive(void* to, const void* from, std::size_t bytes) {
  const bool boxed = bytes != 0 && bytes <= kBoxBytes;
  char* box = boxes_.get() + kBoxBytes;
  stream_.copy(boxed ? box : to, from, bytes);
  wait();
  if (boxed) std::memcpy(to, box, bytes);
}

void Channel::wait() {
  stream_.wait();
  sent_bytes_ = 0;
}

TextsView Work::upload_texts(TextsView texts) const {
  if (texts.count == 0) return {};
  return {upload(texts.bytes, texts.starts[texts.count]).data(), upload(texts.starts, texts.count + 1).data(),
          texts.count};
}

char* Work::take_bytes(std::size_t bytes) const {
  try {
    char* data = arena_->take_bytes(bytes);
    declare_fresh(data, bytes + kSlackBytes);
    return data;
  } catch (...) {
    stream().abandon();  // Unwinding frees memory that other lanes may take at once.
    throw;
  }
}

}  // namespace saltjoin::gpu
