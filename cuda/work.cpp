#include "cuda/work.hpp"

namespace saltjoin::gpu {

TextsView Work::upload_texts(TextsView texts) const {
  if (texts.count == 0) return {};
  return {upload_constant(texts.bytes, texts.starts[texts.count]).data(),
          upload_constant(texts.starts, texts.count + 1).data(), texts.count};
}

const char* Work::constant_bytes(std::string_view bytes) const {
  ConstantCache& cache = channel_->constants();
  if (const char* kept = cache.find(bytes)) return kept;
  if (!cache.has_room_for(bytes)) return upload(bytes).data();
  const char* copy = in(cache.arena()).upload(bytes).data();
  wait();  // A copy that is only queued would be lost if the stream were abandoned.
  cache.add(bytes, copy);
  return copy;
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
