// Rows on their way to a Parquet or Arrow output, column by column, as bytes that can wait like a block of text. Every
// part is padded to eight bytes:
//
//   rows       | their count: 8 bytes | column | column | ... |
//   a column   | width: 4 bytes | has nulls: 4 bytes | a byte for each row, if it has | values |
//   values     | one of that width for each row |  or, for texts,  | where each ends: 4 bytes | their bytes |
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "engine/arena.hpp"
#include "engine/batch.hpp"
#include "job/column_type.hpp"
#include "row/column_view.hpp"

namespace saltjoin {

struct FlatColumn {
  std::uint32_t rows = 0;
  std::uint32_t width = 0;                  // 0 for texts. A decimal may be narrower than its type.
  const std::uint8_t* are_valid = nullptr;  // Null if all are. A null is a zero, or an empty text.
  const std::uint32_t* ends = nullptr;
  const char* values = nullptr;
};

// The integer, or the units of the decimal, in a row.
inline Int128 number_in(const FlatColumn& piece, std::size_t row) {
  const char* const value = piece.values + row * piece.width;
  return piece.width == sizeof(std::int32_t)   ? load_unaligned<std::int32_t>(value)
         : piece.width == sizeof(std::int64_t) ? load_unaligned<std::int64_t>(value)
                                               : load_unaligned<Int128>(value);
}

// The pieces of each column.
using FlatColumns = std::vector<std::vector<FlatColumn>>;

bool can_be_flat(const ColumnType& type);

// Both take views of stored values, in any of the layouts that those have. The first gives a bound. Slack follows `to`.
std::uint64_t most_flat_bytes(std::span<const ColumnView> columns, std::span<const ColumnType> types,
                              std::uint32_t rows);
char* write_flat(std::span<const ColumnView> columns, std::span<const ColumnType> types, std::uint32_t rows, char* to);

// The blocks are aligned for words, and outlive the result.
FlatColumns read_flat(std::span<const std::string_view> blocks, std::size_t width);

// Gathers batches of stored cells as flat rows.
class FlatBuffer {
 public:
  explicit FlatBuffer(std::size_t usual_bytes) : arena_(allocate_host, usual_bytes / 4) {}

  void add(const Batch& rows, std::span<const ColumnType> types);
  // They last as long as the buffer.
  [[nodiscard]] FlatColumns columns(std::size_t width) const { return read_flat(blocks_, width); }

 private:
  Arena arena_;
  std::vector<std::string_view> blocks_;
};

}  // namespace saltjoin
