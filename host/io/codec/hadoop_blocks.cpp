#include "io/codec/hadoop_blocks.hpp"

#include <lz4.h>
#include <snappy-c.h>

#include <algorithm>
#include <optional>

#include "io/codec/codec.hpp"

namespace saltjoin::codec {
namespace {

// Hadoop's blocks have 256K unless it is told otherwise. The first four bytes of any text say more than this.
constexpr std::size_t kMostBlockBytes = 128 << 20;
constexpr std::size_t kMostExpansion = 256;  // Neither codec can compress better.

// These give the size of the piece's text, or none if it is damaged or does not fit.
using DecodePiece = std::optional<std::size_t> (*)(std::string_view piece, std::span<char> to);

std::optional<std::size_t> decode_snappy(std::string_view piece, std::span<char> to) {
  std::size_t size = to.size();
  return snappy_uncompress(piece.data(), piece.size(), to.data(), &size) == SNAPPY_OK ? std::optional(size)
                                                                                      : std::nullopt;
}

std::optional<std::size_t> decode_lz4(std::string_view piece, std::span<char> to) {
  const int size =
      LZ4_decompress_safe(piece.data(), to.data(), static_cast<int>(piece.size()), static_cast<int>(to.size()));
  return size >= 0 ? std::optional<std::size_t>(size) : std::nullopt;
}

class BlockReader final : public ByteStream {
 public:
  BlockReader(std::unique_ptr<Peekable> from, std::string name, std::string_view codec, DecodePiece decode)
      : from_(std::move(from)), name_(std::move(name)), codec_(codec), decode_(decode) {}

  std::size_t read(std::span<char> to) override {
    while (unread_.empty()) {
      if (block_left_ != 0) {
        read_piece();
      } else if (from_->peek(1).empty()) {
        return 0;
      } else {
        block_left_ = take_size();
      }
    }
    const std::size_t count = unread_.copy(to.data(), to.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view bytes = from_->peek(count).substr(0, count);
    if (bytes.size() < count) refuse(name_, codec_, kTruncated);
    from_->drop(count);
    return bytes;
  }

  std::size_t take_size() {
    std::size_t size = 0;
    for (const unsigned char byte : take(4)) size = size << 8 | byte;
    if (size > kMostBlockBytes) refuse(name_, codec_, "it is damaged, or not in the blocks that Hadoop writes");
    return size;
  }

  void read_piece() {
    const std::string_view piece = take(take_size());
    text_.resize(std::min(block_left_, piece.size() * kMostExpansion));
    const std::optional<std::size_t> size = decode_(piece, text_);
    if (!size) refuse(name_, codec_, kDamaged);
    block_left_ -= *size;
    unread_ = {text_.data(), *size};
  }

  std::unique_ptr<Peekable> from_;
  std::string name_;
  std::string_view codec_;
  DecodePiece decode_;
  std::size_t block_left_ = 0;  // Bytes of text that the current block's next pieces must give.
  std::string text_;
  std::string_view unread_;
};

}  // namespace

std::unique_ptr<ByteStream> read_snappy_blocks(std::unique_ptr<Peekable> from, const std::string& name) {
  return std::make_unique<BlockReader>(std::move(from), name, "snappy", decode_snappy);
}

std::unique_ptr<ByteStream> read_lz4_blocks(std::unique_ptr<Peekable> from, const std::string& name) {
  return std::make_unique<BlockReader>(std::move(from), name, "lz4", decode_lz4);
}

}  // namespace saltjoin::codec
