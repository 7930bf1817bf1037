// Text that waits to be sorted: an entry is 32 bits of key size, 32 bits of payload size, the key and the payload.
// Keys are made so that the order of their bytes is the order wanted.
#pragma once

#include "row/cell.hpp"

namespace saltjoin {

constexpr std::uint32_t kEntryHeadBytes = 8;

SJ_HOST_DEVICE inline char* write_entry_head(char* to, std::uint32_t key_size, std::uint32_t payload_size) {
  store_unaligned(to, key_size);
  store_unaligned(to + 4, payload_size);
  return to + kEntryHeadBytes;
}

// A text ends in a zero byte, so bytes 0 and 1 inside it become 1 1 and 1 2.
SJ_HOST_DEVICE inline std::uint32_t sortable_size(Cell text) {
  std::uint32_t size = text.size + 1;
  for (std::uint32_t at = 0; at < text.size; ++at) size += static_cast<unsigned char>(text.data[at]) < 2 ? 1 : 0;
  return size;
}

SJ_HOST_DEVICE inline char* write_sortable(char* to, Cell text) {
  for (std::uint32_t at = 0; at < text.size; ++at) {
    const char byte = text.data[at];
    const bool low = static_cast<unsigned char>(byte) < 2;
    if (low) *to++ = 1;
    *to++ = low ? static_cast<char>(byte + 1) : byte;
  }
  *to++ = 0;
  return to;
}

// A missing side sorts last.
SJ_HOST_DEVICE inline char* write_sortable_position(char* to, Cell position) {
  if (position.size == 0) {
    memset(to, 0xFF, kPositionBytes);
  } else {
    memcpy(to, position.data, kPositionBytes);
  }
  return to + kPositionBytes;
}

}  // namespace saltjoin
