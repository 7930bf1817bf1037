// Writes Arrow files. Threads make the record batches side by side, and Arrow's writer then takes them in turn.
#include <arrow/ipc/writer.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/compression.h>

#include "arrow_module/arrays.hpp"
#include "arrow_module/formats.hpp"
#include "arrow_module/streams.hpp"
#include "arrow_module/types.hpp"

namespace saltjoin {
namespace {

class IpcGroup final : public RowGroupEncoder {
 public:
  IpcGroup(const FileLabel& label, std::shared_ptr<arrow::Schema> schema) : label_(label), schema_(std::move(schema)) {}

  void add(const Batch& rows) override {
    slices_.push_back(label_.guard([&] { return batch_of(schema_, rows, arrow::system_memory_pool()); }));
  }
  void finish() override {
    batch = label_.guard(
        [&] { return take(arrow::ConcatenateRecordBatches(std::exchange(slices_, {}), arrow::system_memory_pool())); });
  }

  std::shared_ptr<arrow::RecordBatch> batch;

 private:
  const FileLabel& label_;
  std::shared_ptr<arrow::Schema> schema_;
  arrow::RecordBatchVector slices_;
};

class IpcWriter final : public TypedWriter {
 public:
  IpcWriter(FileLabel label, WriterOptions options, arrow::Compression::type codec)
      : label_(std::move(label)),
        schema_(schema_of(options.columns)),
        write_(std::move(options.write)),
        codec_(codec),
        is_flat_(options.has_flat_columns()) {}
  // A writer that is dropped must not complete its file.
  ~IpcWriter() override { output_->connect({}, 0); }

  [[nodiscard]] bool takes_flat_rows() const override { return is_flat_; }

  [[nodiscard]] std::unique_ptr<RowGroupEncoder> flat_row_group(const FlatColumns& columns) const override {
    auto group = std::make_unique<IpcGroup>(label_, schema_);
    group->batch = label_.guard([&] { return batch_of(schema_, columns, arrow::system_memory_pool()); });
    return group;
  }

  [[nodiscard]] std::unique_ptr<RowGroupEncoder> new_row_group() const override {
    return std::make_unique<IpcGroup>(label_, schema_);
  }

  void append(RowGroupEncoder& group) override {
    label_.guard([&] {
      begin_file();
      check(file_->WriteRecordBatch(*static_cast<IpcGroup&>(group).batch));
    });
  }

  void end_file() override {
    label_.guard([&] {
      begin_file();
      check(std::exchange(file_, nullptr)->Close());
    });
  }

 private:
  void begin_file() {
    if (file_ != nullptr) return;
    output_->connect(write_, 0);
    arrow::ipc::IpcWriteOptions options;
    options.memory_pool = arrow::system_memory_pool();
    options.use_threads = false;
    options.codec = take(arrow::util::Codec::Create(codec_));
    file_ = take(arrow::ipc::MakeFileWriter(output_, schema_, options));
  }

  FileLabel label_;
  std::shared_ptr<arrow::Schema> schema_;
  ArrowOutput::Take write_;
  arrow::Compression::type codec_;
  bool is_flat_;
  std::shared_ptr<ArrowOutput> output_ = std::make_shared<ArrowOutput>();
  std::shared_ptr<arrow::ipc::RecordBatchWriter> file_;
};

}  // namespace

std::unique_ptr<TypedWriter> ipc_writer(const FileLabel& label, WriterOptions options, arrow::Compression::type codec) {
  return std::make_unique<IpcWriter>(label, std::move(options), codec);
}

}  // namespace saltjoin
