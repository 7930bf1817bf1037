// Cells to pages of records, and back.
#include "cpu/cells.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

struct Cursor {
  char* page;
  char* next_start;
  char* next_record;
  char* end;
};

// Notes each row's size, and its share of its partition. Gives the number of rows that fit, which is at least one.
template <typename PartOf>
std::uint32_t measure_records(std::span<const Column> columns, std::span<std::uint32_t> sizes, std::size_t most_bytes,
                              PartOf part_of) {
  std::uint32_t count = 0;
  for (std::uint64_t total = 0; count < sizes.size(); ++count) {
    std::uint64_t size = kRecordStartBytes;
    for (const Column column : columns) size += packed_size(column[count]);
    total += size;
    if (total > most_bytes && count != 0) break;
    check_record_size(size);
    sizes[count] = static_cast<std::uint32_t>(size);
    Packed::Part& part = part_of(count);
    part.end += static_cast<std::uint32_t>(size);
    ++part.rows;
  }
  return count;
}

[[gnu::always_inline]] inline void add_record(std::span<const Column> columns, std::uint32_t row, std::uint32_t size,
                                              Cursor& cursor) {
  char* to = cursor.next_record;
  const bool has_slack = to + size + kShortCopyBytes <= cursor.end;
  cursor.next_record += size - kRecordStartBytes;
  store_unaligned(std::exchange(cursor.next_start, cursor.next_start + kRecordStartBytes),
                  static_cast<std::uint32_t>(to - cursor.page));
  for (const Column column : columns) {
    const Cell cell = column[row];
    to = write_cell_head(to, cell);
    to = has_slack ? copy_over(to, cell) : copy_cell(to, cell);
  }
}

}  // namespace

// Without routes, the one partition's counts and cursor are copies, which stay in registers.
[[gnu::flatten]] Packed pack(Arena& arena, const Batch& rows, const std::uint32_t* routes, std::uint32_t partitions,
                             std::size_t most_bytes) {
  const std::span columns(rows.columns);
  Packed packed{.parts = std::vector<Packed::Part>(partitions)};
  const std::span sizes(arena.take<std::uint32_t>(rows.count), rows.count);
  std::uint32_t count = 0;
  if (routes == nullptr) {
    Packed::Part part{};
    count = measure_records(
        columns, sizes, most_bytes, [&](std::uint32_t /*row*/) -> auto& { return part; });
    packed.parts[0] = part;
  } else {
    count = measure_records(
        columns, sizes, most_bytes, [&](std::uint32_t row) -> auto& { return packed.parts[routes[row]]; });
  }

  std::uint32_t total = 0;
  for (Packed::Part& part : packed.parts) part.end = total += static_cast<std::uint32_t>(padded_page_size(part.end));
  char* bytes = arena.take_bytes(total);
  auto* cursors = arena.take<Cursor>(partitions);
  for (std::uint32_t partition = 0; partition < partitions; ++partition) {
    const Packed::Part part = packed.parts[partition];
    char* page = partition == 0 ? bytes : cursors[partition - 1].end;
    cursors[partition] = {page, page, page + std::size_t{kRecordStartBytes} * part.rows, bytes + part.end};
  }

  if (routes == nullptr) {
    Cursor cursor = cursors[0];
    for (std::uint32_t row = 0; row < count; ++row) add_record(columns, row, sizes[row], cursor);
  } else {
    for (std::uint32_t row = 0; row < count; ++row) {
      Cursor& cursor = cursors[routes[row]];
      // Records go to more partitions than the hardware prefetcher can follow, so this prefetches by hand.
      prefetch(cursor.next_record + sizes[row] + 128);
      prefetch(cursor.next_start + 64);
      add_record(columns, row, sizes[row], cursor);
    }
  }
  packed.bytes = {bytes, total, MemorySpace::kHost};
  packed.rows = count;
  return packed;
}

Batch load(Arena& arena, std::span<const RowPage> pages, std::uint32_t width) {
  std::uint32_t count = 0;
  for (const RowPage& page : pages) count += page.rows;
  std::vector<Cell*> columns(width);
  for (Cell*& column : columns) column = arena.take<Cell>(count);
  std::uint32_t out = 0;
  for (const RowPage page : pages) {
    for (std::uint32_t row = 0; row < page.rows; ++row, ++out) {
      const char* record = record_of(page.bytes.data, row);
      for (Cell* column : columns) column[out] = read_cell(record);
    }
  }
  return {count, {columns.begin(), columns.end()}};
}

}  // namespace saltjoin::cpu
