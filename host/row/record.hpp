// The binary form of a row that has to wait: in an index, in a partition, or in a spill file.
//
// A record is its cells, one after another. Each cell begins with a head byte:
//
//   | 0 to 252: the size | bytes |                     most cells
//   | 253 |   or   | 254 |                             null, or missing
//   | 255 | size: 4 bytes | flags: 1 byte | bytes |    a long or flagged cell
//
// A page holds some records, and can be moved as it is. Its offsets count from the start of the page:
//
//   | offset of each record: 4 bytes | ... | record | ... | padding to a multiple of 4 |
#pragma once

#include "row/cell.hpp"

namespace saltjoin {

constexpr std::uint32_t kLongCellByte = 255;
constexpr std::uint32_t kMissingCellByte = kLongCellByte - kMissing;
constexpr std::uint32_t kNullCellByte = kLongCellByte - kNull;
constexpr std::uint32_t kLongCellHeadBytes = 6;
constexpr std::uint32_t kRecordStartBytes = 4;

SJ_HOST_DEVICE inline bool has_short_head(Cell cell) { return cell.size < kNullCellByte && cell.flags <= kNull; }

SJ_HOST_DEVICE inline std::uint32_t packed_size(Cell cell) {
  return cell.size + (has_short_head(cell) ? 1 : kLongCellHeadBytes);
}

// Returns where the cell's text goes.
SJ_HOST_DEVICE inline char* write_cell_head(char* to, Cell cell) {
  if (has_short_head(cell)) {
    *to = static_cast<char>(cell.flags != 0 ? kLongCellByte - cell.flags : cell.size);
    return to + 1;
  }
  to[0] = static_cast<char>(kLongCellByte);
  store_unaligned(to + 1, cell.size);
  to[kLongCellHeadBytes - 1] = static_cast<char>(cell.flags);
  return to + kLongCellHeadBytes;
}

// The cell as a typed output gets it, where a missing value is a null unless `fill` has some text for it.
SJ_HOST_DEVICE inline Cell filled_or_null(Cell cell, Cell fill) {
  if ((cell.flags & kMissing) == 0) return cell;
  return fill.size == 0 ? as_null(fill) : fill;
}

// Decodes the cell at `at`, and moves `at` past it.
SJ_HOST_DEVICE inline Cell read_cell(const char*& at) {
  Cell cell{at + 1, static_cast<unsigned char>(*at), 0};
  if (cell.size >= kNullCellByte) {
    cell = cell.size != kLongCellByte ? Cell{at + 1, 0, kLongCellByte - cell.size}
                                      : Cell{at + kLongCellHeadBytes, load_unaligned<std::uint32_t>(at + 1),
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
