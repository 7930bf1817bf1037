// What the module around Apache Arrow offers: reading and writing Parquet, ORC and Arrow files. No type of Arrow's
// shows here, and all cells are in the stored form of typed/stored.hpp. Every function throws Error, naming its file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "engine/engine.hpp"
#include "io/fs/file.hpp"
#include "job/column_type.hpp"
#include "job/file_format.hpp"
#include "saltjoin/error.hpp"
#include "typed/flat_rows.hpp"
#include "typed/row_ranges.hpp"

struct ArrowArrayStream;

namespace saltjoin {

class InputStream;
class ResultStream;

// Some rows of a batch, in rising order. An empty list stands for all.
using RowList = std::span<const std::int32_t>;

// The values of a column, or its codes, side by side. A decimal may be narrower than its type.
struct FixedValues {
  const char* values = nullptr;
  std::uint32_t width = 0;
  const std::uint8_t* are_valid = nullptr;  // 0 for a null, whose value may be anything. Null if there is none.
  std::optional<std::uint64_t> entries;     // Of the dictionary, if the values are its 32-bit codes.
};

// Some rows of the columns that were asked for. A column may be decoded only when it is read. What is read lasts as
// long as both the batch and the arena's scope.
class TypedBatch {
 public:
  virtual ~TypedBatch() = default;
  // Fills the cells with the rows from `first` on.
  virtual void make_cells(std::size_t column, std::uint32_t first, std::span<Cell> cells, Arena& arena) const = 0;
  // The same for a list that is not empty.
  virtual void make_listed_cells(std::size_t column, RowList listed, Cell* cells, Arena& arena) const {
    const std::span all(arena.take<Cell>(listed.back() + 1 - listed[0]), listed.back() + 1 - listed[0]);
    make_cells(column, listed[0], all, arena);
    for (const std::int32_t row : listed) *cells++ = all[row - listed[0]];
  }
  // None if the column lies otherwise.
  [[nodiscard]] virtual std::optional<FixedValues> fixed_values(std::size_t /*column*/, RowList /*listed*/,
                                                                Arena& /*arena*/) const {
    return std::nullopt;
  }
  // Fills a cell for each entry of the dictionary that fixed_values() has told of.
  virtual void make_entries(std::size_t /*column*/, std::span<Cell> /*cells*/, Arena& /*arena*/) const {}

  std::uint32_t rows = 0;
  std::uint64_t bytes = 0;
  RowRanges ruled_out;  // Those of its rows that the scan does not want. The scan's own reader sets this.
};

class BatchReader {
 public:
  virtual ~BatchReader() = default;
  // Null at the end.
  virtual std::unique_ptr<TypedBatch> next() = 0;
};

// A Parquet row group, an ORC stripe or an Arrow record batch: the unit that one thread decodes.
struct RowGroup {
  std::optional<std::uint64_t> rows;
  std::uint64_t bytes = 0;  // Uncompressed; it may be a guess.
};

// What a row group's statistics say of one column. No value is outside the bounds, unless it is a NaN.
struct ColumnStatistics {
  std::optional<std::string> least;
  std::optional<std::string> greatest;
  std::optional<std::uint64_t> nulls;
};

// The same for one page of the column.
struct PageStatistics {
  RowRange rows;  // Within the row group.
  ColumnStatistics known;
};

// The numbers that a Parquet file may give to a column and to each type that is nested in it.
struct FieldIds {
  std::optional<std::int64_t> id;
  std::vector<FieldIds> children;
};

using Extent = std::pair<std::uint64_t, std::uint64_t>;  // Where some bytes of a file begin, and end.

struct ReadLimits {
  std::size_t batch_bytes = 0;
  std::uint64_t memory_bytes = 0;  // It refuses a row group that it cannot decode in so much.
  // Hints that spare a reader work: it may leave pages to whoever reads a batch, and those of some rows unread.
  bool defers_decoding = false;
  const RowRanges* unwanted = nullptr;  // They outlive the reader.
};

// How many rows make a batch, if some rows of so many columns took `bytes`. A value is counted with some bytes more, so
// that a batch has about as many cells as one of text.
inline std::int64_t rows_per_batch(ReadLimits limits, std::size_t columns, std::int64_t rows, std::uint64_t bytes) {
  constexpr std::uint64_t kBytesPerCell = 4;
  const std::uint64_t row_bytes = bytes / std::max<std::int64_t>(rows, 1) + (columns + 2) * kBytesPerCell;
  return static_cast<std::int64_t>(std::max<std::uint64_t>(limits.batch_bytes / row_bytes, 1));
}

// A row group cannot be decoded within its ReadLimits.
struct TooLittleMemory : Error {
  explicit TooLittleMemory(const std::string& message) : Error(Status::kFailed, message) {}
  std::optional<std::uint64_t> bytes;  // The memory that would do, if that is known.
};

// Many threads may use it at once.
class TypedFile {
 public:
  virtual ~TypedFile() = default;
  [[nodiscard]] virtual ColumnStatistics statistics(std::size_t /*group*/, std::size_t /*column*/) const { return {}; }
  // All pages in their order, or none if the file has no index of them.
  [[nodiscard]] virtual std::vector<PageStatistics> page_statistics(std::size_t /*group*/,
                                                                    std::size_t /*column*/) const {
    return {};
  }
  [[nodiscard]] virtual FieldIds field_ids(std::size_t /*column*/) const { return {}; }

  // Where a row group's values of a column lie, if the format tells.
  [[nodiscard]] virtual std::vector<Extent> extents(std::size_t /*group*/, std::size_t /*column*/) const { return {}; }
  // The memory in which each of these columns can be decoded alone, if the format tells.
  [[nodiscard]] virtual std::optional<std::uint64_t> bytes_for_any_column(
      std::size_t /*group*/, const std::vector<std::size_t>& /*wanted*/) const {
    return std::nullopt;
  }
  // `wanted` has numbers of columns, in rising order. The file must outlive the reader, but not its batches.
  [[nodiscard]] virtual std::unique_ptr<BatchReader> read(std::size_t group, const std::vector<std::size_t>& wanted,
                                                          ReadLimits limits) const = 0;

  std::vector<NamedColumn> columns;
  std::vector<RowGroup> row_groups;
};

class RowGroupEncoder {
 public:
  virtual ~RowGroupEncoder() = default;
  virtual void add(const Batch& rows) = 0;
  // The same thread calls this after the last rows.
  virtual void finish() {}
};

// Writes one file after another, all with the same columns.
class TypedWriter {
 public:
  virtual ~TypedWriter() = default;
  // Whether its row groups can be made of flat rows. Otherwise they are filled with cells.
  [[nodiscard]] virtual bool takes_flat_rows() const { return false; }
  // Many threads may make and fill row groups side by side. One of flat rows is finished, and needs them no longer.
  [[nodiscard]] virtual std::unique_ptr<RowGroupEncoder> flat_row_group(const FlatColumns& /*columns*/) const {
    return nullptr;
  }
  [[nodiscard]] virtual std::unique_ptr<RowGroupEncoder> new_row_group() const = 0;
  // One thread at a time calls these two. A file may have no row group.
  virtual void append(RowGroupEncoder& group) = 0;
  virtual void end_file() = 0;
};

struct WriterOptions {
  std::string name;  // For messages.
  FileFormat format = FileFormat::kParquet;
  std::optional<Compression> compression;  // None: the usual one of the format.
  std::vector<NamedColumn> columns;
  std::function<void(std::string_view)> write;
  std::uint64_t memory_bytes = 0;  // For each row group that is being encoded.
  std::uint64_t part_bytes = 0;    // The size at which a file is ended, if any.
  std::string temp_dir;            // A long footer and the rows of a wide table wait there.
  ResultStream* stream = nullptr;  // If set, it takes record batches, and `write` gets nothing.

  [[nodiscard]] bool has_flat_columns() const {
    return std::ranges::all_of(columns, [](const NamedColumn& column) { return can_be_flat(column.type); });
  }
};

class ArrowModule {
 public:
  virtual ~ArrowModule() = default;
  [[nodiscard]] virtual std::unique_ptr<TypedFile> open(FileFormat format, std::shared_ptr<const File> file,
                                                        const std::string& name) const = 0;
  [[nodiscard]] virtual std::unique_ptr<TypedWriter> writer(WriterOptions options) const = 0;
  // Takes the stream over. See typed/streams.hpp.
  [[nodiscard]] virtual std::unique_ptr<InputStream> open(ArrowArrayStream& stream, const std::string& name) const = 0;
};

// Loads the module for the sake of this file, or says that it is missing.
const ArrowModule& arrow_module(const std::string& name, FileFormat format);

// The format that a file's first bytes show. A pipe counts as text.
FileFormat format_of_content(const InputFile& file);

}  // namespace saltjoin
