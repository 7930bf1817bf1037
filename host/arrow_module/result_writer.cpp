// Hands the result to another library of this process.
#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include "arrow_module/arrays.hpp"
#include "arrow_module/formats.hpp"
#include "arrow_module/types.hpp"
#include "typed/streams.hpp"

namespace saltjoin {
namespace {

class ResultGroup final : public RowGroupEncoder {
 public:
  ResultGroup(const FileLabel& label, std::shared_ptr<arrow::Schema> schema)
      : label_(label), schema_(std::move(schema)) {}

  void add(const Batch& rows) override {
    batches.push_back(label_.guard([&] { return batch_of(schema_, rows, arrow::default_memory_pool()); }));
  }

  arrow::RecordBatchVector batches;

 private:
  const FileLabel& label_;
  std::shared_ptr<arrow::Schema> schema_;
};

class ResultWriter final : public TypedWriter {
 public:
  ResultWriter(FileLabel label, const WriterOptions& options)
      : label_(std::move(label)),
        schema_(schema_of(options.columns)),
        stream_(*options.stream),
        is_flat_(options.has_flat_columns()) {}

  [[nodiscard]] bool takes_flat_rows() const override { return is_flat_; }

  [[nodiscard]] std::unique_ptr<RowGroupEncoder> flat_row_group(const FlatColumns& columns) const override {
    auto group = std::make_unique<ResultGroup>(label_, schema_);
    group->batches.push_back(label_.guard([&] { return batch_of(schema_, columns, arrow::default_memory_pool()); }));
    return group;
  }

  [[nodiscard]] std::unique_ptr<RowGroupEncoder> new_row_group() const override {
    return std::make_unique<ResultGroup>(label_, schema_);
  }

  void append(RowGroupEncoder& group) override {
    begin();
    for (const std::shared_ptr<arrow::RecordBatch>& batch : static_cast<ResultGroup&>(group).batches) {
      ArrowArray exported{};
      label_.guard([&] { check(arrow::ExportRecordBatch(*batch, &exported)); });
      stream_.add(exported, arrow::util::TotalBufferSize(*batch));
    }
  }

  void end_file() override { begin(); }

 private:
  void begin() {
    if (stream_.has_begun()) return;
    stream_.begin([label = label_, schema = schema_](ArrowSchema& exported) {
      label.guard([&] { check(arrow::ExportSchema(*schema, &exported)); });
    });
  }

  FileLabel label_;
  std::shared_ptr<arrow::Schema> schema_;
  ResultStream& stream_;
  bool is_flat_;
};

}  // namespace

std::unique_ptr<TypedWriter> result_writer(const FileLabel& label, const WriterOptions& options) {
  return std::make_unique<ResultWriter>(label, options);
}

}  // namespace saltjoin
