// Kernels that make a new column, from other columns or from a constant.
#include "cuda/algorithms.hpp"
#include "cuda/cells.hpp"
#include "cuda/stages.hpp"

namespace saltjoin::gpu {

Column positions(Work work, const Parsed& parsed, std::uint64_t first_line) {
  const Span<std::uint64_t> words = work.take<std::uint64_t>(parsed.rows.count);
  const std::uint32_t* lines = parsed.row_lines;
  const Span<Cell> cells = tabulate<Cell>(work, words.size(), [=] SJ_DEVICE(std::uint32_t row) {
    return position_cell(first_line + (lines == nullptr ? row : lines[row]), words[row]);
  });
  return cells.data();
}

Column missing(Work work, std::uint32_t count) {
  return tabulate<Cell>(work, count, [] SJ_DEVICE(std::uint32_t /*row*/) { return missing_cell(); }).data();
}

Column repeat(Work work, Cell cell, std::uint32_t count) {
  cell.data = cell.size == 0 ? nullptr : work.upload(cell.data, cell.size).data();
  return tabulate<Cell>(work, count, [=] SJ_DEVICE(std::uint32_t /*row*/) { return cell; }).data();
}

Column coalesce(Work work, Column first, Column second, std::uint32_t count) {
  const Span<Cell> cells = tabulate<Cell>(work, count, [=] SJ_DEVICE(std::uint32_t row) {
    return (first[row].flags & kMissing) != 0 ? second[row] : first[row];
  });
  return cells.data();
}

Batch sample(Work work, const Batch& rows, std::uint32_t first, std::uint32_t stride) {
  const std::uint32_t count = (rows.count - first - 1) / stride + 1;
  const RowsView all(work, rows);
  const NewRows picked(work, count, rows.width());
  for_each(work, count, [=] SJ_DEVICE(std::uint32_t row) {
    for (std::uint32_t column = 0; column < all.width(); ++column) {
      picked.at(row, column) = all.at(first + row * stride, column);
    }
  });
  return picked.rows();
}

}  // namespace saltjoin::gpu
