// Small steps on rows that several stages take.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/run.hpp"
#include "exec/operator.hpp"

namespace saltjoin {

// Expands a selection, slice by slice.
void expand_selection(const Budget& budget, Task& task, const Rows& rows, const Selection& selection,
                      std::span<const std::uint32_t> index_cells, const Consumer& consumer);

// The probed rows that `emit` keeps.
void keep_rows(const Budget& budget, Task& task, const Rows& rows, const Matches& matches, Emit emit,
               const Consumer& consumer);

// Packs all rows, in as many goes as that takes.
void pack_rows(const Budget& budget, Lane& lane, const Rows& rows, const std::uint32_t* routes,
               std::uint32_t partitions, const std::function<void(const Packed&)>& take);

// A row in host memory, as cells and as a record. Slack follows.
struct HostRow {
  std::span<const Cell> cells;
  std::string_view record;
};

// Uses the worker's scratch buffer.
void for_each_on_host(const Budget& budget, Worker& worker, const Rows& rows,
                      const std::function<void(const HostRow&)>& take);

std::vector<std::string> texts_of(std::span<const Cell> cells);

// Lays records out as a page in `buffer`.
RowPage make_page(std::span<const std::string_view> records, Buffer& buffer);

}  // namespace saltjoin
