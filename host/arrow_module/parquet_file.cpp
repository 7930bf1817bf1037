// Reads a Parquet file a row group at a time, and each row group a page at a time.
#include <arrow/array.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>
#include <parquet/statistics.h>

#include <algorithm>
#include <array>

#include "arrow_module/annotations.hpp"
#include "arrow_module/arrays.hpp"
#include "arrow_module/batches.hpp"
#include "arrow_module/formats.hpp"
#include "arrow_module/int96.hpp"
#include "arrow_module/streams.hpp"
#include "arrow_module/types.hpp"
#include "job/message.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

class ParquetGroupReader final : public BatchReader {
 public:
  ParquetGroupReader(FileLabel label, ReadLimits limits, std::int64_t rows)
      : pool(std::make_shared<LimitedPool>(limits.memory_bytes)),
        label_(std::move(label)),
        limits_(limits),
        rows_left_(rows) {}

  std::unique_ptr<TypedBatch> next() override {
    return rows_left_ == 0 ? nullptr : label_.guard([this] { return decode(); });
  }

  std::shared_ptr<LimitedPool> pool;
  std::array<std::unique_ptr<parquet::arrow::FileReader>, 2> files;  // The second reads INT96 as nanoseconds.
  std::vector<std::unique_ptr<parquet::arrow::ColumnReader>> columns;

 private:
  // The size of a page says little about that of its values, so batches start small and grow.
  std::unique_ptr<TypedBatch> decode() {
    constexpr std::int64_t kGrowth = 16;
    const std::int64_t rows = std::min({batch_rows_, rows_left_, rows_per_batch(limits_, columns.size(), 1, 0)});
    arrow::ChunkedArrayVector arrays(columns.size());
    std::uint64_t bytes = 0;
    for (std::size_t column = 0; column < columns.size(); ++column) {
      check(columns[column]->NextBatch(rows, &arrays[column]));
      if (arrays[column]->length() != rows) check(arrow::Status::Invalid("a column has fewer rows than its row group"));
      bytes += arrow::util::TotalBufferSize(*arrays[column]);
    }
    rows_left_ -= rows;
    batch_rows_ = std::min(kGrowth * rows, rows_per_batch(limits_, columns.size(), rows, bytes));
    return std::make_unique<ArrowBatch>(pool, std::move(arrays), rows, bytes);
  }

  FileLabel label_;
  ReadLimits limits_;
  std::int64_t rows_left_;
  std::int64_t batch_rows_ = 16;
};

class ParquetFile final : public TypedFile {
 public:
  ParquetFile(FileLabel label, std::shared_ptr<const File> file) : label_(std::move(label)), file_(std::move(file)) {
    const std::unique_ptr<parquet::arrow::FileReader> reader =
        open(nullptr, arrow::system_memory_pool(), kLeastBufferBytes, false);
    metadata_ = reader->parquet_reader()->metadata();
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const std::unique_ptr<parquet::RowGroupMetaData> own = metadata_->RowGroup(group);
      if (own->num_rows() < 0) check(arrow::Status::Invalid("a row group has a negative count of rows"));
      row_groups.push_back(
          {own->num_rows(), static_cast<std::uint64_t>(std::max<std::int64_t>(own->total_byte_size(), 0))});
    }
    for (const parquet::arrow::SchemaField& field : reader->manifest().schema_fields) add_column(*reader, field);
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t group, std::size_t column) const override {
    if (columns[column].type.is_nested()) return {};
    return label_.guard([&] {
      const std::unique_ptr<parquet::RowGroupMetaData> own = metadata_->RowGroup(static_cast<int>(group));
      const std::shared_ptr<parquet::Statistics> given = own->ColumnChunk(fields_[column].leaves[0])->statistics();
      ColumnStatistics known;
      if (given != nullptr && given->HasNullCount()) known.nulls = given->null_count();
      std::shared_ptr<arrow::Scalar> least;
      std::shared_ptr<arrow::Scalar> greatest;
      if (given == nullptr || !given->HasMinMax() ||
          !parquet::arrow::StatisticsAsScalars(*given, &least, &greatest).ok())
        return known;
      known.least = bound_of(*least, columns[column].type);
      known.greatest = bound_of(*greatest, columns[column].type);
      return known;
    });
  }

  [[nodiscard]] std::vector<Extent> extents(std::size_t group, std::size_t column) const override {
    return label_.guard([&] {
      const std::unique_ptr<parquet::RowGroupMetaData> own = metadata_->RowGroup(static_cast<int>(group));
      const std::uint64_t size = file_->size().value_or(0);
      std::vector<Extent> chunks;
      for (const int leaf : fields_[column].leaves) {
        const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = own->ColumnChunk(leaf);
        std::uint64_t begin = std::min<std::uint64_t>(chunk->data_page_offset(), size);
        if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0) {
          begin = std::min<std::uint64_t>(begin, chunk->dictionary_page_offset());
        }
        chunks.emplace_back(begin, begin + std::min<std::uint64_t>(chunk->total_compressed_size(), size - begin));
      }
      return chunks;
    });
  }

  [[nodiscard]] std::unique_ptr<BatchReader> read(std::size_t group, const std::vector<std::size_t>& wanted,
                                                  ReadLimits limits) const override {
    return label_.guard([&] {
      const std::shared_ptr<parquet::FileMetaData> own = metadata_->Subset({static_cast<int>(group)});
      auto reader = std::make_unique<ParquetGroupReader>(label_, limits, own->num_rows());
      const std::int64_t buffer_bytes = buffer_bytes_for(*own->RowGroup(0), wanted, limits);
      for (const std::size_t column : wanted) {
        for (const auto& [begin, end] : extents(group, column)) file_->will_read(begin, end - begin);
      }
      for (const std::size_t column : wanted) {
        std::unique_ptr<parquet::arrow::FileReader>& file = reader->files[fields_[column].has_nanos ? 1 : 0];
        if (file == nullptr) file = open(own, reader->pool->get(), buffer_bytes, fields_[column].has_nanos);
        reader->columns.push_back(read_column(*file, column, reader->pool->get()));
      }
      return reader;
    });
  }

 private:
  static constexpr std::int64_t kLeastBufferBytes = 16 << 10;

  struct Field {
    std::vector<int> leaves;
    bool has_nanos = false;  // In INT96 timestamps.
  };

  [[nodiscard]] std::unique_ptr<parquet::arrow::FileReader> open(std::shared_ptr<parquet::FileMetaData> metadata,
                                                                 arrow::MemoryPool* pool, std::int64_t buffer_bytes,
                                                                 bool has_nanos) const {
    parquet::ReaderProperties pages(pool);
    pages.enable_buffered_stream();
    pages.set_buffer_size(buffer_bytes);
    pages.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrays;
    arrays.set_pre_buffer(false);
    arrays.set_arrow_extensions_enabled(true);
    arrays.set_coerce_int96_timestamp_unit(has_nanos ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO);
    return take(parquet::arrow::FileReader::Make(
        pool, parquet::ParquetFileReader::Open(arrow_input(file_, pool), pages, std::move(metadata)), arrays));
  }

  // The first rows decide the unit of INT96 timestamps.
  void add_column(const parquet::arrow::FileReader& reader, const parquet::arrow::SchemaField& field) {
    Field& own = fields_.emplace_back();
    add_leaves(field, own.leaves);
    own.has_nanos = !row_groups.empty() && std::ranges::any_of(own.leaves, [&](int leaf) {
      return is_int96(*metadata_->schema(), leaf) && begins_with_nanos(*reader.parquet_reader()->RowGroup(0), leaf);
    });
    std::shared_ptr<arrow::Field> typed = field.field;
    if (own.has_nanos)
      typed = open(metadata_, arrow::system_memory_pool(), kLeastBufferBytes, true)
                  ->manifest()
                  .schema_fields[columns.size()]
                  .field;
    columns.push_back({typed->name(), column_type_of(*typed->type())});
    if (field.is_leaf())
      note_annotation(*metadata_->schema()->Column(field.column_index)->logical_type(), columns.back().type);
  }

  // `file` has just one row group.
  std::unique_ptr<parquet::arrow::ColumnReader> read_column(parquet::arrow::FileReader& file, std::size_t column,
                                                            arrow::MemoryPool* pool) const {
    for (const int leaf : fields_[column].leaves) {
      if (!is_int96(*metadata_->schema(), leaf)) continue;
      const std::shared_ptr<parquet::RowGroupReader> group = file.parquet_reader()->RowGroup(0);
      const std::string name = printable(label_.name) + ": the INT96 column " + shown(columns[column].name);
      if (!columns[column].type.is_nested()) return read_int96(*group, leaf, fields_[column].has_nanos, pool, name);
      check_int96(*group, leaf, fields_[column].has_nanos, name);
    }
    std::unique_ptr<parquet::arrow::ColumnReader> reader;
    check(file.GetColumn(static_cast<int>(column), &reader));
    return reader;
  }

  // Large reads suit an object store.
  [[nodiscard]] std::int64_t buffer_bytes_for(const parquet::RowGroupMetaData& group,
                                              const std::vector<std::size_t>& wanted, ReadLimits limits) const {
    constexpr std::int64_t kMostBytes = 4 << 20;
    std::int64_t leaves = 1;
    std::int64_t largest = 0;
    for (const std::size_t column : wanted) {
      leaves += std::ssize(fields_[column].leaves);
      for (const int leaf : fields_[column].leaves)
        largest = std::max(largest, group.ColumnChunk(leaf)->total_compressed_size());
    }
    return std::clamp(std::min(largest, static_cast<std::int64_t>(limits.memory_bytes) / 8 / leaves), kLeastBufferBytes,
                      kMostBytes);
  }

  // Statistics have the file's own type, which a stored Arrow schema may have changed. Some writers put NaN in them.
  static std::optional<std::string> bound_of(const arrow::Scalar& scalar, const ColumnType& wanted) {
    const ColumnType type = column_type_of(*scalar.type);
    if (type.kind != wanted.kind || type.bits != wanted.bits || type.scale != wanted.scale ||
        type.is_signed != wanted.is_signed)
      return std::nullopt;
    Arena arena(allocate_host, kSlackBytes);
    Cell cell{};
    cells_of(*take(arrow::MakeArrayFromScalar(scalar, 1, arrow::system_memory_pool())), &cell, arena);
    if (is_null(cell) || (type.kind == ColumnType::Kind::kFloat && stored_float_rank(type, cell) == kNanRank))
      return std::nullopt;
    return std::string(text_of(cell));
  }

  FileLabel label_;
  std::shared_ptr<const File> file_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<Field> fields_;
};

}  // namespace

std::unique_ptr<TypedFile> open_parquet(const FileLabel& label, std::shared_ptr<const File> file) {
  return std::make_unique<ParquetFile>(label, std::move(file));
}

}  // namespace saltjoin
