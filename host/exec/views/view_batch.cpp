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

void skip(ColumnView& view, std::uint32_t rows) {
  if (view.layout == ColumnView::Layout::kCells && view.cells != nullptr) view.cells += rows;
  if (view.units != nullptr) view.units += rows;
  if (view.are_valid != nullptr) view.are_valid += rows;
  if (view.words != nullptr) view.words += rows;
  if (view.words == nullptr) view.first_position += rows;
}

void keep_rows_of(ColumnView& view, std::span<const std::int32_t> rows, Arena& arena) {
  if (view.layout == ColumnView::Layout::kCells) view.cells = gather(view.cells, rows, arena);
  view.units = gather(view.units, rows, arena);
  const bool is_sequence = view.layout == ColumnView::Layout::kPositions && view.words == nullptr;
  view.words = is_sequence ? rows.data() : gather(view.words, rows, arena);
  view.are_valid = gather(view.are_valid, rows, arena);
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
  for (const std::uint32_t column : wanted) {
    for (const ParsedTexts& texts : parsed) {
      if (texts.column == column)
        rows.parsed.push_back({static_cast<std::uint32_t>(rows.columns.size()), texts.conversion, texts.values});
    }
    rows.columns.push_back(columns[column]);
  }
  return rows;
}

const ColumnView& ViewBatch::numbers_of(std::uint32_t column) const {
  const auto found = std::ranges::find_if(parsed, [column](const ParsedTexts& texts) {
    return texts.column == column && texts.conversion == Op::kToNumber && texts.values.units != nullptr;
  });
  return found == parsed.end() ? columns[column] : found->values;
}

ViewBatch ViewBatch::slice(std::uint32_t first, std::uint32_t most) const {
  ViewBatch rows{std::min(most, count - first), columns, false, parsed};
  for (ColumnView& view : rows.columns) skip(view, first);
  for (ParsedTexts& texts : rows.parsed) skip(texts.values, first);
  return rows;
}

void ViewBatch::keep(std::span<const std::int32_t> rows, Arena& arena) {
  count = static_cast<std::uint32_t>(rows.size());
  for (ColumnView& view : columns) keep_rows_of(view, rows, arena);
  for (ParsedTexts& texts : parsed) keep_rows_of(texts.values, rows, arena);
}

}  // namespace saltjoin
