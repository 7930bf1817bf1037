// Reads a Parquet file a row group at a time, and each row group a page at a time.
#include <arrow/array.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_reader.h>

#include <algorithm>
#include <array>

#include "arrow_module/annotations.hpp"
#include "arrow_module/batches.hpp"
#include "arrow_module/formats.hpp"
#include "arrow_module/int96.hpp"
#include "arrow_module/pandas_index.hpp"
#include "arrow_module/parquet_calendar.hpp"
#include "arrow_module/parquet_footer.hpp"
#include "arrow_module/parquet_group.hpp"
#include "arrow_module/parquet_memory.hpp"
#include "arrow_module/parquet_statistics.hpp"
#include "arrow_module/parquet_texts.hpp"
#include "arrow_module/streams.hpp"
#include "arrow_module/types.hpp"
#include "engine/plans.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
}

FieldIds field_ids_of(const arrow::Field& field) {
  FieldIds ids;
  const std::string text = field.HasMetadata() ? field.metadata()->Get("PARQUET:field_id").ValueOr("") : "";
  if (!text.empty()) ids.id = std::strtoll(text.c_str(), nullptr, 10);
  for (const std::shared_ptr<arrow::Field>& child : field.type()->fields())
    ids.children.push_back(field_ids_of(*child));
  return ids;
}

class ParquetFile final : public TypedFile {
 public:
  ParquetFile(FileLabel label, std::shared_ptr<const File> file)
      : label_(std::move(label)), file_(std::move(file)), footer_(file_), calendar_(*footer_.first(), label_.name) {
    row_groups = footer_.row_groups();
    const std::unique_ptr<parquet::arrow::FileReader> reader =
        open(footer_.first(), arrow::system_memory_pool(), kSampleBufferBytes, false);
    std::unique_ptr<parquet::arrow::FileReader> in_nanos;
    for (const parquet::arrow::SchemaField& field : reader->manifest().schema_fields) {
      const Field& own = fields_.emplace_back(describe(*reader->parquet_reader(), field));
      if (own.has_nanos && in_nanos == nullptr)
        in_nanos = open(footer_.first(), arrow::system_memory_pool(), kSampleBufferBytes, true);
      const arrow::Field& typed = *(own.has_nanos ? in_nanos : reader)->manifest().schema_fields[columns.size()].field;
      ColumnType& type = columns.emplace_back(NamedColumn{typed.name(), column_type_of(typed)}).type;
      if (type.kind == ColumnType::Kind::kUnreadable || own.leaves.empty()) continue;
      note_annotations(schema(), own.leaves[0], type);
      if (reader->manifest().origin_schema == nullptr) guess_texts(*reader->parquet_reader(), own, type);
    }
  }

  [[nodiscard]] std::shared_ptr<const arrow::KeyValueMetadata> pairs() const {
    return footer_.first()->key_value_metadata();
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t group, std::size_t column) const override {
    const ColumnType& type = columns[column].type;
    if (type.is_nested()) return {};
    return label_.guard([&] {
      const Field& field = fields_[column];
      const ParquetFooter::Slab slab = footer_.slab_of(group);
      const auto chunk = slab.metadata->RowGroup(slab.number_of(group))->ColumnChunk(field.leaves[0]);
      return in_own_calendar(statistics_of(*chunk, type, field.trust), column);
    });
  }

  [[nodiscard]] std::vector<PageStatistics> page_statistics(std::size_t group, std::size_t column) const override {
    const Field& field = fields_[column];
    if (columns[column].type.is_nested() || !field.trust.bounds) return {};
    return label_.guard([&] {
      const ParquetFooter::Slab slab = footer_.slab_of(group);
      std::vector<PageStatistics> pages = page_statistics_of(*file_, *slab.metadata->RowGroup(slab.number_of(group)),
                                                             field.leaves[0], columns[column].type);
      for (PageStatistics& page : pages) page.known = in_own_calendar(std::move(page.known), column);
      return pages;
    });
  }

  [[nodiscard]] FieldIds field_ids(std::size_t column) const override { return field_ids_of(*fields_[column].arrow); }

  [[nodiscard]] std::vector<Extent> extents(std::size_t group, std::size_t column) const override {
    return label_.guard([&] {
      const ParquetFooter::Slab slab = footer_.slab_of(group);
      return chunks_of(*slab.metadata->RowGroup(slab.number_of(group)), {column});
    });
  }

  [[nodiscard]] std::optional<std::uint64_t> bytes_for_any_column(
      std::size_t group, const std::vector<std::size_t>& wanted) const override {
    std::uint64_t most = 0;
    for (const std::size_t column : wanted)
      most = std::max(most, label_.guard([&] { return bytes_to_decode(*file_, extents(group, column)); }));
    return most;
  }

  [[nodiscard]] std::unique_ptr<BatchReader> read(std::size_t group, const std::vector<std::size_t>& wanted,
                                                  ReadLimits limits) const override {
    return label_.guard([&] {
      check_width(wanted, limits);
      const ParquetFooter::Slab slab = footer_.slab_of(group);
      const std::unique_ptr<parquet::RowGroupMetaData> own = slab.metadata->RowGroup(slab.number_of(group));
      const std::vector<Extent> extents = chunks_of(*own, wanted);
      for (const auto& [begin, end] : extents) file_->will_read(begin, end - begin);
      GroupChunks chunks{std::make_shared<LimitedPool>(limits.memory_bytes)};
      for (std::size_t leaves = 0; const std::size_t column : wanted) {
        std::optional<ChunkReader>& chunk = chunks.chunks.emplace_back();
        if (std::optional<PageFormat> format = page_format_of(*own, fields_[column], chunks.pool))
          chunk.emplace(std::move(*format), extents[leaves], limits);
        leaves += fields_[column].leaves.size();
      }
      // The second of Arrow's readers takes INT96 as nanoseconds.
      using Readers = std::array<std::shared_ptr<parquet::arrow::FileReader>, 2>;
      chunks.open_with_arrow = [this, slab, group, wanted, pool = chunks.pool->get(), files = Readers{},
                                buffer_bytes = buffer_bytes_for(extents, limits)](std::size_t at) mutable {
        const Field& field = fields_[wanted[at]];
        std::shared_ptr<parquet::arrow::FileReader>& file = files[field.has_nanos ? 1 : 0];
        if (file == nullptr) {
          const bool is_alone = slab.metadata->num_row_groups() == 1;
          file = open(is_alone ? slab.metadata : slab.metadata->Subset({slab.number_of(group)}), pool, buffer_bytes,
                      field.has_nanos);
        }
        return calendar_.converting(read_column(*file, wanted[at], pool), field.are_julian);
      };
      return read_parquet_group(label_, std::move(chunks), limits, *row_groups[group].rows);
    });
  }

 private:
  static constexpr std::int64_t kSampleBufferBytes = 16 << 10;
  static constexpr std::int64_t kWholeChunks = 0;  // In place of a buffer's size.

  struct Field {
    std::shared_ptr<arrow::Field> arrow;
    std::vector<int> leaves;
    std::vector<bool> are_julian;  // For each leaf.
    bool has_nanos = false;        // In INT96 timestamps.
    StatisticsTrust trust;
  };

  [[nodiscard]] const parquet::SchemaDescriptor& schema() const { return *footer_.first()->schema(); }

  [[nodiscard]] std::unique_ptr<parquet::arrow::FileReader> open(std::shared_ptr<parquet::FileMetaData> metadata,
                                                                 arrow::MemoryPool* pool, std::int64_t buffer_bytes,
                                                                 bool has_nanos) const {
    parquet::ReaderProperties pages(pool);
    if (buffer_bytes != kWholeChunks) {
      pages.enable_buffered_stream();
      pages.set_buffer_size(buffer_bytes);
    }
    pages.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties arrays;
    arrays.set_pre_buffer(false);
    arrays.set_arrow_extensions_enabled(true);
    arrays.set_coerce_int96_timestamp_unit(has_nanos ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO);
    return take(parquet::arrow::FileReader::Make(
        pool, parquet::ParquetFileReader::Open(arrow_input(file_, pool), pages, std::move(metadata)), arrays));
  }

  // Arrow's reader of a leaf takes memory that no pool counts.
  void check_width(const std::vector<std::size_t>& wanted, ReadLimits limits) const {
    constexpr std::uint64_t kBytesPerLeaf = 16 << 10;
    std::uint64_t bytes = 0;
    for (const std::size_t column : wanted) bytes += fields_[column].leaves.size() * kBytesPerLeaf;
    if (wanted.size() > 1 && bytes > limits.memory_bytes) check(arrow::Status::OutOfMemory("too many columns"));
  }

  // The first rows decide the unit of INT96 timestamps.
  [[nodiscard]] Field describe(parquet::ParquetFileReader& file, const parquet::arrow::SchemaField& field) const {
    Field own{field.field};
    add_leaves(field, own.leaves);
    for (const int leaf : own.leaves) {
      own.are_julian.push_back(calendar_.is_julian(*schema().Column(leaf)));
      own.has_nanos |= !row_groups.empty() && is_int96(schema(), leaf) && begins_with_nanos(*file.RowGroup(0), leaf);
    }
    if (field.is_leaf()) own.trust = trust_in(*footer_.first(), field);
    return own;
  }

  // A column that cannot be sampled, such as an encrypted one, stays binary. Only a job that uses it must fail.
  void guess_texts(parquet::ParquetFileReader& file, const Field& field, ColumnType& type) const {
    if (!type.annotation.empty()) return;
    auto next_leaf = field.leaves.begin();
    for_each_leaf(type, [&](ColumnType& own) {
      const int leaf = *next_leaf++;
      try {
        if (!is_bare_byte_array(*schema().Column(leaf)) || !begins_with_texts(file, leaf)) return;
      } catch (const parquet::ParquetException& failure) {
        rethrow_own_error(failure);
        return;
      }
      own.kind = ColumnType::Kind::kText;
      own.is_guess = true;
    });
  }

  [[nodiscard]] std::vector<Extent> chunks_of(const parquet::RowGroupMetaData& group,
                                              const std::vector<std::size_t>& wanted) const {
    const std::uint64_t size = file_->size().value_or(0);
    std::vector<Extent> chunks;
    for (const std::size_t column : wanted) {
      for (const int leaf : fields_[column].leaves) {
        const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = group.ColumnChunk(leaf);
        std::uint64_t begin = std::min<std::uint64_t>(chunk->data_page_offset(), size);
        if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0) {
          begin = std::min<std::uint64_t>(begin, chunk->dictionary_page_offset());
        }
        chunks.emplace_back(begin, begin + std::min<std::uint64_t>(chunk->total_compressed_size(), size - begin));
      }
    }
    return chunks;
  }

  // None if only Arrow's reader can decode the column.
  [[nodiscard]] std::optional<PageFormat> page_format_of(const parquet::RowGroupMetaData& group, const Field& field,
                                                         std::shared_ptr<LimitedPool> pool) const {
    if (field.leaves.size() != 1 || field.are_julian[0]) return std::nullopt;
    const std::unique_ptr<parquet::ColumnChunkMetaData> chunk = group.ColumnChunk(field.leaves[0]);
    if (chunk->num_values() < group.num_rows()) throw_damaged("a column has fewer rows than its row group");
    PageFormat format{label_, file_, std::move(pool)};
    // Arrow up to 2 said of pages of version 2 that they were not compressed.
    format.is_always_compressed =
        footer_.first()->writer_version().VersionLt(parquet::ApplicationVersion::PARQUET_CPP_10353_FIXED_VERSION());
    if (!describe_pages(*chunk, *schema().Column(field.leaves[0]), *field.arrow->type(), format)) return std::nullopt;
    return format;
  }

  // A bound from the days of the Julian calendar is not that of the converted values.
  [[nodiscard]] ColumnStatistics in_own_calendar(ColumnStatistics known, std::size_t column) const {
    if (fields_[column].are_julian[0] && known.least &&
        !ParquetCalendar::is_modern(columns[column].type, cell_of(*known.least)))
      known.least.reset();
    return known;
  }

  // `file` has just one row group.
  std::unique_ptr<parquet::arrow::ColumnReader> read_column(parquet::arrow::FileReader& file, std::size_t column,
                                                            arrow::MemoryPool* pool) const {
    for (const int leaf : fields_[column].leaves) {
      if (!is_int96(schema(), leaf)) continue;
      const std::shared_ptr<parquet::RowGroupReader> group = file.parquet_reader()->RowGroup(0);
      const std::string name = printable(label_.name) + ": the INT96 column " + shown(columns[column].name);
      if (!columns[column].type.is_nested()) return read_int96(*group, leaf, fields_[column].has_nanos, pool, name);
      check_int96(*group, leaf, fields_[column].has_nanos, name);
    }
    std::unique_ptr<parquet::arrow::ColumnReader> reader;
    check(file.GetColumn(static_cast<int>(column), &reader));
    return reader;
  }

  // Large reads suit an object store. The pages of a chunk that is read whole are not copied again.
  static std::int64_t buffer_bytes_for(const std::vector<Extent>& chunks, ReadLimits limits) {
    constexpr std::uint64_t kLeastBytes = 512;
    constexpr std::uint64_t kMostBytes = 4 << 20;
    std::uint64_t largest = 0;
    for (const auto& [begin, end] : chunks) largest = std::max(largest, end - begin);
    const std::uint64_t bytes = std::clamp(limits.memory_bytes / 8 / (chunks.size() + 1), kLeastBytes, kMostBytes);
    return largest <= bytes ? kWholeChunks : static_cast<std::int64_t>(bytes);
  }

  FileLabel label_;
  std::shared_ptr<const File> file_;
  ParquetFooter footer_;
  ParquetCalendar calendar_;
  std::vector<Field> fields_;
  std::shared_ptr<RecyclingPool> buffers_ = RecyclingPool::for_reading();  // They stay between its row groups.
};

}  // namespace

std::unique_ptr<TypedFile> open_parquet(const FileLabel& label, std::shared_ptr<const File> file) {
  auto parquet = std::make_unique<ParquetFile>(label, std::move(file));
  const std::shared_ptr<const arrow::KeyValueMetadata> pairs = parquet->pairs();
  return with_range_index(std::move(parquet), pairs.get());
}

}  // namespace saltjoin
