#include "cpu/view_cells.hpp"

namespace saltjoin::cpu {
namespace {

// With the layout as a constant, the loop has no branch on it.
template <ColumnView::Layout kLayout>
[[gnu::flatten]] void cells_in_layout(ColumnView view, char* space, std::span<Cell> cells) {
  view.layout = kLayout;
  view.are_valid = nullptr;
  for (std::uint32_t row = 0; row < cells.size(); ++row) cells[row] = cell_of_view(view, row, space);
}

void cells_of_units(const std::int64_t* units, char scale, char* to, std::span<Cell> cells) {
  for (Cell& cell : cells) {
    store_unaligned(to, *units++);
    to[kShortDecimalBytes - 1] = scale;
    cell = {std::exchange(to, to + kShortDecimalBytes), kShortDecimalBytes, 0};
  }
}

}  // namespace

// The days of a column are few, so each is printed once.
void ViewCells::of_days(const std::int32_t* days, char* to, std::span<Cell> cells) {
  constexpr std::uint32_t kKnownDays = 4096;
  known_days_.resize(kKnownDays);
  KnownDay* const all = known_days_.data();
  for (Cell& cell : cells) {
    const std::int32_t day = *days++;
    KnownDay& known = all[static_cast<std::uint32_t>(day) % kKnownDays];
    if (known.day != day) write_date_cell(date_of_day(known.day = day), known.text.data());
    store_unaligned(to, known);
    cell = {std::exchange(to, to + kDateBytes), kDateBytes, 0};
  }
}

Column ViewCells::make(Arena& arena, const ColumnView& view, std::uint32_t count) {
  using enum ColumnView::Layout;
  const std::span cells(arena.take<Cell>(count), count);
  char* const space = arena.take_bytes(std::size_t{count} * cell_bytes(view.layout));
  switch (view.layout) {
    case kUnits: cells_of_units(view.units, static_cast<char>(view.scale), space, cells); break;
    case kDays: of_days(view.words, space, cells); break;
    case kCodes: cells_in_layout<kCodes>(view, space, cells); break;
    case kStored: cells_in_layout<kStored>(view, space, cells); break;
    default: cells_in_layout<kPositions>(view, space, cells);
  }
  for (std::uint32_t row = 0; view.are_valid != nullptr && row < count; ++row) {
    cells[row].size *= view.are_valid[row];
    cells[row].flags = kNull * (1U - view.are_valid[row]);
  }
  return cells.data();
}

}  // namespace saltjoin::cpu
