// Encodes a flat column as the pages of one chunk, which wait in memory until their place in the file is known.
// libparquet gives the dictionaries, the statistics and the metadata. Its own writer has no way to take finished levels
// or another Snappy, and needs twice the time.
#pragma once

#include <arrow/buffer.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "typed/flat_rows.hpp"

namespace saltjoin {

struct EncodedChunk {
  struct Page {
    std::string header;
    std::shared_ptr<arrow::Buffer> body;
  };

  // Writes the pages at `position`, and moves that past them.
  void write(const std::function<void(std::string_view)>& to, std::int64_t& position,
             parquet::ColumnChunkMetaDataBuilder& metadata) const;

  std::vector<Page> pages;  // The dictionary is the first, if any page has codes.
  std::int32_t coded_pages = 0;
  std::int32_t plain_pages = 0;
  std::int64_t rows = 0;
  std::int64_t plain_bytes = 0;  // With the headers.
  parquet::EncodedStatistics statistics;
};

// The column may have nulls, and is not nested. Slack follows each piece.
EncodedChunk encode_chunk(std::span<const FlatColumn> pieces, const parquet::ColumnDescriptor& column,
                          arrow::Compression::type codec, arrow::MemoryPool* pool);

}  // namespace saltjoin
