#include "typed/typed_target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host_rules/unicode.hpp"
#include "job/message.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

constexpr std::uint64_t kBestGroupBytes = 16 << 20;
constexpr std::uint64_t kLeastGroupBytes = 1 << 20;
constexpr std::uint64_t kBytesPerGroupByte = 3;  // Its records, its dictionaries and its encoded pages.
constexpr std::size_t kCountsPerColumn = 4;      // In digits().

bool has_guessed_texts(const ColumnType& type) {
  return (type.is_text() && type.is_guess) || std::ranges::any_of(type.children, has_guessed_texts);
}

}  // namespace

TypedTarget::TypedTarget(Options options, Target& file, Warnings& warnings)
    : options_(std::move(options)),
      file_(file),
      warnings_(warnings),
      group_bytes_(std::clamp(options_.memory_bytes / kBytesPerGroupByte / (std::min(options_.threads, 4U) + 1),
                              kLeastGroupBytes, kBestGroupBytes)),
      most_encoding_(std::clamp<std::uint64_t>(options_.memory_bytes / kBytesPerGroupByte / group_bytes_, 2,
                                               options_.threads + 1) -
                     1) {
  if (options_.part_bytes != 0) group_bytes_ = std::min(group_bytes_, options_.part_bytes);
  if (options_.stream != nullptr) group_bytes_ = kLeastGroupBytes;  // Its reader is waiting.
  open_writer();  // Even if a scale is open, this refuses at once what the format cannot hold.
  bool is_open = false;
  for (const RecordColumn& record : options_.columns) {
    const bool has_open_unit =
        !traits_of(options_.format).holds_wide_timestamps && has_wide_timestamps(record.column.type);
    wide_types_.push_back(has_open_unit ? std::optional(record.column.type) : std::nullopt);
    is_open |= has_open_unit || record.has_open_scale;
  }
  if (!is_open) return;
  held_ = File::temporary(options_.temp_dir);
  digits_.resize(options_.columns.size());
  for (std::size_t column = 0; kCountsPerColumn * column < options_.digits.size(); ++column) {
    const std::uint32_t* const counts = &options_.digits[kCountsPerColumn * column];
    digits_[column] = {counts[1] != 0 ? std::optional(counts[1] - 1) : std::nullopt, counts[0], {counts[2], counts[3]}};
  }
}

// For each column: the most digits before the point; 0 if it had no value, or else 1 more than its most decimals; and
// the needs of its timestamps.
std::vector<std::uint32_t> TypedTarget::digits() const {
  std::vector<std::uint32_t> counts;
  for (const auto& [scale, whole, timestamps] : digits_)
    counts.insert(counts.end(), {whole, scale ? *scale + 1 : 0, timestamps.decimals, timestamps.spared_decimals});
  return counts;
}

void TypedTarget::open_writer() {
  WriterOptions options{.name = options_.name,
                        .format = options_.format,
                        .compression = options_.compression,
                        .memory_bytes = options_.memory_bytes / (most_encoding_ + 1),
                        .part_bytes = options_.part_bytes,
                        .temp_dir = options_.temp_dir,
                        .stream = options_.stream};
  for (const RecordColumn& column : options_.columns) options.columns.push_back(column.column);
  types_.clear();
  for (const NamedColumn& column : options.columns) types_.push_back(column.type);
  options.write = [this](std::string_view bytes) {
    file_bytes_ += bytes.size();
    file_.append(bytes);
  };
  writer_ = arrow_module(options_.name, options_.format).writer(std::move(options));
}

bool TypedTarget::switch_to_flat_rows() {
  const auto is_inferred = [](const RecordColumn& column) { return column.inferred.has_value(); };
  gets_flat_rows_ = writer_->takes_flat_rows() && held_ == nullptr && options_.positions == 0 &&
                    std::ranges::none_of(options_.columns, is_inferred);
  return gets_flat_rows_;
}

bool TypedTarget::comes_as_stored(std::size_t column) const {
  const RecordColumn& record = options_.columns[column];
  return record.is_stored && !record.inferred && !wide_types_[column] && !has_guessed_texts(record.column.type);
}

// Small blocks are gathered, since each batch has a price for the reader.
std::string_view TypedTarget::encode(std::string_view records, std::string& /*buffer*/) const {
  if (!is_stream() || !gets_flat_rows_) return records;
  std::unique_ptr<RowGroupEncoder> group = records.size() < kLeastGroupBytes / 8 ? nullptr : row_group_of(records);
  const std::lock_guard lock(ready_mutex_);
  ready_[records.data()] = std::move(group);
  return records;
}

void TypedTarget::append_ready(std::unique_ptr<RowGroupEncoder> group) {
  start_encoding(std::launch::deferred);
  while (!encoding_.empty()) write_next();
  writer_->append(*group);
}

void TypedTarget::append(std::string_view records) {
  if (held_ != nullptr) return hold_back(records);
  std::unique_lock lock(ready_mutex_);
  const auto ready = ready_.extract(records.data());
  lock.unlock();
  if (!ready.empty() && ready.mapped() != nullptr) return append_ready(std::move(ready.mapped()));
  if (gathered_.size() + records.size() > group_bytes_) start_encoding(std::launch::async);
  gathered_.reserve(std::max(group_bytes_, records.size()) + kSlackBytes);
  gathered_ += records;
}

void TypedTarget::hold_back(std::string_view records) {
  held_->append(records);
  held_sizes_.push_back(records.size());
  note_digits(records);
}

void TypedTarget::note_digits(std::string_view records) {
  for (const char* at = records.data(); at != records.data() + records.size();) {
    for (std::size_t column = 0; column < digits_.size(); ++column) {
      const Cell cell = read_cell(at);
      Digits& digits = digits_[column];
      if (wide_types_[column]) {
        for_each_stored_leaf(*wide_types_[column], cell, [&](const ColumnType& type, Cell leaf) {
          if (!type.is_wide_timestamp()) return;
          digits.timestamps.see(options_.columns[column].is_stored ? stored_integer(type, leaf)
                                                                   : read_decimal(leaf).units);
        });
      }
      if (!options_.columns[column].has_open_scale || is_null(cell)) continue;
      const Decimal value = absolute(as_written(read_decimal(cell)));
      digits.scale = std::max(digits.scale.value_or(0), value.scale);
      while (digits.whole + value.scale < kMostPrintedDigits &&
             static_cast<Uint128>(value.units) >= power_of_ten(digits.whole + value.scale)) {
        ++digits.whole;
      }
    }
    for (std::uint32_t position = 0; position < options_.positions; ++position) read_cell(at);
  }
}

// A column gets the most decimals of any value, unless that leaves too few digits for the largest.
void TypedTarget::settle_scale(NamedColumn& column, const Digits& digits) {
  if (!digits.scale) return;
  column.type.scale = static_cast<std::int32_t>(std::min(*digits.scale, kMostPrintedDigits - digits.whole));
  if (*digits.scale + digits.whole <= kMostPrintedDigits) return;
  warnings_.add(fmt::format("{}: {} is rounded, half to even, to {}, because a decimal has at most {} digits",
                            printable(options_.name), shown(column.name), column.type.name(), kMostPrintedDigits));
}

void TypedTarget::settle_units(NamedColumn& column, TimestampNeeds needs) const {
  if (traits_of(options_.format).holds_wide_timestamps) return;
  std::optional<ColumnType> settled = with_settled_units(column.type, needs);
  if (!settled) {
    fail(fmt::format(
        "{}: no unit of {} holds both the fractions and the years of the timestamps in {}; ORC and text(x) do",
        printable(options_.name), format_name(options_.format), shown(column.name)));
  }
  column.type = std::move(*settled);
}

// A job may write thousands of small files, and starts no thread for one that has a single row group.
void TypedTarget::start_encoding(std::launch launch) {
  if (gathered_.empty()) return;
  std::string records = std::exchange(gathered_, {});
  if (encoding_.size() == most_encoding_) write_next();
  const bool only_surveys = survey_.has_value();
  encoding_.push_back(std::async(launch, [this, only_surveys, records = std::move(records)]() mutable {
    const std::size_t size = records.size();
    records.append(kSlackBytes, '\0');
    std::unique_ptr<RowGroupEncoder> group = only_surveys ? nullptr : row_group_of({records.data(), size});
    return Encoded{std::move(group), std::move(records)};
  }));
}

void TypedTarget::survey(std::string_view records) {
  if (!survey_) survey_.emplace(options_.columns, options_.positions, options_.locate);
  survey_->see(records);
  if (!options_.surveys_all) survey_->report();
}

void TypedTarget::write_next() {
  std::future<Encoded> next = std::move(encoding_.front());
  encoding_.pop_front();
  Encoded encoded = next.get();
  if (survey_ || encoded.group == nullptr)
    return survey({encoded.records.data(), encoded.records.size() - kSlackBytes});
  gathered_ = std::move(encoded.records);
  gathered_.clear();
  if (options_.part_bytes != 0 && file_bytes_ >= options_.part_bytes) {
    writer_->end_file();
    file_.close();
    file_bytes_ = 0;
  }
  writer_->append(*encoded.group);
}

// The records are turned into columns a slice at a time, which stays in the cache.
std::unique_ptr<RowGroupEncoder> TypedTarget::row_group_of(std::string_view records) const {
  constexpr std::size_t kSliceCells = 12 << 10;
  const std::size_t width = options_.columns.size();
  const std::size_t most_rows = std::max<std::size_t>(kSliceCells / width, 64);
  if (gets_flat_rows_) return writer_->flat_row_group(read_flat({&records, 1}, width));
  std::unique_ptr<RowGroupEncoder> group = writer_->takes_flat_rows() ? nullptr : writer_->new_row_group();
  FlatBuffer flat(group == nullptr ? records.size() : 0);
  std::vector<Cell> cells(most_rows * width);
  Arena arena(allocate_host, kLeastGroupBytes);
  for (const char *at = records.data(), *end = at + records.size(); at != end;) {
    Batch rows;
    for (; rows.count < most_rows && at != end; ++rows.count) {
      for (std::size_t column = 0; column < width; ++column) cells[column * most_rows + rows.count] = read_cell(at);
      for (std::uint32_t position = 0; position < options_.positions; ++position) read_cell(at);
    }
    const Arena::Scope scope(arena);
    for (std::size_t column = 0; column < width; ++column) {
      const std::span own(&cells[column * most_rows], rows.count);
      if (!to_stored(column, own, arena)) return nullptr;
      rows.columns.push_back(own.data());
    }
    group != nullptr ? group->add(rows) : flat.add(rows, types_);
  }
  if (group == nullptr) return writer_->flat_row_group(flat.columns(width));
  group->finish();
  return group;
}

void TypedTarget::check_text(const std::string& column, const ColumnType& type, Cell text) const {
  if (is_ascii(text) || is_utf8(text_of(text))) return;
  fail(fmt::format("{}: {} in the column {} is not UTF-8, as a text there must be; {}", printable(options_.name),
                   shown(text_of(text)), shown(column),
                   type.is_guess ? "--types x:binary keeps its bytes" : "give its input's --encoding"));
}

bool TypedTarget::to_stored(std::size_t column, std::span<Cell> cells, Arena& arena) const {
  const RecordColumn& record = options_.columns[column];
  if (record.inferred) return store_inferred(*record.inferred, cells, arena);
  const std::string& name = record.column.name;
  const ColumnType& type = record.column.type;
  try {
    if (!record.is_stored) values_to_stored(type, cells, arena);
  } catch (const CastError& error) {
    fail(fmt::format("{}: {} in the column {} {}", printable(options_.name),
                     shown(text_form(cells[error.row], value_type(type))), shown(name), error.cause));
  }
  if (has_guessed_texts(type) || ((type.is_text() || type.is_nested()) && !record.is_stored)) {
    for (const Cell cell : cells) {
      for_each_stored_leaf(type, cell, [&](const ColumnType& own, Cell leaf) {
        if (own.is_text()) check_text(name, own, leaf);
      });
    }
  }
  if (record.is_stored && wide_types_[column]) widen_stored(*wide_types_[column], type, cells, arena);
  return true;
}

void TypedTarget::finish() {
  if (const std::shared_ptr<File> held = std::move(held_)) {
    for (std::size_t column = 0; column < digits_.size(); ++column) {
      settle_scale(options_.columns[column].column, digits_[column]);
      settle_units(options_.columns[column].column, digits_[column].timestamps);
    }
    open_writer();
    std::string records;
    for (std::uint64_t offset = 0; const std::size_t size : held_sizes_) {
      records.resize(size);
      held->read_at(std::exchange(offset, offset + size), records);
      append(records);
    }
  }
  start_encoding(encoding_.empty() ? std::launch::deferred : std::launch::async);
  while (!encoding_.empty()) write_next();
  if (survey_) survey_->report();
  writer_->end_file();
}

}  // namespace saltjoin
