// Goes through the pages of a flat column chunk, which are plain or have codes in nearly all files. Unlike Arrow's
// reader, it decodes no value that a filter has dropped, and copies no text.
#pragma once

#include <parquet/metadata.h>

#include <memory>
#include <optional>

#include "arrow_module/pages/paged_column.hpp"

namespace saltjoin {

// Completes the format for a chunk that Arrow's reader would give as `type`. False if only that reader can decode it.
bool describe_pages(const parquet::ColumnChunkMetaData& chunk, const parquet::ColumnDescriptor& column,
                    const arrow::DataType& type, PageFormat& format);

class ChunkReader {
 public:
  ChunkReader(PageFormat format, Extent chunk, ReadLimits limits);

  // What the next rows take, if they are all much alike.
  [[nodiscard]] std::optional<std::uint64_t> usual_row_bytes();
  // None if they reach a page that only Arrow's reader can decode. This reader is then of no more use.
  std::optional<PagedColumn> next(std::uint32_t rows);

 private:
  bool reach_rows();
  [[nodiscard]] bool can_decode(const Page& page) const;
  void open_dictionary(const PageHeader& header);
  void open_page(const PageHeader& header);
  [[nodiscard]] std::optional<std::uint64_t> even_row_bytes() const;
  [[nodiscard]] std::uint64_t bytes_of(const PagedColumn::Slice& slice) const;

  std::shared_ptr<const PageFormat> format_;
  ReadLimits limits_;
  ThriftCursor cursor_;
  std::shared_ptr<Page> dictionary_;
  std::optional<std::uint64_t> entry_bytes_;  // The mean of a dictionary of texts, unless some are far longer.
  std::shared_ptr<Page> page_;
  RowRange rest_;  // Of the page, within the row group.
  bool has_given_up_ = false;
};

}  // namespace saltjoin
