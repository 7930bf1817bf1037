// Small steps on batches of rows that several operators take.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/runtime.hpp"

namespace saltjoin {

// Takes a batch of at least one row. The rows last until it returns.
using Consumer = std::function<void(Task&, const Batch&)>;

// Makes the rows of a selection, a slice at a time: the columns of `rows`, then those cells of the matched records.
void expand_selection(const Budget& budget, Task& task, const Batch& rows, const Selection& selection,
                      std::span<const std::uint32_t> index_cells, const Consumer& consumer);

// Hands on the probed rows that `emit` keeps.
void keep_rows(const Budget& budget, Task& task, const Batch& rows, const Matches& matches, Emit emit,
               const Consumer& consumer);

// Packs all rows into pages, in as many calls as that takes.
void pack_rows(const Budget& budget, Lane& lane, const Batch& rows, const std::uint32_t* routes,
               std::uint32_t partitions, const std::function<void(const Packed&)>& take);

// The address of the bytes in host memory. If they are on the device, they are copied to the worker's scratch buffer.
const char* bytes_on_host(Worker& worker, Bytes bytes);
// The same for pages of records, which are checked if they come from a device.
const char* pages_on_host(Worker& worker, const Packed& packed, std::uint32_t width);

// A row in host memory, both as cells and as a record. The record is followed by kSlackBytes.
struct HostRow {
  std::span<const Cell> cells;
  std::string_view record;
};

// Both bring the rows to host memory, and visit them in order. This overwrites the worker's scratch buffer.
using TakePage = std::function<void(const char* page, std::uint32_t rows)>;
void for_each_page_on_host(const Budget& budget, Worker& worker, const Batch& rows, const TakePage& take);
void for_each_on_host(const Budget& budget, Worker& worker, const Batch& rows,
                      const std::function<void(const HostRow&)>& take);

// The text forms of the first cells, one for each of the types.
std::vector<std::string> texts_of(std::span<const Cell> cells, std::span<const Type> types);
std::vector<std::string> texts_of_record(std::string_view record, std::span<const Type> types);

std::string make_record(std::span<const Cell> cells);
// Lays records out as a page in `buffer`.
RowPage make_page(std::span<const std::string_view> records, Buffer& buffer);
// The same for rows in host memory.
RowPage make_page(const Batch& rows, Buffer& buffer);

}  // namespace saltjoin
