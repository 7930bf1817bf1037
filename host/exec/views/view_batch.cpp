#include "exec/views/view_batch.hpp"

#include <algorithm>

namespace saltjoin {
namespace {

template <typename T>
const T* gather(const T* values, std::span<const std::int32_t> rows, Arena& arena) {
  if (values == nullptr) return nullptr;
  T* const kept = arena.take<T>(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) kept[at] = values[rows[at]];
  return kept;
}

}  // namespace

ViewBatch views_of_cells(const Batch& rows) {
  ViewBatch views{rows.count, std::vector<ColumnView>(rows.width())};
  std::ranges::transform(rows.columns, views.columns.begin(), view_of_cells);
  return views;
}

ViewBatch ViewBatch::pick(std::span<const std::uint32_t> wanted) const {
  ViewBatch rows{count, {}};
  rows.columns.reserve(wanted.size());
  for (const std::uint32_t column : wanted) rows.columns.push_back(columns[column]);
  return rows;
}

ViewBatch ViewBatch::slice(std::uint32_t first, std::uint32_t most) const {
  ViewBatch rows{std::min(most, count - first), columns};
  for (ColumnView& view : rows.columns) {
    if (view.layout == ColumnView::Layout::kCells) view.cells += first;
    if (view.units != nullptr) view.units += first;
    if (view.are_valid != nullptr) view.are_valid += first;
    if (view.words != nullptr) view.words += first;
    if (view.words == nullptr) view.first_position += first;
  }
  return rows;
}

void ViewBatch::keep(std::span<const std::int32_t> rows, Arena& arena) {
  count = static_cast<std::uint32_t>(rows.size());
  for (ColumnView& view : columns) {
    if (view.layout == ColumnView::Layout::kCells) view.cells = gather(view.cells, rows, arena);
    view.units = gather(view.units, rows, arena);
    const bool is_sequence = view.layout == ColumnView::Layout::kPositions && view.words == nullptr;
    view.words = is_sequence ? rows.data() : gather(view.words, rows, arena);
    view.are_valid = gather(view.are_valid, rows, arena);
  }
}

}  // namespace saltjoin
