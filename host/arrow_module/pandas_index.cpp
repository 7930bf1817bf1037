#include "arrow_module/pandas_index.hpp"

#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "row/number/decimal.hpp"

namespace saltjoin {
namespace {

class IndexedBatch final : public TypedBatch {
 public:
  IndexedBatch(std::unique_ptr<TypedBatch> batch, std::size_t width, RangeIndex index)
      : batch_(std::move(batch)), width_(width), index_(std::move(index)) {
    rows = batch_->rows;
    bytes = batch_->bytes + rows * sizeof(std::int64_t);
  }

  void make_cells(std::size_t column, std::uint32_t first, std::span<Cell> cells, Arena& arena) const override {
    if (column != width_) return batch_->make_cells(column, first, cells, arena);
    auto* const values = arena.take<std::int64_t>(cells.size());
    for (std::uint32_t row = 0; row < cells.size(); ++row) {
      values[row] = index_.value_at(first + row);
      cells[row] = {reinterpret_cast<const char*>(values + row), sizeof(std::int64_t), 0};
    }
  }

 private:
  std::unique_ptr<TypedBatch> batch_;
  std::size_t width_;
  RangeIndex index_;
};

class IndexedReader final : public BatchReader {
 public:
  IndexedReader(std::unique_ptr<BatchReader> reader, std::size_t width, RangeIndex rest)
      : reader_(std::move(reader)), width_(width), rest_(std::move(rest)) {}

  std::unique_ptr<TypedBatch> next() override {
    std::unique_ptr<TypedBatch> batch = reader_->next();
    if (batch == nullptr) return nullptr;
    auto indexed = std::make_unique<IndexedBatch>(std::move(batch), width_, rest_);
    rest_.start = rest_.value_at(indexed->rows);
    return indexed;
  }

 private:
  std::unique_ptr<BatchReader> reader_;
  std::size_t width_;
  RangeIndex rest_;
};

class IndexedFile final : public TypedFile {
 public:
  IndexedFile(std::unique_ptr<TypedFile> file, RangeIndex index) : file_(std::move(file)), index_(std::move(index)) {
    columns = file_->columns;
    columns.push_back({index_.name, integer_type(64)});
    row_groups = file_->row_groups;
    for (std::uint64_t row = 0; const RowGroup& group : row_groups)
      first_rows_.push_back(std::exchange(row, row + *group.rows));
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t group, std::size_t column) const override {
    return is_index(column) ? ColumnStatistics{} : file_->statistics(group, column);
  }
  [[nodiscard]] std::vector<PageStatistics> page_statistics(std::size_t group, std::size_t column) const override {
    return is_index(column) ? std::vector<PageStatistics>{} : file_->page_statistics(group, column);
  }
  [[nodiscard]] std::vector<Extent> extents(std::size_t group, std::size_t column) const override {
    return is_index(column) ? std::vector<Extent>{} : file_->extents(group, column);
  }
  [[nodiscard]] std::optional<std::uint64_t> bytes_for_any_column(
      std::size_t group, const std::vector<std::size_t>& wanted) const override {
    std::vector<std::size_t> own = wanted;
    std::erase(own, columns.size() - 1);
    return file_->bytes_for_any_column(group, own);
  }
  [[nodiscard]] std::unique_ptr<BatchReader> read(std::size_t group, const std::vector<std::size_t>& wanted,
                                                  ReadLimits limits) const override {
    if (wanted.empty() || !is_index(wanted.back())) return file_->read(group, wanted, limits);
    return std::make_unique<IndexedReader>(
        file_->read(group, {wanted.begin(), wanted.end() - 1}, limits), wanted.size() - 1,
        RangeIndex{.start = index_.value_at(first_rows_[group]), .step = index_.step});
  }

 private:
  [[nodiscard]] bool is_index(std::size_t column) const { return column + 1 == columns.size(); }

  std::unique_ptr<TypedFile> file_;
  RangeIndex index_;
  std::vector<std::uint64_t> first_rows_;
};

// An Arrow file does not tell how many rows it has, so they are counted.
std::uint64_t count_rows(TypedFile& file) {
  constexpr ReadLimits kNoLimits{std::size_t{1} << 30, std::numeric_limits<std::int64_t>::max()};
  std::uint64_t all = 0;
  for (std::size_t group = 0; group < file.row_groups.size(); ++group) {
    if (std::optional<std::uint64_t>& rows = file.row_groups[group].rows; !rows) {
      const std::unique_ptr<BatchReader> reader = file.read(group, {}, kNoLimits);
      for (rows = 0; const std::unique_ptr<TypedBatch> batch = reader->next();) *rows += batch->rows;
    }
    all += *file.row_groups[group].rows;
  }
  return all;
}

}  // namespace

std::optional<RangeIndex> range_index_of(const arrow::KeyValueMetadata* pairs,
                                         const std::vector<NamedColumn>& columns) {
  const std::string text = pairs == nullptr ? "" : pairs->Get("pandas").ValueOr("");
  if (text.find("\"range\"") == std::string::npos) return std::nullopt;
  try {
    const nlohmann::json range = nlohmann::json::parse(text).at("index_columns").at(0);
    if (!range.is_object() || range.at("kind") != "range" || !range.at("name").is_string()) return std::nullopt;
    RangeIndex index{range.at("name").get<std::string>(), range.at("start").get<std::int64_t>(),
                     range.at("step").get<std::int64_t>()};
    if (index.step == 0 || std::ranges::count(columns, index.name, &NamedColumn::name) != 0) return std::nullopt;
    const Int128 span = Int128{range.at("stop").get<std::int64_t>()} - index.start;
    index.rows =
        static_cast<std::uint64_t>(std::max<Int128>((span + index.step - (index.step < 0 ? -1 : 1)) / index.step, 0));
    return index;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;  // The pairs are only hints, and the columns are whole without them.
  }
}

std::unique_ptr<TypedFile> with_range_index(std::unique_ptr<TypedFile> file, const arrow::KeyValueMetadata* pairs) {
  std::optional<RangeIndex> index = range_index_of(pairs, file->columns);
  if (!index || count_rows(*file) != index->rows) return file;
  return std::make_unique<IndexedFile>(std::move(file), std::move(*index));
}

}  // namespace saltjoin
