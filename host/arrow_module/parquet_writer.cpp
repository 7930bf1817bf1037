// Writes Parquet files. Arrow's writer encodes one row group at a time, so each row group gets a writer of its own,
// which keeps its pages in memory. When its turn comes it is told its offset in the file, and writes them there. The
// file's footer is made of all of theirs.
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <limits>

#include "arrow_module/annotations.hpp"
#include "arrow_module/arrays.hpp"
#include "arrow_module/formats.hpp"
#include "arrow_module/recycling_pool.hpp"
#include "arrow_module/streams.hpp"
#include "arrow_module/types.hpp"

namespace saltjoin {
namespace {

struct ParquetLayout {
  // A file without rows shows what Arrow makes of the columns, and how it stores its own schema beside Parquet's.
  ParquetLayout(FileLabel its_label, const std::vector<NamedColumn>& columns, arrow::Compression::type its_codec)
      : label(std::move(its_label)), schema(schema_of(columns)), codec(its_codec) {
    const std::unique_ptr<parquet::arrow::FileWriter> plain = take(parquet::arrow::FileWriter::Open(
        *schema, pool.get(), std::make_shared<ArrowOutput>(), page_properties().build(),
        parquet::ArrowWriterProperties::Builder().store_schema()->build()));
    check(plain->Close());
    parquet_schema = annotated(*plain->metadata()->schema()->group_node(), columns);
    metadata = plain->metadata()->key_value_metadata();
  }

  [[nodiscard]] parquet::WriterProperties::Builder page_properties() const {
    parquet::WriterProperties::Builder pages;
    pages.memory_pool(pool.get())->compression(codec)->enable_store_decimal_as_integer();
    pages.max_row_group_length(std::numeric_limits<std::int64_t>::max())->disable_write_page_index();
    pages.set_size_statistics_level(parquet::SizeStatisticsLevel::None);
    return pages;
  }

  FileLabel label;
  std::shared_ptr<arrow::Schema> schema;
  arrow::Compression::type codec;
  std::unique_ptr<RecyclingPool> pool = std::make_unique<RecyclingPool>();
  std::shared_ptr<parquet::schema::GroupNode> parquet_schema;
  std::shared_ptr<const arrow::KeyValueMetadata> metadata;
};

// A dictionary that outgrows its page is given up, and hashing its values was then in vain. The number of distinct
// values is estimated from those that a sample has once and twice, as Chao does.
bool dictionary_pays(std::span<const Cell> sample, bool has_texts) {
  constexpr std::uint64_t kMostCachedNumbers = 16 << 10;
  constexpr std::size_t kLeastRows = 256;
  if (sample.size() < kLeastRows) return true;
  std::vector<std::uint64_t> hashes;
  std::uint64_t bytes = 0;
  for (const Cell cell : sample) {
    hashes.push_back(hash_part(0, cell));
    bytes += cell.size;
  }
  std::ranges::sort(hashes);
  std::array<std::uint64_t, 4> seen{};  // The values that came once, twice and more often.
  for (auto run = hashes.begin(), end = run; run != hashes.end(); run = end) {
    end = std::find_if(run, hashes.end(), [&](std::uint64_t hash) { return hash != *run; });
    ++seen[std::min<std::ptrdiff_t>(end - run, 3)];
  }
  const std::uint64_t distinct = seen[1] + seen[2] + seen[3] + seen[1] * seen[1] / (2 * (seen[2] + 1));
  // With more values than the cache holds, looking up a number costs more than compressing it does.
  if (!has_texts && distinct > kMostCachedNumbers) return false;
  return distinct * (bytes / sample.size() + 4) < parquet::DEFAULT_DICTIONARY_PAGE_SIZE_LIMIT;
}

class ParquetGroup final : public RowGroupEncoder {
 public:
  explicit ParquetGroup(const ParquetLayout& layout) : layout_(layout) {}

  void add(const Rows& rows) override {
    layout_.label.guard([&] {
      if (writer_ == nullptr) open(rows);
      check(writer_->WriteRecordBatch(*batch_of(layout_.schema, rows, layout_.pool.get())));
    });
  }

  // Writes the pages at `position`, and moves that past them. Gives the footer of a file that had only these rows.
  std::shared_ptr<parquet::FileMetaData> write(const ArrowOutput::Take& to, std::int64_t& position) {
    output_->connect(to, position);
    check(writer_->NewBufferedRowGroup());  // This ends the row group, and unlike Close() writes no footer.
    position = take(output_->Tell());
    output_->connect({}, position);
    check(writer_->Close());
    return writer_->metadata()->Subset({0});
  }

  std::shared_ptr<parquet::FileMetaData> footer_of_no_rows() {
    open({});
    check(writer_->Close());
    return writer_->metadata();
  }

 private:
  void open(const Rows& sample) {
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

class ParquetWriter final : public TypedWriter {
 public:
  ParquetWriter(ParquetLayout layout, ArrowOutput::Take write)
      : layout_(std::move(layout)), write_(std::move(write)), footer_(ParquetGroup(layout_).footer_of_no_rows()) {}

  [[nodiscard]] std::unique_ptr<RowGroupEncoder> new_row_group() const override {
    return std::make_unique<ParquetGroup>(layout_);
  }

  void append(RowGroupEncoder& group) override {
    begin_file();
    layout_.label.guard([&] { footer_->AppendRowGroups(*static_cast<ParquetGroup&>(group).write(write_, position_)); });
  }

  void end_file() override {
    begin_file();
    layout_.label.guard([&] {
      ArrowOutput output;
      output.connect(write_, std::exchange(position_, 0));
      parquet::WriteFileMetaData(*footer_, &output);
      footer_ = ParquetGroup(layout_).footer_of_no_rows();
    });
  }

 private:
  void begin_file() {
    constexpr std::string_view kMagic = "PAR1";
    if (position_ != 0) return;
    write_(kMagic);
    position_ = kMagic.size();
  }

  ParquetLayout layout_;
  ArrowOutput::Take write_;
  std::shared_ptr<parquet::FileMetaData> footer_;
  std::int64_t position_ = 0;
};

}  // namespace

std::unique_ptr<TypedWriter> parquet_writer(const FileLabel& label, WriterOptions options,
                                            arrow::Compression::type codec) {
  return std::make_unique<ParquetWriter>(ParquetLayout(label, options.columns, codec), std::move(options.write));
}

}  // namespace saltjoin
