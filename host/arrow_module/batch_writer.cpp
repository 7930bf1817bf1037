// Writes ORC and Arrow files. Threads make the record batches side by side, and Arrow's writer then takes them in turn.
#include <arrow/adapters/orc/adapter.h>
#include <arrow/ipc/writer.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>
#include <fmt/format.h>

#include "arrow_module/arrays.hpp"
#include "arrow_module/formats.hpp"
#include "arrow_module/streams.hpp"
#include "arrow_module/types.hpp"
#include "job/message.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

// The narrowest of ORC's types that holds every value, if there is one.
std::optional<ColumnType> orc_type_for(ColumnType type) {
  type.extension.clear();
  for (ColumnType& child : type.children) {
    const std::optional<ColumnType> own = orc_type_for(child);
    if (!own) return std::nullopt;
    child = *own;
  }
  switch (type.kind) {
    case ColumnType::Kind::kNull: type.kind = ColumnType::Kind::kText; return type;
    case ColumnType::Kind::kFloat: type.bits = std::max(type.bits, 32U); return type;
    case ColumnType::Kind::kDate: type.bits = 32; return type;
    case ColumnType::Kind::kInteger:
      if (std::exchange(type.is_signed, true) || (type.bits *= 2) <= 64) return type;
      type.kind = ColumnType::Kind::kDecimal;
      type.precision = 20;
      [[fallthrough]];
    case ColumnType::Kind::kDecimal:
      type.bits = 128;
      return type.precision <= kMostPrintedDigits && type.scale >= 0 ? std::optional(type) : std::nullopt;
    case ColumnType::Kind::kTime:
    case ColumnType::Kind::kDuration:
    case ColumnType::Kind::kInterval: return std::nullopt;
    default: return type;
  }
}

struct BatchLayout {
  FileLabel label;
  std::vector<NamedColumn> given;
  std::vector<NamedColumn> written;
  std::shared_ptr<arrow::Schema> schema;
};

class BatchGroup final : public RowGroupEncoder {
 public:
  explicit BatchGroup(const BatchLayout& layout) : layout_(layout) {}

  void add(const Rows& given) override {
    const Arena::Scope scope(arena_);
    Rows rows = given;
    for (std::size_t column = 0; column < rows.width(); ++column) {
      if (layout_.given[column].type == layout_.written[column].type) continue;
      const std::span cells(arena_.take<Cell>(rows.count), rows.count);
      std::copy_n(std::exchange(rows.columns[column], cells.data()), rows.count, cells.data());
      widen_stored(layout_.given[column].type, layout_.written[column].type, cells, arena_);
    }
    batches.push_back(layout_.label.guard([&] { return batch_of(layout_.schema, rows, arrow::system_memory_pool()); }));
  }

  arrow::RecordBatchVector batches;

 private:
  const BatchLayout& layout_;
  Arena arena_{allocate_host, 1 << 20};
};

class BatchWriter final : public TypedWriter {
 public:
  BatchWriter(BatchLayout layout, WriterOptions options, arrow::Compression::type codec)
      : layout_(std::move(layout)), options_(std::move(options)), codec_(codec) {}
  // A writer that is dropped must not complete its file.
  ~BatchWriter() override { output_->connect({}, 0); }

  [[nodiscard]] std::unique_ptr<RowGroupEncoder> new_row_group() const override {
    return std::make_unique<BatchGroup>(layout_);
  }

  void append(RowGroupEncoder& group) override {
    layout_.label.guard([&] {
      begin_file();
      const arrow::RecordBatchVector& batches = static_cast<BatchGroup&>(group).batches;
      if (ipc_ != nullptr)
        return check(
            ipc_->WriteRecordBatch(*take(arrow::ConcatenateRecordBatches(batches, arrow::system_memory_pool()))));
      for (const std::shared_ptr<arrow::RecordBatch>& batch : batches) check(orc_->Write(*batch));
    });
  }

  void end_file() override {
    layout_.label.guard([&] {
      begin_file();
      check(ipc_ != nullptr ? std::exchange(ipc_, nullptr)->Close() : std::exchange(orc_, nullptr)->Close());
    });
  }

 private:
  void begin_file() {
    if (ipc_ != nullptr || orc_ != nullptr) return;
    output_->connect(options_.write, 0);
    if (options_.format == FileFormat::kOrc) {
      orc_ = take(arrow::adapters::orc::ORCFileWriter::Open(
          output_.get(), {.stripe_size = static_cast<std::int64_t>(options_.memory_bytes), .compression = codec_}));
      // The writer learns the columns from its first batch.
      return check(orc_->Write(*take(arrow::RecordBatch::MakeEmpty(layout_.schema, arrow::system_memory_pool()))));
    }
    arrow::ipc::IpcWriteOptions options;
    options.memory_pool = arrow::system_memory_pool();
    options.use_threads = false;
    options.codec = take(arrow::util::Codec::Create(codec_));
    ipc_ = take(arrow::ipc::MakeFileWriter(output_, layout_.schema, options));
  }

  BatchLayout layout_;
  WriterOptions options_;
  arrow::Compression::type codec_;
  std::shared_ptr<ArrowOutput> output_ = std::make_shared<ArrowOutput>();
  std::unique_ptr<arrow::adapters::orc::ORCFileWriter> orc_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> ipc_;
};

}  // namespace

std::unique_ptr<TypedWriter> batch_writer(const FileLabel& label, WriterOptions options,
                                          arrow::Compression::type codec) {
  BatchLayout layout{label, options.columns, options.columns};
  for (auto& [name, type] : options.format == FileFormat::kOrc ? layout.written : std::span<NamedColumn>()) {
    const std::optional<ColumnType> own = orc_type_for(type);
    if (!own) {
      fail_usage(fmt::format("{}: ORC has no type for {}, which is {}; text(x) makes it a text", printable(label.name),
                             shown(name), type.name()));
    }
    type = *own;
  }
  layout.schema = schema_of(layout.written);
  return std::make_unique<BatchWriter>(std::move(layout), std::move(options), codec);
}

}  // namespace saltjoin
