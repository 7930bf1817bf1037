// What the decompressors share.
#pragma once

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/fs/byte_stream.hpp"
#include "job/message.hpp"

namespace saltjoin::codec {

constexpr std::string_view kDamaged = "it is damaged";
constexpr std::string_view kTruncated = "it is truncated";
constexpr std::string_view kWrongChecksum = "its checksum is wrong";

[[noreturn]] inline void refuse(const std::string& name, std::string_view codec, std::string_view cause) {
  fail(fmt::format("{}: cannot read this {} file: {}", printable(name), codec, cause));
}

// The compressed bytes at hand. Empty at the end.
inline std::string_view next_input(Peekable& from) {
  constexpr std::size_t kRefillBytes = 128 << 10;
  const std::string_view held = from.peek(0);
  return held.empty() ? from.peek(kRefillBytes) : held;
}

inline std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (std::size_t at = bytes.size(); at-- > 0;) number = number << 8 | static_cast<unsigned char>(bytes[at]);
  return number;
}

// What one call of a streaming decompressor did. A member is a gzip member, a zstd frame or the like.
struct Progress {
  std::size_t taken = 0;
  std::size_t given = 0;
  bool ends_member = false;
  std::string_view fault;
};

// Deflate data, without the header of its container.
class Inflater {
 public:
  // `trailer` is ISA-L's name for the checksum that follows the data.
  void start(std::uint32_t trailer) {
    isal_inflate_init(&state_);
    state_.crc_flag = trailer;
  }

  Progress step(std::string_view from, std::span<char> to) {
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(from.data()));
    state_.avail_in = static_cast<std::uint32_t>(from.size());
    state_.next_out = reinterpret_cast<std::uint8_t*>(to.data());
    state_.avail_out = static_cast<std::uint32_t>(to.size());
    const int status = isal_inflate(&state_);
    const std::string_view fault = status == ISAL_INCORRECT_CHECKSUM ? kWrongChecksum : kDamaged;
    return {from.size() - state_.avail_in, to.size() - state_.avail_out, state_.block_state == ISAL_BLOCK_FINISH,
            status < 0 ? fault : std::string_view()};
  }

  // At the end of a member: the bytes after it that ISA-L has already taken into its bit buffer.
  [[nodiscard]] std::string bytes_read_ahead() const {
    std::string bytes;
    for (int bit = state_.read_in_length % 8; bit < state_.read_in_length; bit += 8) {
      bytes += static_cast<char>(state_.read_in >> bit);
    }
    return bytes;
  }

 private:
  inflate_state state_{};
};

}  // namespace saltjoin::codec
