#include "io/codec/read_ahead.hpp"

#include <deque>
#include <exception>
#include <thread>

namespace saltjoin {
namespace {

class ReadAhead final : public ByteStream {
 public:
  ReadAhead(std::function<std::unique_ptr<ByteStream>()> open, std::size_t most_bytes)
      : thread_([this, open = std::move(open), most_bytes](const std::stop_token& stop) {
          try {
            source_ = open();
            fill(stop, most_bytes);
          } catch (...) {
            failure_ = std::current_exception();
          }
        }) {}

  std::size_t read(std::span<char> to) override {
    thread_ = {};
    while (!blocks_.empty() && blocks_.front().unread.empty()) blocks_.pop_front();
    if (blocks_.empty()) {
      if (failure_) std::rethrow_exception(failure_);
      return source_->read(to);
    }
    std::string_view& unread = blocks_.front().unread;
    const std::size_t count = unread.copy(to.data(), to.size());
    unread.remove_prefix(count);
    return count;
  }

 private:
  static constexpr std::size_t kBlockBytes = 64 << 10;  // Small enough that malloc reuses it.

  struct Block {
    std::unique_ptr<char[]> bytes = std::make_unique_for_overwrite<char[]>(kBlockBytes);
    std::string_view unread;
  };

  void fill(const std::stop_token& stop, std::size_t most_bytes) {
    while (!stop.stop_requested() && blocks_.size() * kBlockBytes < most_bytes) {
      Block& block = blocks_.emplace_back();
      block.unread = {block.bytes.get(), source_->read({block.bytes.get(), kBlockBytes})};
      if (block.unread.empty()) return;
    }
  }

  std::unique_ptr<ByteStream> source_;
  std::deque<Block> blocks_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace

std::unique_ptr<ByteStream> read_ahead(std::function<std::unique_ptr<ByteStream>()> open, std::size_t most_bytes) {
  return std::make_unique<ReadAhead>(std::move(open), most_bytes);
}

}  // namespace saltjoin
