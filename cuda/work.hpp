// What a stage works with: a lane's stream, and an arena of device memory.
//
// Memory must outlast the work that is queued on it. A lane's arena waits whenever one of its scopes ends; with any
// other arena, the stage must.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "cuda/channel.hpp"
#include "engine/breach.hpp"
#include "engine/engine.hpp"

namespace saltjoin::gpu {

class Work {
 public:
  Work(Channel& channel, Arena& arena) : channel_(&channel), arena_(&arena) {}

  [[nodiscard]] Stream& stream() const { return channel_->stream(); }
  [[nodiscard]] Arena& arena() const { return *arena_; }
  [[nodiscard]] Work in(Arena& other) const { return {*channel_, other}; }
  void wait() const { channel_->wait(); }

  // Uninitialised, aligned to 64 bytes, and followed by kSlackBytes.
  template <typename T>
  [[nodiscard]] Span<T> take(std::size_t count) const {
    return Span<T>(reinterpret_cast<T*>(take_bytes(bytes_of<T>(count))), count);
  }
  template <typename T>
  [[nodiscard]] Span<T> take_zeros(std::size_t count) const {
    const Span<T> values = take<T>(count);
    stream().clear(values.data(), bytes_of<T>(count));
    return values;
  }
  [[nodiscard]] Pairs take_pairs(std::size_t count) const {
    return {take<std::uint64_t>(count), take<std::uint32_t>(count)};
  }

  template <typename T>
  [[nodiscard]] Span<T> upload(const T* values, std::size_t count) const {
    const Span<T> copy = take<T>(count);
    channel_->send(copy.data(), values, bytes_of<T>(count));
    return copy;
  }
  template <typename Range>
  [[nodiscard]] auto upload(const Range& values) const {
    return upload(values.data(), values.size());
  }
  // Use these two for a plan's arrays, which are the same for every batch: the lane keeps its first copy.
  template <typename T>
  [[nodiscard]] Span<const T> upload_constant(const T* values, std::size_t count) const {
    const std::string_view bytes(reinterpret_cast<const char*>(values), bytes_of<T>(count));
    return Span<const T>(reinterpret_cast<const T*>(constant_bytes(bytes)), count);
  }
  template <typename Range>
  [[nodiscard]] auto upload_constant(const Range& values) const {
    return upload_constant(values.data(), values.size());
  }
  [[nodiscard]] TextsView upload_texts(TextsView texts) const;
  [[nodiscard]] char* staging_memory(std::size_t bytes) const { return channel_->staging_memory(bytes); }

  // Both of these wait for the stream. The caller must require() of a size or an offset that it is within its bounds.
  template <typename T>
  [[nodiscard]] T fetch(const T* value) const {
    T copy;
    channel_->receive(&copy, value, sizeof(T));
    return copy;
  }
  template <typename T>
  [[nodiscard]] std::vector<T> fetch_all(Span<T> values) const {
    std::vector<T> copy(values.size());
    channel_->receive(copy.data(), values.data(), bytes_of<T>(values.size()));
    return copy;
  }

  template <typename T>
  void scan(Span<T> values) const {
    stream().scan(values, scratch());
  }
  void sort(Pairs& pairs, Pairs& spare, Bits bits) const { stream().sort(pairs, spare, bits, scratch()); }

 private:
  template <typename T>
  static std::size_t bytes_of(std::size_t count) {
    return count * sizeof(T);  // NOLINT(bugprone-sizeof-expression): some arrays hold pointers.
  }
  [[nodiscard]] char* take_bytes(std::size_t bytes) const;
  [[nodiscard]] const char* constant_bytes(std::string_view bytes) const;
  [[nodiscard]] Scratch scratch() const {
    return [this](std::size_t bytes) { return take_bytes(bytes); };
  }

  Channel* channel_;
  Arena* arena_;
};

}  // namespace saltjoin::gpu
