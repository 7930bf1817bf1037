// How rows wait: in an index, in a partition, in a spill file.
//
// A page is the 32-bit start of each record, counted from the page's start, then the records, padded to four
// bytes. A record is its cells in order. A cell is one byte of size and then its text; a long or flagged one has the
// byte 255, 32 bits of size and a byte of flags.
#pragma once

#include "row/cell.hpp"

namespace saltjoin {

constexpr std::uint32_t kMissingCellByte = 254;
constexpr std::uint32_t kLongCellByte = 255;
constexpr std::uint32_t kLongCellHeadBytes = 6;
constexpr std::uint32_t kRecordStartBytes = 4;

SJ_HOST_DEVICE inline bool has_short_head(Cell cell) { return cell.size < kMissingCellByte && cell.flags <= kMissing; }

SJ_HOST_DEVICE inline std::uint32_t packed_size(Cell cell) {
  return cell.size + (has_short_head(cell) ? 1 : kLongCellHeadBytes);
}

// Returns where the cell's text goes.
SJ_HOST_DEVICE inline char* write_cell_head(char* to, Cell cell) {
  if (has_short_head(cell)) {
    *to = static_cast<char>(cell.flags == kMissing ? kMissingCellByte : cell.size);
    return to + 1;
  }
  to[0] = static_cast<char>(kLongCellByte);
  store_unaligned(to + 1, cell.size);
  to[kLongCellHeadBytes - 1] = static_cast<char>(cell.flags);
  return to + kLongCellHeadBytes;
}

// Moves `at` past the cell.
SJ_HOST_DEVICE inline Cell read_cell(const char*& at) {
  Cell cell{at + 1, static_cast<unsigned char>(*at), 0};
  if (cell.size == kMissingCellByte) {
    cell = {at + 1, 0, kMissing};
  } else if (cell.size == kLongCellByte) {
    cell = {at + kLongCellHeadBytes, load_unaligned<std::uint32_t>(at + 1),
            static_cast<unsigned char>(at[kLongCellHeadBytes - 1])};
  }
  at = cell.data + cell.size;
  return cell;
}

SJ_HOST_DEVICE inline const char* record_of(const char* page, std::uint32_t row) {
  return page + load_unaligned<std::uint32_t>(page + std::size_t{kRecordStartBytes} * row);
}

SJ_HOST_DEVICE inline std::uint64_t padded_page_size(std::uint64_t bytes) { return (bytes + 3) / 4 * 4; }

}  // namespace saltjoin
