#include "exec/typed/part_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "job/message.hpp"
#include "typed/group_reader.hpp"
#include "typed/logged_file.hpp"
#include "typed/stored.hpp"
#include "typed/stored_views.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kSmallArenaBytes = 4 << 10;

void convert_on_host(std::span<Cell> cells, const Conversion& how, Arena& arena) {
  TextPool pool(arena);
  for (Cell& cell : cells) {
    char* buffer = pool.take(conversion_bytes(cell, how));
    Precision precision{};
    cell = convert(cell, how, buffer, precision);
    pool.keep_until(buffer);
  }
}

// Tells in each batch which of its rows lie in pages that are ruled out.
class PrunedReader final : public BatchReader {
 public:
  explicit PrunedReader(RowRanges its_ruled_out) : ruled_out(std::move(its_ruled_out)) {}

  std::unique_ptr<TypedBatch> next() override {
    std::unique_ptr<TypedBatch> batch = reader->next();
    if (batch == nullptr) return nullptr;
    const std::uint64_t first = std::exchange(next_row_, next_row_ + batch->rows);
    batch->ruled_out = overlap(ruled_out, {first, next_row_});
    for (RowRange& range : batch->ruled_out) range = {range.begin - first, range.end - first};
    return batch;
  }

  RowRanges ruled_out;
  std::unique_ptr<BatchReader> reader;

 private:
  std::uint64_t next_row_ = 0;
};

}  // namespace

PartReader::PartReader(const TypedInput& input, std::size_t part, const ScanNode& scan)
    : input_(input), part_(part), scan_(scan) {}

bool PartReader::is_ruled_out_unopened(const TypedInput& input, std::size_t part, const ScanNode& scan) {
  if (scan.filters.empty()) return false;
  PartReader reader(input, part, scan);
  if (const std::shared_ptr<const LoggedFile>& logged = input.parts()[part].file.logged) {
    reader.file_ = logged->outline();
    reader.in_file_ = input.columns_in(*reader.file_);
  }
  return reader.is_ruled_out(0);
}

PartReader::PartReader(const TypedInput& input, std::size_t part, const ScanNode& scan,
                       const std::vector<FieldRequest>& columns, std::span<const KeyFilter> key_filters)
    : input_(input), part_(part), scan_(scan), columns_(columns), key_filters_(key_filters) {
  if (is_ruled_out_unopened(input, part, scan) || (!key_filters.empty() && is_ruled_out(0))) return;
  file_ = input.open(part);
  in_file_ = input.columns_in(*file_);
  for (const FieldRequest& request : columns) {
    if (request.is_position()) continue;
    const std::uint32_t column = request.first;
    if (type_of(column).kind == ColumnType::Kind::kUnreadable) fail(type_of(column).refusal);
    if (in_file_[column]) read_.push_back(*in_file_[column]);
  }
  std::ranges::sort(read_);
  read_.erase(std::unique(read_.begin(), read_.end()), read_.end());
}

std::unique_ptr<BatchReader> PartReader::read(std::size_t group, ReadLimits limits, const std::string& temp_dir) const {
  if (file_ == nullptr || file_->row_groups[group].rows == 0U || is_ruled_out(group)) return nullptr;
  if (input_.stream() != nullptr) return file_->read(group, read_, limits);  // It cannot always be read again.
  auto pruned = std::make_unique<PrunedReader>(ruled_out_pages(group));
  if (pruned->ruled_out.empty()) return read_row_group(*file_, group, read_, limits, temp_dir);
  limits.unwanted = &pruned->ruled_out;
  pruned->reader = read_row_group(*file_, group, read_, limits, temp_dir);
  return pruned;
}

bool PartReader::is_ruled_out(std::size_t group) const {
  return is_ruled_out([&](const FieldRequest& request) { return range_of(group, request); });
}

bool PartReader::is_ruled_out(const RangeOf& range_of) const {
  const auto lacks_keys = [&](const KeyFilter& filter) {
    const FieldRequest& request = scan_.fields.at(filter.column);
    return value_type(type_of(request.first)) == filter.keys->type() && filter.keys->rules_out(range_of(request));
  };
  return std::ranges::any_of(key_filters_, lacks_keys) ||
         rules_out(
             scan_.filters, [&](ColumnId column) { return range_of(scan_.fields.at(column)); },
             scan_.normalization.point);
}

// The pages of different columns end at different rows, so each stretch between two ends is judged by itself. In most
// files the pages of a row group are all alike, and the search is then made only now and then.
RowRanges PartReader::ruled_out_pages(std::size_t group) const {
  constexpr std::uint32_t kFirstSearches = 4;
  constexpr std::uint32_t kGroupsPerLaterSearch = 16;
  if (scan_.filters.empty() && key_filters_.empty()) return {};
  if (const std::uint32_t vain = vain_searches_++; vain >= kFirstSearches && vain % kGroupsPerLaterSearch != 0)
    return {};
  std::map<std::uint32_t, std::vector<PageStatistics>> pages;  // Of the columns that were asked about.
  RowRanges ruled_out;
  const std::uint64_t rows = file_->row_groups[group].rows.value_or(0);
  for (RowRange stretch{0, rows}; stretch.begin != rows; stretch = {stretch.end, rows}) {
    const bool is_out = is_ruled_out([&](const FieldRequest& request) {
      const std::uint32_t column = request.first;
      if (request.is_position() || !in_file_[column]) return range_of(group, request);
      if (!pages.contains(column)) pages[column] = file_->page_statistics(group, *in_file_[column]);
      const auto page = std::ranges::upper_bound(pages[column], stretch.begin, {},
                                                 [](const PageStatistics& own) { return own.rows.end; });
      if (page == pages[column].end()) return range_of(group, request);
      stretch.end = std::min(stretch.end, page->rows.end);
      return range_of(page->known, page->rows.end - page->rows.begin, column);
    });
    if (!is_out) continue;
    if (ruled_out.empty() || ruled_out.back().end != stretch.begin) ruled_out.push_back(stretch);
    ruled_out.back().end = stretch.end;
    vain_searches_ = 0;
  }
  return ruled_out;
}

const ColumnType& PartReader::type_of(std::uint32_t column) const {
  const auto retyped = scan_.retyped.find(column);
  return retyped != scan_.retyped.end() ? retyped->second : input_.schema().types[column];
}

// A null word from a folder's name is carried as it is, unless the output marks its nulls.
std::optional<std::string> PartReader::constant_for(const FieldRequest& request) const {
  const std::optional<std::string> value = input_.constant_in(part_, request.first);
  const bool is_carried = request.form == Form::kText && !request.format.marks_nulls();
  return value && !is_carried && is_null_word(cell_of(*value), request.null_words) ? std::nullopt : value;
}

ValueRange PartReader::range_of(std::size_t group, const FieldRequest& request) const {
  if (request.is_position()) return {};
  const std::uint32_t column = request.first;
  if (file_ == nullptr && type_of(column).kind != ColumnType::Kind::kUntyped) return {};
  if (file_ == nullptr || !in_file_[column])
    return as_values(ValueRange::exactly(constant_for(request)), column, false);
  return range_of(file_->statistics(group, *in_file_[column]), file_->row_groups[group].rows, column);
}

ValueRange PartReader::range_of(ColumnStatistics known, std::optional<std::uint64_t> rows, std::uint32_t column) const {
  const bool has_values = !known.nulls || known.nulls != rows;
  return as_values({std::move(known.least), std::move(known.greatest), known.nulls != 0U, has_values}, column, true);
}

ValueRange PartReader::as_values(ValueRange stored, std::uint32_t column, bool is_from_file) const {
  ValueRange range{.has_nulls = stored.has_nulls, .has_values = stored.has_values};
  Arena arena(allocate_host, kSmallArenaBytes);
  std::array bounds{cell_in(arena, stored.least), cell_in(arena, stored.greatest)};
  if (is_null(bounds[0]) || is_null(bounds[1])) return range;
  try {
    if (is_from_file) widen(column, bounds, arena);
    stored_to_values(type_of(column), bounds, arena);
    range.least = text_of(bounds[0]);
    range.greatest = text_of(bounds[1]);
  } catch (const CastError&) {
    // Reading the rows will say which one it is.
  }
  return range;
}

void PartReader::widen(std::uint32_t column, std::span<Cell> cells, Arena& arena) const {
  widen_stored(file_->columns[*in_file_[column]].type, input_.schema().types[column], cells, arena);
}

// Most values have only one form, and are their own keys.
Form PartReader::form_of(const FieldRequest& request) const {
  const ColumnType& type = type_of(request.first);
  const bool has_several_forms = type.is_text() ? scan_.normalization.any()
                                                : type.kind == ColumnType::Kind::kFloat ||
                                                      (type.kind == ColumnType::Kind::kDecimal && type.scale > 0);
  return request.form == Form::kKey && !has_several_forms ? Form::kValue : request.form;
}

void PartReader::project(const FieldRequest& request, std::span<Cell> cells, Arena& arena) const {
  if (request.form == Form::kStored) return;
  const ColumnType& type = type_of(request.first);
  if (request.form == Form::kText) {
    stored_to_texts(type, cells, scan_.normalization.point, arena);
    return convert_on_host(cells, {.kind = Conversion::Kind::kOutputText, .format = request.format}, arena);
  }
  stored_to_values(type, cells, arena);
  if (form_of(request) != Form::kKey) return;
  convert_on_host(
      cells, {.kind = Conversion::Kind::kKey, .type = value_type(type), .normalization = scan_.normalization}, arena);
}

std::size_t PartReader::slot_of(const FieldRequest& request) const {
  return std::ranges::lower_bound(read_, *in_file_[request.first]) - read_.begin();
}

bool PartReader::is_constant(std::size_t column) const {
  return !columns_[column].is_position() && !in_file_[columns_[column].first];
}

Column PartReader::constant_column(std::size_t column, Lane& lane, std::uint32_t rows) const {
  Arena arena(allocate_host, kSmallArenaBytes);
  Cell cell = cell_in(arena, constant_for(columns_[column]));
  project(columns_[column], {&cell, 1}, arena);
  return lane.repeat(cell, rows);
}

bool PartReader::can_refuse(std::size_t column) const {
  const FieldRequest& request = columns_[column];
  if (request.is_position() || is_constant(column)) return false;
  const ColumnType& type = type_of(request.first);
  if (file_->columns[*in_file_[request.first]].type != input_.schema().types[request.first]) return true;
  if (request.form == Form::kStored) return false;
  switch (type.kind) {
    case ColumnType::Kind::kDecimal: return request.form != Form::kText && !can_be_viewed(type);
    case ColumnType::Kind::kDate: return type.bits != 32;
    case ColumnType::Kind::kDayPeriod:
    case ColumnType::Kind::kTime: return true;
    default: return type.is_nested();
  }
}

std::optional<ColumnView> PartReader::view_as_stored(const FieldRequest& request, const TypedBatch& batch,
                                                     RowList listed, Arena& arena) const {
  const ColumnType& type = type_of(request.first);
  const bool is_text = type.kind == ColumnType::Kind::kText;
  const Form form = form_of(request);
  if (!is_text && ((form != Form::kValue && form != Form::kStored) || !is_viewed_as_stored(type))) return std::nullopt;
  if (file_->columns[*in_file_[request.first]].type != type) return std::nullopt;
  const std::optional<FixedValues> stored = batch.fixed_values(slot_of(request), listed, arena);
  if (!stored || stored->entries.has_value() != is_text) return std::nullopt;
  const auto count = static_cast<std::uint32_t>(listed.empty() ? batch.rows : listed.size());
  if (!is_text) return (form == Form::kValue ? view_of_values : view_of_stored)(type, *stored, count, arena);
  const std::optional<ColumnView> codes = view_of_codes(batch, slot_of(request), *stored, count, arena);
  if (codes) project(request, {const_cast<Cell*>(codes->cells), codes->entries}, arena);
  return codes;
}

ColumnView PartReader::view_through_cells(const FieldRequest& request, const TypedBatch& batch, RowList listed,
                                          Arena& arena) const {
  const auto count = static_cast<std::uint32_t>(listed.empty() ? batch.rows : listed.size());
  const std::span cells(arena.take<Cell>(count), count);
  if (listed.empty()) {
    batch.make_cells(slot_of(request), 0, cells, arena);
  } else {
    batch.make_listed_cells(slot_of(request), listed, cells.data(), arena);
  }
  widen(request.first, cells, arena);
  const ColumnType& type = type_of(request.first);
  if (form_of(request) == Form::kValue && can_be_viewed(type)) {
    if (const auto view = view_of_values(type, fixed_values_of(type, cells, arena), count, arena)) return *view;
  }
  project(request, cells, arena);
  return view_of_cells(cells.data());
}

ColumnView PartReader::view_of(std::size_t column, const TypedBatch& batch, RowList listed, Arena& arena) const {
  const FieldRequest& request = columns_[column];
  try {
    const std::optional<ColumnView> view = view_as_stored(request, batch, listed, arena);
    return view ? *view : view_through_cells(request, batch, listed, arena);
  } catch (CastError& error) {
    if (!listed.empty()) error.row = listed[error.row];
    error.cause = fmt::format("the value of {} {}", shown(input_.schema().names[request.first]), error.cause);
    throw;
  }
}

}  // namespace saltjoin
