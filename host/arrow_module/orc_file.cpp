// Reads an ORC file a stripe at a time.
#include <arrow/adapters/orc/adapter.h>

#include <algorithm>

#include "arrow_module/batches.hpp"
#include "arrow_module/formats.hpp"
#include "arrow_module/streams.hpp"
#include "arrow_module/types.hpp"

namespace saltjoin {
namespace {

using arrow::adapters::orc::ORCFileReader;

class OrcFile final : public TypedFile {
 public:
  OrcFile(FileLabel label, std::shared_ptr<const File> file) : label_(std::move(label)), file_(std::move(file)) {
    constexpr std::uint64_t kUsualCompression = 4;
    const std::unique_ptr<ORCFileReader> reader = open(arrow::system_memory_pool());
    columns = columns_of(*take(reader->ReadSchema()));
    for (std::int64_t stripe = 0; stripe < reader->NumberOfStripes(); ++stripe) {
      const arrow::adapters::orc::StripeInformation own = reader->GetStripeInformation(stripe);
      row_groups.push_back({own.num_rows, own.length * kUsualCompression});
    }
  }

  // Each stripe gets a reader of its own, since one cannot serve several threads.
  [[nodiscard]] std::unique_ptr<BatchReader> read(std::size_t group, const std::vector<std::size_t>& wanted,
                                                  ReadLimits limits) const override {
    const auto rows = static_cast<std::int64_t>(row_groups[group].rows.value_or(0));
    const auto pool = std::make_shared<LimitedPool>(limits.memory_bytes);
    if (wanted.empty()) {
      return sliced_batches(
          label_, pool, limits,
          [batch = arrow::RecordBatch::Make(arrow::schema(arrow::FieldVector{}), rows,
                                            arrow::ArrayVector{})]() mutable { return std::exchange(batch, nullptr); });
    }
    std::vector<std::string> names;
    names.reserve(wanted.size());
    for (const std::size_t column : wanted) names.push_back(columns[column].name);
    return label_.guard([&] {
      const std::shared_ptr<ORCFileReader> file = open(pool->get());
      const std::int64_t batch_rows =
          std::min(rows, rows_per_batch(limits, wanted.size(), rows, row_groups[group].bytes));
      const std::shared_ptr<arrow::RecordBatchReader> stripe =
          take(file->GetStripeReader(static_cast<std::int64_t>(group), batch_rows, names));
      if (stripe->schema()->field_names() != names) check(arrow::Status::NotImplemented("columns with the same name"));
      // The members are destroyed in reverse, as they must be.
      struct Stripe {
        std::shared_ptr<ORCFileReader> file;
        std::shared_ptr<arrow::RecordBatchReader> batches;
      };
      return sliced_batches(label_, pool, limits, [open = Stripe{file, stripe}] { return take(open.batches->Next()); });
    });
  }

 private:
  std::unique_ptr<ORCFileReader> open(arrow::MemoryPool* pool) const {
    return take(ORCFileReader::Open(arrow_input(file_, pool), pool));
  }

  FileLabel label_;
  std::shared_ptr<const File> file_;
};

}  // namespace

std::unique_ptr<TypedFile> open_orc(const FileLabel& label, std::shared_ptr<const File> file) {
  return std::make_unique<OrcFile>(label, std::move(file));
}

}  // namespace saltjoin
