#include "arrow_module/batches.hpp"

#include <arrow/array.h>

#include <algorithm>

#include "arrow_module/arrays.hpp"

namespace saltjoin {
namespace {

template <typename T>
const char* listed_values(const char* values, RowList listed, Arena& arena) {
  T* const kept = arena.take<T>(listed.size());
  for (std::size_t at = 0; at < listed.size(); ++at) kept[at] = load_unaligned<T>(values + listed[at] * sizeof(T));
  return reinterpret_cast<const char*>(kept);
}

class SlicedBatches final : public BatchReader {
 public:
  SlicedBatches(FileLabel label, std::shared_ptr<LimitedPool> pool, ReadLimits limits, NextRecordBatch next,
                BatchBytes bytes_of)
      : label_(std::move(label)),
        pool_(std::move(pool)),
        limits_(limits),
        next_(std::move(next)),
        bytes_of_(bytes_of) {}

  std::unique_ptr<TypedBatch> next() override {
    while (whole_ == nullptr || given_ == whole_->num_rows()) {
      whole_.reset();
      whole_ = label_.guard(next_);
      if (whole_ == nullptr) return nullptr;
      given_ = 0;
      bytes_ = bytes_of_(*whole_);
    }
    const std::int64_t all = whole_->num_rows();
    const std::int64_t rows = std::min(rows_per_batch(limits_, whole_->num_columns(), all, bytes_), all - given_);
    arrow::ChunkedArrayVector columns;
    for (const std::shared_ptr<arrow::Array>& column : whole_->columns()) {
      columns.push_back(std::make_shared<arrow::ChunkedArray>(column->Slice(given_, rows)));
    }
    given_ += rows;
    return std::make_unique<ArrowBatch>(pool_, std::move(columns), rows, bytes_ * rows / all);
  }

 private:
  FileLabel label_;
  std::shared_ptr<LimitedPool> pool_;
  ReadLimits limits_;
  NextRecordBatch next_;
  BatchBytes bytes_of_;
  std::shared_ptr<arrow::RecordBatch> whole_;
  std::uint64_t bytes_ = 0;
  std::int64_t given_ = 0;
};

}  // namespace

ArrowBatch::ArrowBatch(std::shared_ptr<LimitedPool> pool, arrow::ChunkedArrayVector columns, std::int64_t its_rows,
                       std::uint64_t its_bytes)
    : pool_(std::move(pool)), columns_(std::move(columns)) {
  rows = static_cast<std::uint32_t>(its_rows);
  bytes = its_bytes;
}

void ArrowBatch::make_cells(std::size_t column, std::uint32_t first, std::span<Cell> cells, Arena& arena) const {
  for (std::int64_t to_skip = first; const std::shared_ptr<arrow::Array>& chunk : columns_[column]->chunks()) {
    const std::int64_t skipped = std::min(to_skip, chunk->length());
    const std::size_t count = std::min<std::size_t>(chunk->length() - skipped, cells.size());
    cells_of(*chunk, skipped, cells.first(count), arena);
    cells = cells.subspan(count);
    to_skip -= skipped;
  }
}

std::optional<FixedValues> ArrowBatch::fixed_values(std::size_t column, RowList listed, Arena& arena) const {
  if (columns_[column]->num_chunks() != 1) return std::nullopt;
  const arrow::Array& array = *columns_[column]->chunk(0);
  const arrow::ArrayData& data = *array.data();
  if (!arrow::is_fixed_width(array.type_id()) || array.type_id() == arrow::Type::BOOL) return std::nullopt;
  const auto width = static_cast<std::uint32_t>(data.type->byte_width());
  FixedValues fixed{data.GetValues<char>(1, data.offset * width), width};
  if (data.dictionary != nullptr) {
    if (width != sizeof(std::int32_t) || !arrow::is_base_binary_like(data.dictionary->type->id())) return std::nullopt;
    fixed.entries = data.dictionary->length;
  }
  if (!listed.empty()) {
    switch (width) {
      case sizeof(std::int32_t): fixed.values = listed_values<std::int32_t>(fixed.values, listed, arena); break;
      case sizeof(std::int64_t): fixed.values = listed_values<std::int64_t>(fixed.values, listed, arena); break;
      case sizeof(Uint128): fixed.values = listed_values<Uint128>(fixed.values, listed, arena); break;
      default: return std::nullopt;
    }
  }
  if (array.null_count() == 0) return fixed;
  const std::size_t count = listed.empty() ? rows : listed.size();
  auto* const are_valid = arena.take<std::uint8_t>(count);
  const std::uint8_t* const bits = array.null_bitmap_data();
  for (std::size_t at = 0, first = data.offset; at < count; ++at)
    are_valid[at] = arrow::bit_util::GetBit(bits, first + (listed.empty() ? at : listed[at])) ? 1 : 0;
  fixed.are_valid = are_valid;
  return fixed;
}

void ArrowBatch::make_entries(std::size_t column, std::span<Cell> cells, Arena& arena) const {
  cells_of(*arrow::MakeArray(columns_[column]->chunk(0)->data()->dictionary), cells.data(), arena);
}

std::unique_ptr<BatchReader> sliced_batches(FileLabel label, std::shared_ptr<LimitedPool> pool, ReadLimits limits,
                                            NextRecordBatch next, BatchBytes bytes_of) {
  return std::make_unique<SlicedBatches>(std::move(label), std::move(pool), limits, std::move(next), bytes_of);
}

}  // namespace saltjoin
