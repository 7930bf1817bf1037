// Writes Parquet files. Arrow's writer encodes one row group at a time, so each row group gets a writer of its own,
// which keeps its pages in memory. When its turn comes it is told its offset in the file, and writes them there. The
// file's footer is made of all of theirs.
//
// Such a writer has buffers for all columns at once. If those would not fit the memory, the rows wait in a ColumnSpool
// instead, and are encoded one column after another.
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "arrow_module/annotations.hpp"
#include "arrow_module/arrays.hpp"
#include "arrow_module/formats.hpp"
#include "arrow_module/parquet_calendar.hpp"
#include "arrow_module/parquet_footer.hpp"
#include "arrow_module/recycling_pool.hpp"
#include "arrow_module/streams.hpp"
#include "arrow_module/types.hpp"
#include "engine/plans.hpp"
#include "typed/column_spool.hpp"

namespace saltjoin {
namespace {

struct ParquetLayout {
  // A file without rows shows what Arrow makes of the columns, and how it stores its own schema beside Parquet's.
  ParquetLayout(FileLabel its_label, const WriterOptions& options, arrow::Compression::type its_codec)
      : label(std::move(its_label)), schema(schema_of(options.columns)), codec(its_codec) {
    constexpr std::uint64_t kBufferBytesPerColumn = 64 << 10;
    const std::unique_ptr<parquet::arrow::FileWriter> plain = take(parquet::arrow::FileWriter::Open(
        *schema, pool.get(), std::make_shared<ArrowOutput>(), page_properties().build(),
        parquet::ArrowWriterProperties::Builder().store_schema()->build()));
    check(plain->Close());
    parquet_schema = annotated(*plain->metadata()->schema()->group_node(), options.columns);
    metadata = plain->metadata()->key_value_metadata()->Copy();
    mark_as_gregorian(*metadata);
    is_wide = plain->metadata()->num_columns() * kBufferBytesPerColumn > options.memory_bytes;
  }

  [[nodiscard]] parquet::WriterProperties::Builder page_properties() const {
    parquet::WriterProperties::Builder pages;
    pages.memory_pool(pool.get())->compression(codec)->enable_store_decimal_as_integer()->enable_page_checksum();
    pages.max_row_group_length(std::numeric_limits<std::int64_t>::max())->disable_write_page_index();
    pages.set_size_statistics_level(parquet::SizeStatisticsLevel::None);
    return pages;
  }

  FileLabel label;
  std::shared_ptr<arrow::Schema> schema;
  arrow::Compression::type codec;
  std::unique_ptr<RecyclingPool> pool = std::make_unique<RecyclingPool>();
  std::shared_ptr<parquet::schema::GroupNode> parquet_schema;
  std::shared_ptr<arrow::KeyValueMetadata> metadata;
  bool is_wide = false;
};

// A dictionary that outgrows its page is given up, and hashing its values was then in vain. The number of distinct
// values is estimated from those that a sample has once and twice, as Chao does.
bool dictionary_pays(std::span<const Cell> sample, bool has_texts) {
  constexpr std::uint64_t kMostCachedNumbers = 16 << 10;
  constexpr std::size_t kLeastRows = 256;
  if (sample.size() < kLeastRows) return true;
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t count = 0;
  };
  std::vector<Slot> slots(std::bit_ceil(2 * sample.size()));
  std::uint64_t bytes = 0;
  for (const Cell cell : sample) {
    const std::uint64_t hash = hash_part(0, cell);
    std::size_t at = scale_hash(hash, slots.size());
    while (slots[at].count != 0 && slots[at].hash != static_cast<std::uint32_t>(hash))
      at = (at + 1) & (slots.size() - 1);
    slots[at] = {static_cast<std::uint32_t>(hash), slots[at].count + 1};
    bytes += cell.size;
  }
  std::array<std::uint64_t, 4> seen{};  // The values that came never, once, twice and more often.
  for (const Slot slot : slots) ++seen[std::min(slot.count, 3U)];
  const std::uint64_t distinct = seen[1] + seen[2] + seen[3] + seen[1] * seen[1] / (2 * (seen[2] + 1));
  // With more values than the cache holds, looking up a number costs more than compressing it does.
  if (!has_texts && distinct > kMostCachedNumbers) return false;
  return distinct * (bytes / sample.size() + 4) < parquet::DEFAULT_DICTIONARY_PAGE_SIZE_LIMIT;
}

class ParquetGroup final : public RowGroupEncoder {
 public:
  explicit ParquetGroup(const ParquetLayout& layout) : layout_(layout) {}

  void add(const Batch& rows) override {
    layout_.label.guard([&] {
      if (writer_ == nullptr) open(rows);
      check(writer_->WriteRecordBatch(*batch_of(layout_.schema, rows, layout_.pool.get())));
    });
  }

  // Writes the pages at `position`, and moves that past them. Gives the footer of a file that had only these rows.
  std::shared_ptr<parquet::FileMetaData> write(const ArrowOutput::Take& to, std::int64_t& position) {
    output_->connect(to, position);
    check(writer_->NewBufferedRowGroup());  // This ends the row group, and unlike Close() writes no footer.
    return close(position)->Subset({0});
  }

  // The same for the spool's rows, if none has been added.
  std::shared_ptr<parquet::FileMetaData> write(const ColumnSpool& spool, const ArrowOutput::Take& to,
                                               std::int64_t& position) {
    open({});
    output_->connect(to, position);
    check(writer_->NewRowGroup());
    Arena arena(allocate_host, 1 << 20);
    for (std::size_t column = 0; const std::shared_ptr<arrow::Field>& field : layout_.schema->fields()) {
      const Arena::Scope scope(arena);
      const std::span<const Cell> cells = spool.cells_of(column++, arena);
      const Batch rows{static_cast<std::uint32_t>(cells.size()), {cells.data()}};
      check(writer_->WriteColumnChunk(*batch_of(arrow::schema({field}), rows, layout_.pool.get())->column(0)));
    }
    return close(position);
  }

  std::shared_ptr<parquet::FileMetaData> footer_of_no_rows() {
    open({});
    check(writer_->Close());
    return writer_->metadata();
  }

 private:
  std::shared_ptr<parquet::FileMetaData> close(std::int64_t& position) {
    position = take(output_->Tell());
    output_->connect({}, position);
    check(writer_->Close());
    return writer_->metadata();
  }

  void open(const Batch& sample) {
    parquet::WriterProperties::Builder pages = layout_.page_properties();
    for (std::uint32_t column = 0; column < sample.width(); ++column) {
      const arrow::Field& field = *layout_.schema->field(static_cast<int>(column));
      if (!dictionary_pays({sample.columns[column], sample.count}, field.type()->byte_width() < 0))
        pages.disable_dictionary(field.name());
    }
    check(parquet::arrow::FileWriter::Make(
        layout_.pool.get(),
        parquet::ParquetFileWriter::Open(output_, layout_.parquet_schema, pages.build(), layout_.metadata),
        layout_.schema, parquet::default_arrow_writer_properties(), &writer_));
  }

  const ParquetLayout& layout_;
  std::shared_ptr<ArrowOutput> output_ = std::make_shared<ArrowOutput>();
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

struct WideGroup final : RowGroupEncoder {
  void add(const Batch& rows) override { block.add(rows); }

  ColumnBlock block;
};

class ParquetWriter final : public TypedWriter {
 public:
  ParquetWriter(ParquetLayout layout, WriterOptions options)
      : layout_(std::move(layout)),
        write_(std::move(options.write)),
        footer_(*ParquetGroup(layout_).footer_of_no_rows(), options.temp_dir),
        spool_(std::move(options.temp_dir)),
        part_bytes_(options.part_bytes) {}

  [[nodiscard]] std::unique_ptr<RowGroupEncoder> new_row_group() const override {
    if (layout_.is_wide) return std::make_unique<WideGroup>();
    return std::make_unique<ParquetGroup>(layout_);
  }

  void append(RowGroupEncoder& group) override {
    begin_file();
    if (layout_.is_wide) {
      spool_.add(std::move(static_cast<WideGroup&>(group).block));
      if (spool_.is_full() || (part_bytes_ != 0 && spool_.bytes() >= part_bytes_ / kLeastGroupsPerPart)) write_spool();
      return;
    }
    layout_.label.guard([&] { footer_.add_row_groups(*static_cast<ParquetGroup&>(group).write(write_, position_)); });
  }

  void end_file() override {
    begin_file();
    write_spool();
    layout_.label.guard([&] { footer_.write(write_); });
    position_ = 0;
  }

 private:
  static constexpr std::uint64_t kLeastGroupsPerPart = 4;

  void write_spool() {
    if (spool_.is_empty()) return;
    layout_.label.guard([&] { footer_.add_row_groups(*ParquetGroup(layout_).write(spool_, write_, position_)); });
    spool_.clear();
  }

  void begin_file() {
    if (position_ != 0) return;
    write_(kParquetMagic);
    position_ = kParquetMagic.size();
  }

  ParquetLayout layout_;
  ArrowOutput::Take write_;
  ParquetFooterWriter footer_;
  ColumnSpool spool_;
  std::uint64_t part_bytes_;
  std::int64_t position_ = 0;
};

}  // namespace

std::unique_ptr<TypedWriter> parquet_writer(const FileLabel& label, WriterOptions options,
                                            arrow::Compression::type codec) {
  ParquetLayout layout(label, options, codec);
  return std::make_unique<ParquetWriter>(std::move(layout), std::move(options));
}

}  // namespace saltjoin
