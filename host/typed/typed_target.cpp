#include "typed/typed_target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "row/record.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

constexpr std::uint64_t kBestGroupBytes = 16 << 20;
constexpr std::uint64_t kLeastGroupBytes = 1 << 20;
constexpr std::uint64_t kBytesPerGroupByte = 3;  // Its records, its dictionaries and its encoded pages.

bool is_ascii_text(Cell text) {
  std::uint64_t bits = 0;
  for (std::uint32_t at = 0; at < text.size; at += 8) bits |= load_word(text.data + at, text.size - at);
  return (bits & 0x8080808080808080) == 0;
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
  if (std::ranges::none_of(options_.columns, &RecordColumn::has_open_scale)) return;
  held_ = File::temporary(options_.temp_dir);
  digits_.resize(options_.columns.size());
  for (std::size_t column = 0; 2 * column < options_.digits.size(); ++column) {
    digits_[column].whole = options_.digits[2 * column];
    if (const std::uint32_t scale = options_.digits[2 * column + 1]; scale != 0) digits_[column].scale = scale - 1;
  }
}

// For each column, the most digits before the point; and 0 if it had no value, or else 1 more than its most decimals.
std::vector<std::uint32_t> TypedTarget::digits() const {
  std::vector<std::uint32_t> counts;
  for (const auto& [scale, whole] : digits_) counts.insert(counts.end(), {whole, scale ? *scale + 1 : 0});
  return counts;
}

void TypedTarget::open_writer() {
  WriterOptions options{options_.name, options_.format, options_.compression, {}, {}, group_bytes_, options_.stream};
  for (const RecordColumn& column : options_.columns) options.columns.push_back(column.column);
  options.write = [this](std::string_view bytes) {
    file_bytes_ += bytes.size();
    file_.append(bytes);
  };
  writer_ = arrow_module(options_.name, options_.format).writer(std::move(options));
}

void TypedTarget::append(std::string_view records) {
  if (held_ != nullptr) return hold_back(records);
  if (gathered_.size() + records.size() > group_bytes_) start_encoding();
  gathered_.reserve(std::max(group_bytes_, records.size()) + kSlackBytes);
  gathered_ += records;
}

void TypedTarget::hold_back(std::string_view records) {
  held_->append(records);
  held_sizes_.push_back(records.size());
  for (const char* at = records.data(); at != records.data() + records.size();) {
    for (std::size_t column = 0; column < digits_.size(); ++column) {
      const Cell cell = read_cell(at);
      if (!options_.columns[column].has_open_scale || is_null(cell)) continue;
      const Decimal value = absolute(read_decimal(cell));
      Digits& digits = digits_[column];
      digits.scale = std::max(digits.scale.value_or(0), value.scale);
      while (digits.whole + value.scale < kMostPrintedDigits &&
             static_cast<Uint128>(value.units) >= power_of_ten(digits.whole + value.scale)) {
        ++digits.whole;
      }
    }
  }
}

// A column gets the most decimals of any value, unless that leaves too few digits for the largest.
void TypedTarget::settle_scales() {
  for (std::size_t number = 0; number < digits_.size(); ++number) {
    const auto [most, whole] = digits_[number];
    if (!most) continue;
    NamedColumn& column = options_.columns[number].column;
    column.type.scale = static_cast<std::int32_t>(std::min(*most, kMostPrintedDigits - whole));
    if (*most + whole <= kMostPrintedDigits) continue;
    warnings_.add(fmt::format("{}: {} is rounded, half to even, to {}, because a decimal has at most {} digits",
                              printable(options_.name), shown(column.name), column.type.name(), kMostPrintedDigits));
  }
}

void TypedTarget::start_encoding() {
  if (gathered_.empty()) return;
  std::string records = std::exchange(gathered_, {});
  if (encoding_.size() == most_encoding_) write_next();
  encoding_.push_back(std::async(std::launch::async, [this, records = std::move(records)]() mutable {
    records.append(kSlackBytes, '\0');
    std::unique_ptr<RowGroupEncoder> group =
        row_group_of(std::string_view(records).substr(0, records.size() - kSlackBytes));
    records.clear();
    return Encoded{std::move(group), std::move(records)};
  }));
}

void TypedTarget::write_next() {
  std::future<Encoded> next = std::move(encoding_.front());
  encoding_.pop_front();
  Encoded encoded = next.get();
  gathered_ = std::move(encoded.buffer);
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
  std::unique_ptr<RowGroupEncoder> group = writer_->new_row_group();
  std::vector<Cell> cells(most_rows * width);
  Arena arena(allocate_host, kLeastGroupBytes);
  for (const char *at = records.data(), *end = at + records.size(); at != end;) {
    Rows rows;
    for (; rows.count < most_rows && at != end; ++rows.count) {
      for (std::size_t column = 0; column < width; ++column) cells[column * most_rows + rows.count] = read_cell(at);
    }
    const Arena::Scope scope(arena);
    for (std::size_t column = 0; column < width; ++column) {
      const std::span own(&cells[column * most_rows], rows.count);
      if (!options_.columns[column].is_stored) to_stored(options_.columns[column], own, arena);
      rows.columns.push_back(own.data());
    }
    group->add(rows);
  }
  return group;
}

void TypedTarget::to_stored(const RecordColumn& written, std::span<Cell> cells, Arena& arena) const {
  const auto& [name, type] = written.column;
  for (const Cell cell : type.is_text() ? cells : std::span<Cell>()) {
    if (is_ascii_text(cell) || is_utf8(text_of(cell))) continue;
    fail(fmt::format("{}: {} in the column {} is not UTF-8, as a text there must be; give its input's --encoding",
                     printable(options_.name), shown(text_of(cell)), shown(name)));
  }
  try {
    values_to_stored(type, cells, arena);
  } catch (const Misfit& misfit) {
    fail(fmt::format("{}: {} in the column {} {}", printable(options_.name),
                     shown(text_form(cells[misfit.row], value_type(type))), shown(name), misfit.cause));
  }
}

void TypedTarget::finish() {
  if (const std::shared_ptr<File> held = std::move(held_)) {
    settle_scales();
    open_writer();
    std::string records;
    for (std::uint64_t offset = 0; const std::size_t size : held_sizes_) {
      records.resize(size);
      held->read_at(std::exchange(offset, offset + size), records);
      append(records);
    }
  }
  start_encoding();
  while (!encoding_.empty()) write_next();
  writer_->end_file();
}

}  // namespace saltjoin
