// Bytes that are read once, in order: a file's, or what a decoder makes of them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace saltjoin {

class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // Gives at least one byte, or 0 at the end. `to` is not empty.
  virtual std::size_t read(std::span<char> to) = 0;
};

// Fills `to` unless the source ends first.
inline std::size_t read_fully(ByteStream& source, std::span<char> to) {
  std::size_t size = 0;
  while (size < to.size()) {
    const std::size_t count = source.read(to.subspan(size));
    if (count == 0) break;
    size += count;
  }
  return size;
}

// A source whose next bytes can be looked at before they are read.
class Peekable final : public ByteStream {
 public:
  explicit Peekable(std::unique_ptr<ByteStream> source) : source_(std::move(source)) {}

  // At least `bytes`, unless the source has ended.
  std::string_view peek(std::size_t bytes) {
    if (const std::size_t held = buffer_.size() - next_; held < bytes && source_ != nullptr) {
      buffer_.erase(0, std::exchange(next_, 0));
      buffer_.resize(bytes);
      buffer_.resize(held + read_fully(*source_, std::span(buffer_).subspan(held)));
      if (buffer_.size() < bytes) {
        source_.reset();
        buffer_.shrink_to_fit();
      }
    }
    return std::string_view(buffer_).substr(next_);
  }

  // Whether peek() shows all that is left.
  [[nodiscard]] bool has_ended() const { return source_ == nullptr; }
  // Passes over bytes that peek() showed.
  void drop(std::size_t bytes) { next_ += bytes; }

  std::size_t read(std::span<char> to) override {
    if (next_ == buffer_.size()) return source_ == nullptr ? 0 : source_->read(to);
    const std::size_t count = buffer_.copy(to.data(), to.size(), next_);
    next_ += count;
    return count;
  }

  void unread(std::string_view bytes) {
    const std::size_t overwritten = std::min(next_, bytes.size());
    next_ -= overwritten;
    buffer_.replace(next_, overwritten, bytes);
  }

 private:
  std::unique_ptr<ByteStream> source_;
  std::string buffer_;
  std::size_t next_ = 0;
};

}  // namespace saltjoin
