#include "arrow_module/parquet_group.hpp"

#include <algorithm>

namespace saltjoin {
namespace {

// Each column is either paged or an array.
class ParquetBatch final : public ArrowBatch {
 public:
  ParquetBatch(std::shared_ptr<LimitedPool> pool, arrow::ChunkedArrayVector arrays, std::vector<PagedColumn> paged,
               std::int64_t its_rows, std::uint64_t its_bytes)
      : ArrowBatch(std::move(pool), std::move(arrays), its_rows, its_bytes), paged_(std::move(paged)) {}

  void make_cells(std::size_t column, std::uint32_t first, std::span<Cell> cells, Arena& arena) const override {
    if (!is_paged(column)) return ArrowBatch::make_cells(column, first, cells, arena);
    paged_[column].make_cells({static_cast<std::uint32_t>(cells.size()), first}, cells.data(), arena);
  }

  void make_listed_cells(std::size_t column, RowList listed, Cell* cells, Arena& arena) const override {
    if (!is_paged(column)) return ArrowBatch::make_listed_cells(column, listed, cells, arena);
    paged_[column].make_cells(choice_of(listed), cells, arena);
  }

  [[nodiscard]] std::optional<FixedValues> fixed_values(std::size_t column, RowList listed,
                                                        Arena& arena) const override {
    if (!is_paged(column)) return ArrowBatch::fixed_values(column, listed, arena);
    return paged_[column].fixed_values(choice_of(listed), arena);
  }

  void make_entries(std::size_t column, std::span<Cell> cells, Arena& arena) const override {
    if (!is_paged(column)) return ArrowBatch::make_entries(column, cells, arena);
    paged_[column].make_entries(cells);
  }

 private:
  [[nodiscard]] bool is_paged(std::size_t column) const { return !paged_[column].slices.empty(); }
  [[nodiscard]] PagedColumn::Choice choice_of(RowList listed) const {
    if (listed.empty()) return {rows};
    return {static_cast<std::uint32_t>(listed.size()), 0, listed.data()};
  }

  std::vector<PagedColumn> paged_;
};

class ParquetGroupReader final : public BatchReader {
 public:
  ParquetGroupReader(FileLabel label, GroupChunks chunks, ReadLimits limits, std::int64_t rows)
      : label_(std::move(label)), group_(std::move(chunks)), limits_(limits), rows_(rows), readers_(width()) {}

  std::unique_ptr<TypedBatch> next() override {
    return given_rows_ == rows_ ? nullptr : label_.guard([this] { return decode(); });
  }

 private:
  [[nodiscard]] std::size_t width() const { return group_.chunks.size(); }

  // Where a page says little about the size of its values, batches start small and grow.
  std::int64_t next_batch_rows() {
    std::uint64_t row_bytes = 0;
    bool is_known = true;
    for (std::optional<ChunkReader>& chunk : group_.chunks) {
      const std::optional<std::uint64_t> own = chunk ? chunk->usual_row_bytes() : std::nullopt;
      is_known &= own.has_value();
      row_bytes += own.value_or(0);
    }
    const std::int64_t left = rows_ - given_rows_;
    const std::int64_t most = std::min(rows_per_batch(limits_, width(), 1, row_bytes), is_known ? left : grown_rows_);
    return static_cast<std::int64_t>(divide_up(left, divide_up(left, most)));
  }

  std::shared_ptr<arrow::ChunkedArray> next_array(std::size_t column, std::int64_t rows) {
    std::shared_ptr<arrow::ChunkedArray> array;
    check(readers_[column]->NextBatch(rows, &array));
    if (array->length() != rows) throw_damaged("a column has fewer rows than its row group");
    return array;
  }

  void switch_to_arrow(std::size_t column, std::int64_t batch_rows) {
    group_.chunks[column].reset();
    readers_[column] = group_.open_with_arrow(column);
    for (std::int64_t left = given_rows_; left != 0;) left -= next_array(column, std::min(left, batch_rows))->length();
  }

  std::unique_ptr<TypedBatch> decode() {
    constexpr std::int64_t kGrowth = 16;
    const std::int64_t rows = next_batch_rows();
    arrow::ChunkedArrayVector arrays(width());
    std::vector<PagedColumn> paged(width());
    std::uint64_t bytes = 0;
    for (std::size_t column = 0; column < width(); ++column) {
      std::optional<ChunkReader>& chunk = group_.chunks[column];
      if (std::optional<PagedColumn> slices = chunk ? chunk->next(static_cast<std::uint32_t>(rows)) : std::nullopt) {
        paged[column] = std::move(*slices);
        bytes += paged[column].bytes;
        continue;
      }
      if (readers_[column] == nullptr) switch_to_arrow(column, rows);
      arrays[column] = next_array(column, rows);
      bytes += arrow::util::TotalBufferSize(*arrays[column]);
    }
    given_rows_ += rows;
    grown_rows_ = std::min(kGrowth * rows, rows_per_batch(limits_, width(), rows, bytes));
    return std::make_unique<ParquetBatch>(group_.pool, std::move(arrays), std::move(paged), rows, bytes);
  }

  FileLabel label_;
  GroupChunks group_;
  ReadLimits limits_;
  std::int64_t rows_;
  std::int64_t given_rows_ = 0;
  std::int64_t grown_rows_ = 16;
  std::vector<std::unique_ptr<parquet::arrow::ColumnReader>> readers_;
};

}  // namespace

std::unique_ptr<BatchReader> read_parquet_group(FileLabel label, GroupChunks chunks, ReadLimits limits,
                                                std::int64_t rows) {
  return std::make_unique<ParquetGroupReader>(std::move(label), std::move(chunks), limits, rows);
}

}  // namespace saltjoin
