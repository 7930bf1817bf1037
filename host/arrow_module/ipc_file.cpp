// Reads Arrow's own formats. In the file format, a run of record batches is a row group. A stream has no footer, so
// all of it is one.
#include <arrow/ipc/reader.h>

#include <algorithm>

#include "arrow_module/batches.hpp"
#include "arrow_module/formats.hpp"
#include "arrow_module/streams.hpp"
#include "arrow_module/types.hpp"

namespace saltjoin {
namespace {

class IpcFile final : public TypedFile {
 public:
  IpcFile(FileLabel label, std::shared_ptr<const File> file) : label_(std::move(label)), file_(std::move(file)) {
    constexpr std::uint64_t kBestGroupBytes = 16 << 20;
    const std::uint64_t bytes = file_->size().value_or(0);
    char first_byte = 0;
    file_->read_at(0, {&first_byte, 1});
    is_stream_ = first_byte != 'A';
    arrow::MemoryPool* const pool = arrow::system_memory_pool();
    if (is_stream_) {
      columns = columns_of(
          *take(arrow::ipc::RecordBatchStreamReader::Open(arrow_input(file_, pool), options_for(pool, {})))->schema());
      row_groups.push_back({std::nullopt, bytes});
      return;
    }
    const auto reader = take(arrow::ipc::RecordBatchFileReader::Open(arrow_input(file_, pool), options_for(pool, {})));
    columns = columns_of(*reader->schema());
    batches_ = reader->num_record_batches();
    const std::uint64_t groups = std::min<std::uint64_t>(batches_, divide_up(bytes, kBestGroupBytes));
    if (groups != 0) row_groups.resize(groups, {std::nullopt, bytes / groups});
  }

  [[nodiscard]] std::unique_ptr<BatchReader> read(std::size_t group, const std::vector<std::size_t>& wanted,
                                                  ReadLimits limits) const override {
    const auto pool = std::make_shared<LimitedPool>(limits.memory_bytes);
    // No columns at all would mean all of them.
    const arrow::ipc::IpcReadOptions options =
        options_for(pool->get(), wanted.empty() ? std::vector<std::size_t>{0} : wanted);
    const NextRecordBatch next =
        label_.guard([&] { return is_stream_ ? stream_batches(options) : file_batches(group, options); });
    return sliced_batches(label_, pool, limits, [next] {
      std::shared_ptr<arrow::RecordBatch> batch = next();
      // The reader takes the file's word for every offset.
      if (batch != nullptr) check(batch->ValidateFull());
      return batch;
    });
  }

 private:
  static arrow::ipc::IpcReadOptions options_for(arrow::MemoryPool* pool, const std::vector<std::size_t>& wanted) {
    arrow::ipc::IpcReadOptions options;
    options.memory_pool = pool;
    options.use_threads = false;
    for (const std::size_t column : wanted) options.included_fields.push_back(static_cast<int>(column));
    return options;
  }

  [[nodiscard]] NextRecordBatch stream_batches(const arrow::ipc::IpcReadOptions& options) const {
    const auto reader =
        take(arrow::ipc::RecordBatchStreamReader::Open(arrow_input(file_, options.memory_pool), options));
    return [reader] { return take(reader->Next()); };
  }

  [[nodiscard]] NextRecordBatch file_batches(std::size_t group, const arrow::ipc::IpcReadOptions& options) const {
    const auto reader = take(arrow::ipc::RecordBatchFileReader::Open(arrow_input(file_, options.memory_pool), options));
    const auto start_of = [this](std::size_t number) {
      return static_cast<int>(number * batches_ / row_groups.size());
    };
    return [reader, next = start_of(group), end = start_of(group + 1)]() mutable {
      return next == end ? nullptr : take(reader->ReadRecordBatch(next++));
    };
  }

  FileLabel label_;
  std::shared_ptr<const File> file_;
  bool is_stream_ = false;
  std::size_t batches_ = 0;
};

}  // namespace

std::unique_ptr<TypedFile> open_ipc(const FileLabel& label, std::shared_ptr<const File> file) {
  return std::make_unique<IpcFile>(label, std::move(file));
}

}  // namespace saltjoin
