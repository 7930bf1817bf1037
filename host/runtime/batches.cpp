#include "runtime/batches.hpp"

#include <algorithm>

#include "engine/breach.hpp"
#include "row/record.hpp"

namespace saltjoin {

void expand_selection(const Budget& budget, Task& task, const Batch& rows, const Selection& selection,
                      std::span<const std::uint32_t> index_cells, const Consumer& consumer) {
  const bool keeps_each_once = selection.count != 0 && selection.starts == nullptr && selection.kept_rows == nullptr;
  if (keeps_each_once && index_cells.empty()) return consumer(task, rows);
  // Equal slices, so that a batch a little over the limit does not leave a tiny one.
  const RowCount slices = selection.count / budget.slice_rows(rows.width() + index_cells.size()) + 1;
  const RowCount slice_rows = (selection.count + slices - 1) / slices;
  for (RowCount first = 0; first < selection.count; first += slice_rows) {
    task.check();
    const Arena::Scope scope(task.lane().arena());
    const auto count = static_cast<std::uint32_t>(std::min(slice_rows, selection.count - first));
    consumer(task, task.lane().expand(rows, selection, first, count, index_cells));
  }
}

void keep_rows(const Budget& budget, Task& task, const Batch& rows, const Matches& matches, Emit emit,
               const Consumer& consumer) {
  const Arena::Scope scope(task.lane().arena());
  expand_selection(budget, task, rows, task.lane().select(matches, emit), {}, consumer);
}

void pack_rows(const Budget& budget, Lane& lane, const Batch& rows, const std::uint32_t* routes,
               std::uint32_t partitions, const std::function<void(const Packed&)>& take) {
  for (std::uint32_t first = 0; first < rows.count;) {
    const Arena::Scope scope(lane.arena());
    const Packed packed = lane.pack(rows.slice(first, rows.count), routes == nullptr ? nullptr : routes + first,
                                    partitions, budget.page_bytes);
    take(packed);
    first += packed.rows;
  }
}

const char* bytes_on_host(Worker& worker, Bytes bytes) {
  if (bytes.space != MemorySpace::kDevice) return bytes.data;
  worker.lane().copy(bytes, worker.scratch.reserve(bytes.size), MemorySpace::kPinned);
  return worker.scratch.data();
}

const char* pages_on_host(Worker& worker, const Packed& packed, std::uint32_t width) {
  const char* const pages = bytes_on_host(worker, packed.bytes);
  if (packed.bytes.space != MemorySpace::kDevice) return pages;
  for (std::uint32_t partition = 0; partition < packed.parts.size(); ++partition) {
    const RowPage page = packed.page(partition);
    check_page({pages + (page.bytes.data - packed.bytes.data), page.bytes.size}, page.rows, width);
  }
  return pages;
}

void for_each_page_on_host(const Budget& budget, Worker& worker, const Batch& rows, const TakePage& take) {
  for (std::uint32_t first = 0; first < rows.count;) {
    const Arena::Scope scope(worker.lane().arena());
    const Packed packed = worker.lane().pack_for_host(rows.slice(first, rows.count), budget.page_bytes);
    first += packed.rows;
    take(pages_on_host(worker, packed, rows.width()), packed.rows);
  }
}

void for_each_on_host(const Budget& budget, Worker& worker, const Batch& rows,
                      const std::function<void(const HostRow&)>& take) {
  std::vector<Cell> cells(rows.width());
  for_each_page_on_host(budget, worker, rows, [&](const char* page, std::uint32_t count) {
    for (std::uint32_t row = 0; row < count; ++row) {
      const char* record = record_of(page, row);
      const char* end = record;
      for (Cell& cell : cells) cell = read_cell(end);
      take({cells, {record, end}});
    }
  });
}

std::vector<std::string> texts_of(std::span<const Cell> cells, std::span<const Type> types) {
  std::vector<std::string> texts;
  for (const Type type : types) texts.push_back(text_form(cells[texts.size()], type));
  return texts;
}

std::vector<std::string> texts_of_record(std::string_view record, std::span<const Type> types) {
  std::vector<std::string> texts;
  for (const char* at = record.data(); const Type type : types) texts.push_back(text_form(read_cell(at), type));
  return texts;
}

std::string make_record(std::span<const Cell> cells) {
  std::string record;
  for (const Cell cell : cells) {
    record.resize(record.size() + packed_size(cell));
    copy_cell(write_cell_head(record.data() + record.size() - packed_size(cell), cell), cell);
  }
  return record;
}

RowPage make_page(std::span<const std::string_view> records, Buffer& buffer) {
  std::uint64_t size = 0;
  for (const std::string_view record : records) size += kRecordStartBytes + record.size();
  check_record_size(size);
  size = padded_page_size(size);
  char* page = buffer.reserve(size);
  char* to = page + kRecordStartBytes * records.size();
  for (std::size_t row = 0; row < records.size(); ++row) {
    store_unaligned(page + kRecordStartBytes * row, static_cast<std::uint32_t>(to - page));
    to = std::ranges::copy(records[row], to).out;
  }
  return {{page, size, MemorySpace::kPinned}, static_cast<std::uint32_t>(records.size())};
}

RowPage make_page(const Batch& rows, Buffer& buffer) {
  std::uint64_t size = std::uint64_t{kRecordStartBytes} * rows.count;
  for (const Column column : rows.columns) {
    for (const Cell cell : std::span(column, rows.count)) size += packed_size(cell);
  }
  check_record_size(size);
  size = padded_page_size(size);
  char* page = buffer.reserve(size);
  char* to = page + std::size_t{kRecordStartBytes} * rows.count;
  for (std::size_t row = 0; row < rows.count; ++row) {
    store_unaligned(page + kRecordStartBytes * row, static_cast<std::uint32_t>(to - page));
    for (const Column column : rows.columns) to = copy_over(write_cell_head(to, column[row]), column[row]);
  }
  return {{page, size, MemorySpace::kPinned}, rows.count};
}

}  // namespace saltjoin
