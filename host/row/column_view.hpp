// A view is a column whose values lie side by side in one of a few layouts, so that a loop over them is plain. Any
// view can be turned into cells, which all stages take.
#pragma once

#include <cstdint>

#include "row/cell.hpp"
#include "row/value.hpp"

namespace saltjoin {

struct ColumnView {
  enum class Layout : std::uint8_t {
    kCells,
    kUnits,      // Numbers of one `scale`, the nanoseconds of timestamps, or the ranks of floats.
    kDays,       // Dates, as `words` that count the days since 1970.
    kCodes,      // Texts, as `words` that index the `entries` cells of a dictionary. A null is an entry too.
    kPositions,  // Each is `first_position` plus its word, or plus its row if there are no `words`.
    kStored,     // Numbers that are only carried, as `units` or `words`. Each cell has `scale` bytes.
  };

  Layout layout = Layout::kCells;
  Column cells = nullptr;
  const std::int64_t* units = nullptr;
  const std::int32_t* words = nullptr;
  const std::uint8_t* are_valid = nullptr;  // 0 for a null, whose units or days are 0 too. Null if there is none.
  std::uint32_t scale = 0;
  std::uint32_t entries = 0;
  std::uint64_t first_position = 0;
};

// The bytes that each cell of a view needs for itself.
SJ_HOST_DEVICE constexpr std::uint32_t cell_bytes(ColumnView::Layout layout) {
  return layout == ColumnView::Layout::kUnits       ? kShortDecimalBytes
         : layout == ColumnView::Layout::kDays      ? kDateBytes
         : layout == ColumnView::Layout::kStored    ? 2 * sizeof(std::int64_t)
         : layout == ColumnView::Layout::kPositions ? sizeof(std::uint64_t)
                                                    : 0;
}

// `space` has cell_bytes() for each row, and is aligned for words.
SJ_HOST_DEVICE inline Cell cell_of_view(const ColumnView& view, std::uint32_t row, char* space) {
  char* const to = space + std::size_t{row} * cell_bytes(view.layout);
  if (view.are_valid != nullptr && view.are_valid[row] == 0) return {to, 0, kNull};
  switch (view.layout) {
    case ColumnView::Layout::kUnits: return write_decimal({view.units[row], view.scale}, to);
    case ColumnView::Layout::kDays: return write_date_cell(date_of_day(view.words[row]), to);
    case ColumnView::Layout::kCodes: return view.cells[view.words[row]];
    case ColumnView::Layout::kPositions:
      return position_cell(
          view.first_position + (view.words == nullptr ? row : static_cast<std::uint32_t>(view.words[row])),
          *reinterpret_cast<std::uint64_t*>(to));
    case ColumnView::Layout::kStored: {
      auto* const halves = reinterpret_cast<std::int64_t*>(to);
      halves[0] = view.units != nullptr ? view.units[row] : view.words[row];
      halves[1] = halves[0] >> 63;
      return {to, view.scale, 0};
    }
    default: return view.cells[row];
  }
}

}  // namespace saltjoin
