// Rows to partitions: each row's route, a stable sort by route, and a page of records for each partition.
#include <bit>

#include "cuda/algorithms.hpp"
#include "cuda/assemble.hpp"
#include "cuda/cells.hpp"
#include "cuda/index.hpp"
#include "cuda/stages.hpp"
#include "row/record.hpp"

namespace saltjoin::gpu {
namespace {

struct PageLayout {
  Pairs sorted;                      // Routes and rows.
  Span<std::uint32_t> bytes_before;  // For each sorted row: of the rows before it, with their record starts.
  Span<std::uint32_t> first_rows;    // For each partition, in `sorted`; then their end.
  Span<std::uint32_t> starts;        // Of each partition's page; then their end.
};

Pairs sort_by_route(Work work, const std::uint32_t* routes, std::uint32_t count, std::uint32_t partitions) {
  const Pairs unsorted = work.take_pairs(count);
  for_each(work, count, [=] SJ_DEVICE(std::uint32_t row) {
    unsorted.keys[row] = routes == nullptr ? 0 : routes[row];
    unsorted.rows[row] = row;
  });
  if (partitions == 1) return unsorted;
  Pairs pairs = unsorted;
  Pairs spare = work.take_pairs(count);
  work.sort(pairs, spare, {0, static_cast<int>(std::bit_width(partitions - 1))});
  return pairs;
}

PageLayout lay_out(Work work, Pairs sorted, Span<std::uint64_t> row_starts, std::uint32_t partitions) {
  const auto bytes_before = starts_of<std::uint32_t>(work, sorted.rows.size(), [=] SJ_DEVICE(std::uint32_t at) {
    return static_cast<std::uint32_t>(row_starts[sorted.rows[at] + 1] - row_starts[sorted.rows[at]]);
  });
  const auto first_rows = tabulate<std::uint32_t>(work, partitions + 1, [=] SJ_DEVICE(std::uint32_t partition) {
    return count_leading(sorted.keys.size(), [&](std::uint32_t at) { return sorted.keys[at] < partition; });
  });
  const auto starts = starts_of<std::uint32_t>(work, partitions, [=] SJ_DEVICE(std::uint32_t partition) {
    const std::uint32_t bytes = bytes_before[first_rows[partition + 1]] - bytes_before[first_rows[partition]];
    return static_cast<std::uint32_t>(padded_page_size(bytes));
  });
  return {sorted, bytes_before, first_rows, starts};
}

void write_records(Work work, const RowsView& rows, const PageLayout& layout, Span<char> out) {
  const std::size_t width = rows.width();
  const Span<PlacedText> texts = work.take<PlacedText>(layout.sorted.rows.size() * width);
  for_each(work, layout.sorted.rows.size(), [=] SJ_DEVICE(std::uint32_t at) {
    const std::uint64_t partition = layout.sorted.keys[at];
    const std::uint32_t first = layout.first_rows[partition];
    // Before a record lie the earlier records, their starts, and the starts of this one and all later ones.
    const std::uint32_t start = layout.bytes_before[at] - layout.bytes_before[first] +
                                (layout.first_rows[partition + 1] - at) * kRecordStartBytes;
    char* page = &out[layout.starts[partition]];
    store_unaligned(page + std::size_t{at - first} * kRecordStartBytes, start);
    char* to = page + start;
    for (std::uint32_t column = 0; column < width; ++column) {
      const Cell cell = rows.at(layout.sorted.rows[at], column);
      to = write_cell_head(to, cell);
      texts[at * width + column] = {cell.data, cell.size, static_cast<std::uint32_t>(to - out.data())};
      to += cell.size;
    }
  });
  copy_texts(work, texts, out);
}

}  // namespace

const std::uint32_t* route(Work work, const Matches& hot, Spread spread, std::span<const std::uint32_t> anchors) {
  const Span<const std::uint64_t> words = found_words(hot);
  const Span<const std::uint64_t> hashes(hot.hashes, hot.count);
  const Span<std::uint32_t> routes = tabulate<std::uint32_t>(work, hot.count, [=] SJ_DEVICE(std::uint32_t row) {
    const Found found(words[row]);
    if (found.is_null_key()) return spread.anywhere(row);
    return found.matched() ? spread.salted(hashes[row], row) : spread.home(hashes[row]);
  });
  const Span<std::uint32_t> unsalted = work.upload(anchors);
  for_each(work, unsalted.size(),
           [=] SJ_DEVICE(std::uint32_t at) { Atomic(routes[unsalted[at]]).store(spread.home(hashes[unsalted[at]])); });
  return routes.data();
}

Packed pack(Work work, const Rows& rows, const std::uint32_t* routes, std::uint32_t partitions,
            std::size_t most_bytes) {
  const RowsView cells(work, rows);
  // Each cell takes a byte at least, so later rows need not be measured.
  const std::size_t measured = lesser<std::size_t>(rows.count, most_bytes / (kRecordStartBytes + rows.width()) + 1);
  const Span<std::uint64_t> row_starts = starts_of<std::uint64_t>(work, measured, [=] SJ_DEVICE(std::uint32_t row) {
    std::uint64_t bytes = kRecordStartBytes;
    for (std::uint32_t column = 0; column < cells.width(); ++column) bytes += packed_size(cells.at(row, column));
    return bytes;
  });
  const Fit fit = fit_rows(work, row_starts, most_bytes);
  check_record_size(fit.bytes);
  const std::uint32_t count = greater(fit.rows, 1U);
  // Zeros, so that a page's padding holds nothing of other rows.
  const Span<char> out = work.take_zeros<char>(fit.bytes + (padded_page_size(1) - 1) * lesser(partitions, count));

  const Arena::Scope scope(work.arena());
  const PageLayout layout = lay_out(work, sort_by_route(work, routes, count, partitions), row_starts, partitions);
  write_records(work, cells, layout, out);
  const auto part_of = [=] SJ_DEVICE(std::uint32_t partition) {
    return Packed::Part{layout.starts[partition + 1], layout.first_rows[partition + 1] - layout.first_rows[partition]};
  };
  std::vector<Packed::Part> parts = work.fetch_all(tabulate<Packed::Part>(work, partitions, part_of));
  return {{out.data(), parts.back().end, MemorySpace::kDevice}, count, std::move(parts)};
}

}  // namespace saltjoin::gpu
