#include "delta/data_file.hpp"

#include <fmt/format.h>

#include "delta/logged_values.hpp"
#include "delta/reshape.hpp"
#include "job/message.hpp"
#include "job/option_text.hpp"
#include "typed/stored.hpp"

namespace saltjoin::delta {
namespace {

// Where one of the table's columns comes from.
struct ColumnSource {
  std::optional<std::size_t> in_file;
  std::optional<Reshape> reshape;
  std::optional<std::string> constant;  // If it is not in the file.
};

// What the batches of one reader share. They may outlive their file.
struct Selection {
  std::shared_ptr<const void> types;  // Those that the reshapes point to.
  std::vector<ColumnSource> sources;  // For each column that is asked for.
  std::vector<std::size_t> read;      // The file's columns, in rising order.
};

class TableBatch final : public TypedBatch {
 public:
  // `deleted` counts from the batch's first row.
  TableBatch(std::shared_ptr<const Selection> selection, std::unique_ptr<TypedBatch> stored, const RowRanges& deleted)
      : selection_(std::move(selection)), stored_(std::move(stored)) {
    rows = static_cast<std::uint32_t>(stored_->rows - count_rows(deleted));
    bytes = stored_->bytes;
    if (deleted.empty()) return;
    auto next = deleted.begin();
    for (std::uint32_t row = 0; row < stored_->rows; ++row) {
      if (next != deleted.end() && row == next->end) ++next;
      if (next == deleted.end() || row < next->begin) kept_.push_back(row);
    }
  }

  void make_cells(std::size_t column, std::uint32_t first, std::span<Cell> cells, Arena& arena) const override {
    const ColumnSource& source = selection_->sources[column];
    if (!source.in_file) return repeat(source.constant, cells, arena);
    const std::size_t slot = slot_of(column);
    if (kept_.empty() || cells.empty()) {
      stored_->make_cells(slot, first, cells, arena);
    } else {
      const std::span kept = std::span(kept_).subspan(first, cells.size());
      const std::size_t count = kept.back() + 1 - kept.front();
      Cell* const all = arena.take<Cell>(count);
      stored_->make_cells(slot, kept.front(), {all, count}, arena);
      for (std::size_t row = 0; row < cells.size(); ++row) cells[row] = all[kept[row] - kept.front()];
    }
    source.reshape->apply(cells, arena);
  }

  [[nodiscard]] std::optional<FixedValues> fixed_values(std::size_t column, RowList listed,
                                                        Arena& arena) const override {
    return is_as_stored(column) ? stored_->fixed_values(slot_of(column), listed, arena) : std::nullopt;
  }

  void make_listed_cells(std::size_t column, RowList listed, Cell* cells, Arena& arena) const override {
    if (is_as_stored(column)) return stored_->make_listed_cells(slot_of(column), listed, cells, arena);
    TypedBatch::make_listed_cells(column, listed, cells, arena);
  }

  void make_entries(std::size_t column, std::span<Cell> cells, Arena& arena) const override {
    stored_->make_entries(slot_of(column), cells, arena);
  }

 private:
  [[nodiscard]] bool is_as_stored(std::size_t column) const {
    const std::optional<Reshape>& reshape = selection_->sources[column].reshape;
    return kept_.empty() && reshape && reshape->changes_nothing();
  }

  [[nodiscard]] std::size_t slot_of(std::size_t column) const {
    return std::ranges::lower_bound(selection_->read, *selection_->sources[column].in_file) - selection_->read.begin();
  }

  static void repeat(const std::optional<std::string>& value, std::span<Cell> cells, Arena& arena) {
    std::ranges::fill(cells, cell_in(arena, value));
  }

  std::shared_ptr<const Selection> selection_;
  std::unique_ptr<TypedBatch> stored_;
  std::vector<std::uint32_t> kept_;  // Empty if no row is deleted.
};

class TableBatches final : public BatchReader {
 public:
  TableBatches(std::shared_ptr<const Selection> selection, std::unique_ptr<BatchReader> stored,
               const RowRanges& deleted, std::uint64_t first_row)
      : selection_(std::move(selection)), stored_(std::move(stored)), deleted_(deleted), next_row_(first_row) {}

  std::unique_ptr<TypedBatch> next() override {
    while (std::unique_ptr<TypedBatch> batch = stored_->next()) {
      const std::uint64_t first = std::exchange(next_row_, next_row_ + batch->rows);
      RowRanges deleted = overlap(deleted_, {first, next_row_});
      if (count_rows(deleted) == batch->rows) continue;
      for (RowRange& range : deleted) range = {range.begin - first, range.end - first};
      return std::make_unique<TableBatch>(selection_, std::move(batch), deleted);
    }
    return nullptr;
  }

 private:
  std::shared_ptr<const Selection> selection_;
  std::unique_ptr<BatchReader> stored_;
  const RowRanges& deleted_;
  std::uint64_t next_row_;
};

ColumnStatistics statistics_of_constant(const std::optional<std::string>& value, const RowGroup& group) {
  return {value, value, value ? 0 : group.rows};
}

// Statistics count the deleted rows too, so their nulls tell something only if they are none or all.
ColumnStatistics after_deletions(ColumnStatistics known, std::optional<std::uint64_t> stored_rows,
                                 const RowGroup& group) {
  if (known.nulls != 0U) known.nulls = known.nulls == stored_rows ? group.rows : std::nullopt;
  return known;
}

}  // namespace

Table::Table(Metadata its_metadata, const std::string& path)
    : metadata(std::move(its_metadata)), fields(read_schema(metadata, path)) {
  for (const Field& field : fields) columns.push_back({field.name, field.type});
  for (const std::string& name : metadata.partition_columns) {
    const auto field =
        std::ranges::find(fields, loose_name(name), [](const Field& own) { return loose_name(own.name); });
    if (field == fields.end())
      fail(fmt::format("{}: its partition column {} is not in its schema", printable(path), shown(name)));
    partition_columns.insert(field - fields.begin());
  }
}

class DataFile::Outline final : public TypedFile {
 public:
  explicit Outline(std::shared_ptr<const DataFile> file) : file_(std::move(file)) {
    columns = file_->columns();
    row_groups = {{file_->rows()}};
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t group, std::size_t column) const override {
    const Field& field = file_->table_->fields[column];
    if (file_->table_->partition_columns.contains(column))
      return statistics_of_constant(logged_partition_value(file_->added_, field), row_groups[group]);
    return after_deletions(logged_statistics(file_->added_, field), file_->stored_rows_, row_groups[group]);
  }

  [[nodiscard]] std::unique_ptr<BatchReader> read(std::size_t /*group*/, const std::vector<std::size_t>& /*wanted*/,
                                                  ReadLimits /*limits*/) const override {
    throw std::logic_error("internal error: the outline of a file has no rows");
  }

 private:
  std::shared_ptr<const DataFile> file_;
};

class DataFile::Opened final : public TypedFile {
 public:
  Opened(std::shared_ptr<const DataFile> file, std::unique_ptr<TypedFile> parquet)
      : table_(*file->table_), parquet_(std::move(parquet)), types_(new Types{std::move(file), parquet_->columns}) {
    columns = table_.columns;
    for (std::size_t column = 0; column < parquet_->columns.size(); ++column)
      index_.add(parquet_->columns[column].name, ids_of(column).id);
    if (table_.metadata.mapping == ColumnMapping::kById && !index_.has_ids())
      fail(path() + ": its table finds columns by their field ids, and it has none");
    for (const RowGroup& group : parquet_->row_groups) first_rows_.push_back(first_rows_.back() + *group.rows);
    deleted_ = types_->file->deleted_rows(first_rows_.back());
    row_groups = parquet_->row_groups;
    for (std::size_t group = 0; group < row_groups.size(); ++group)
      *row_groups[group].rows -= count_rows(overlap(deleted_, {first_rows_[group], first_rows_[group + 1]}));
  }

  [[nodiscard]] ColumnStatistics statistics(std::size_t group, std::size_t column) const override {
    const ColumnSource source = source_of(column);
    if (!source.in_file) return statistics_of_constant(source.constant, row_groups[group]);
    ColumnStatistics known = parquet_->statistics(group, *source.in_file);
    Arena arena(allocate_host, kSlackBytes);
    for (std::optional<std::string>* bound : {&known.least, &known.greatest}) {
      if (!*bound) continue;
      const std::string padded = **bound + std::string(kSlackBytes, '\0');
      Cell cell{padded.data(), static_cast<std::uint32_t>((*bound)->size()), 0};
      try {
        source.reshape->apply({&cell, 1}, arena);
        bound->emplace(cell.data, cell.size);
      } catch (const CastError&) {
        bound->reset();
      }
    }
    return after_deletions(std::move(known), parquet_->row_groups[group].rows, row_groups[group]);
  }

  // Pages count the deleted rows too, so they tell nothing of a row group that has any.
  [[nodiscard]] std::vector<PageStatistics> page_statistics(std::size_t group, std::size_t column) const override {
    const ColumnSource source = source_of(column);
    if (!source.in_file || !source.reshape->changes_nothing() ||
        row_groups[group].rows != parquet_->row_groups[group].rows)
      return {};
    return parquet_->page_statistics(group, *source.in_file);
  }

  [[nodiscard]] std::vector<Extent> extents(std::size_t group, std::size_t column) const override {
    const std::optional<std::size_t> own = source_of(column).in_file;
    return own ? parquet_->extents(group, *own) : std::vector<Extent>();
  }

  [[nodiscard]] std::optional<std::uint64_t> bytes_for_any_column(
      std::size_t group, const std::vector<std::size_t>& wanted) const override {
    return parquet_->bytes_for_any_column(group, select(wanted).read);
  }

  [[nodiscard]] std::unique_ptr<BatchReader> read(std::size_t group, const std::vector<std::size_t>& wanted,
                                                  ReadLimits limits) const override {
    const auto selection = std::make_shared<const Selection>(select(wanted));
    // The constant columns take cells too.
    limits.batch_bytes = limits.batch_bytes * (selection->read.size() + 2) / (wanted.size() + 2);
    return std::make_unique<TableBatches>(selection, parquet_->read(group, selection->read, limits), deleted_,
                                          first_rows_[group]);
  }

 private:
  struct Types {
    std::shared_ptr<const DataFile> file;
    std::vector<NamedColumn> stored;
  };

  [[nodiscard]] std::string path() const { return printable(types_->file->added_.path); }

  [[nodiscard]] FieldIds ids_of(std::size_t column) const {
    return table_.metadata.mapping == ColumnMapping::kById ? parquet_->field_ids(column) : FieldIds{};
  }

  [[nodiscard]] ColumnSource source_of(std::size_t column) const {
    const Field& field = table_.fields[column];
    if (table_.partition_columns.contains(column))
      return {.constant = logged_partition_value(types_->file->added_, field)};
    const std::optional<std::size_t> own = index_.find(field);
    if (!own || field.type.kind == ColumnType::Kind::kNull) return {};
    const ColumnType& stored = types_->stored[*own].type;
    ColumnSource source{own, Reshape(stored, ids_of(*own), field)};
    if (source.reshape->is_possible()) return source;
    fail(fmt::format("{}: its column {} is {}, and the table's log says {}", path(), shown(field.name), stored.name(),
                     field.type.name()));
  }

  [[nodiscard]] Selection select(const std::vector<std::size_t>& wanted) const {
    Selection selection{types_};
    std::set<std::size_t> read;
    for (const std::size_t column : wanted) {
      if (const std::optional<std::size_t> own = selection.sources.emplace_back(source_of(column)).in_file)
        read.insert(*own);
    }
    selection.read.assign(read.begin(), read.end());
    return selection;
  }

  const Table& table_;
  std::unique_ptr<TypedFile> parquet_;
  std::shared_ptr<const Types> types_;
  FieldIndex index_;
  std::vector<std::uint64_t> first_rows_{0};  // Of each row group, and of the end. They count the deleted rows.
  RowRanges deleted_;
};

DataFile::DataFile(std::shared_ptr<const Table> table, AddedFile added, FetchVector fetch_vector)
    : table_(std::move(table)),
      added_(std::move(added)),
      fetch_vector_(std::move(fetch_vector)),
      stored_rows_(logged_rows(added_)) {}

std::optional<std::uint64_t> DataFile::rows() const {
  return stored_rows_ >= added_.vector.rows ? std::optional(*stored_rows_ - added_.vector.rows) : std::nullopt;
}

std::unique_ptr<TypedFile> DataFile::outline() const { return std::make_unique<Outline>(shared_from_this()); }

std::unique_ptr<TypedFile> DataFile::open(const InputFile& file) const {
  return std::make_unique<Opened>(
      shared_from_this(),
      arrow_module(file.path, FileFormat::kParquet).open(FileFormat::kParquet, open_file(file), file.path));
}

RowRanges DataFile::deleted_rows(std::uint64_t stored_rows) const {
  if (stored_rows_.value_or(stored_rows) != stored_rows) {
    fail(fmt::format("{}: it has {}, and the table's log says {}", printable(added_.path), counted(stored_rows, "row"),
                     count_text(*stored_rows_)));
  }
  if (added_.vector.storage.empty()) return {};
  std::optional<RowRanges> deleted = decode_deletion_vector(fetch_vector_());
  if (!deleted || count_rows(*deleted) != added_.vector.rows ||
      (!deleted->empty() && deleted->back().end > stored_rows))
    fail(printable(added_.path) + ": its deletion vector is damaged, or is that of another file");
  return std::move(*deleted);
}

}  // namespace saltjoin::delta
