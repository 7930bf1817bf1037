// Formats rows of cells as delimited text or as records, alone or in sort entries.
#include "cpu/cells.hpp"
#include "cpu/stages.hpp"
#include "row/record.hpp"
#include "row/sort_key.hpp"

namespace saltjoin::cpu {
namespace {

struct Source {
  Column cells;
  Cell fill;
  char separator;
};

// Each function gives the end of what it wrote, or null if that does not fit.
char* write_text(std::span<const Source> sources, std::uint32_t row, char* to, const char* end, std::uint32_t& flags) {
  for (const Source& source : sources) {
    const Cell* cell = &source.cells[row];
    cell = (cell->flags & kMissing) != 0 ? &source.fill : cell;
    if (cell->size >= static_cast<std::size_t>(end - to)) [[unlikely]] {
      return nullptr;
    }
    flags |= cell->flags;
    const char separator = source.separator;
    to = copy_over(to, *cell);
    *to++ = separator;
  }
  return to;
}

char* write_record(std::span<const Source> sources, std::uint32_t row, char* to, const char* end) {
  for (const Source& source : sources) {
    const Cell cell = filled_or_null(source.cells[row], source.fill);
    if (packed_size(cell) > static_cast<std::size_t>(end - to)) [[unlikely]] {
      return nullptr;
    }
    to = copy_over(write_cell_head(to, cell), cell);
  }
  return to;
}

// Whether a short text has none of the bytes that write_sortable() escapes.
bool is_short_and_plain(Cell text) {
  if (text.size - 1 >= kShortCopyBytes) return false;
  const auto low_bytes = [&](std::uint32_t at) {
    const auto word = load_unaligned<std::uint64_t>(text.data + at);
    return (word - 0x0202020202020202) & ~word & 0x8080808080808080;
  };
  const std::array<std::uint64_t, 2> low{low_bytes(0), low_bytes(8)};
  const WordPair within = load_pair(reinterpret_cast<const char*>(low.data()), text.size);
  return (within.low | within.high) == 0;
}

char* write_key(const Rows& rows, const Layout& layout, std::uint32_t row, char* to, const char* end) {
  for (std::uint32_t column = 0; column < layout.sort_texts; ++column) {
    const Cell text = rows.columns[column][row];
    const auto space = static_cast<std::size_t>(end - to);
    if (std::size_t{2} * text.size >= space && sortable_size(text) > space) return nullptr;
    if (is_short_and_plain(text)) {
      to = copy_over(to, text);
      *to++ = 0;
    } else {
      to = write_sortable(to, text);
    }
  }
  if (std::size_t{layout.sort_positions} * kPositionBytes > static_cast<std::size_t>(end - to)) return nullptr;
  for (std::uint32_t column = layout.sort_texts; column < layout.sort_columns(); ++column) {
    to = write_sortable_position(to, rows.columns[column][row]);
  }
  return to;
}

char* write_entry(const Rows& rows, const Layout& layout, std::span<const Source> sources, std::uint32_t row, char* to,
                  const char* end, std::uint32_t& flags) {
  if (end - to < kEntryHeadBytes) return nullptr;
  char* key = to + kEntryHeadBytes;
  char* text = write_key(rows, layout, row, key, end);
  if (text == nullptr) return nullptr;
  char* after =
      layout.makes_records ? write_record(sources, row, text, end) : write_text(sources, row, text, end, flags);
  if (after == nullptr) return nullptr;
  write_entry_head(to, static_cast<std::uint32_t>(text - key), static_cast<std::uint32_t>(after - text));
  return after;
}

[[gnu::noinline]] std::size_t first_row_size(const Rows& rows, const Layout& layout, std::span<const Source> sources) {
  std::size_t size = layout.sort_columns() == 0 ? 0 : kEntryHeadBytes + layout.sort_positions * kPositionBytes;
  for (std::uint32_t column = 0; column < layout.sort_texts; ++column) size += sortable_size(*rows.columns[column]);
  for (const Source& source : sources) {
    const Cell cell = filled_or_null(*source.cells, source.fill);
    size += layout.makes_records ? packed_size(cell) : 1 + cell.size;
  }
  check_record_size(size);
  return size;
}

}  // namespace

[[gnu::flatten]] Written write(const Rows& rows, const Layout& layout, std::span<char> out) {
  const TextsView fills = layout.fills.view();
  std::vector<Source> sources;
  for (std::uint32_t column = 0; column < fills.count; ++column) {
    sources.push_back({rows.columns[layout.sort_columns() + column],
                       {fills[column].data, fills[column].size, layout.fill_flags},
                       column + 1 == fills.count ? '\n' : layout.delimiter});
  }
  const auto write_rows = [&](auto write_row) {
    char* to = out.data();
    const char* end = to + out.size();
    std::uint32_t flags = 0;
    std::uint32_t row = 0;
    for (const std::uint32_t count = rows.count; row < count; ++row) {
      char* after = write_row(row, to, end, flags);
      if (after == nullptr) break;
      to = after;
    }
    return Written{row, row == 0 ? first_row_size(rows, layout, sources) : to - out.data(), flags};
  };
  const std::span<const Source> view(sources);
  if (layout.sort_columns() == 0 && layout.makes_records) {
    return write_rows(
        [view](auto row, auto to, auto end, auto& /*flags*/) { return write_record(view, row, to, end); });
  }
  if (layout.sort_columns() == 0) {
    return write_rows(
        [view](auto row, auto to, auto end, auto& flags) { return write_text(view, row, to, end, flags); });
  }
  return write_rows(
      [&](auto row, auto to, auto end, auto& flags) { return write_entry(rows, layout, view, row, to, end, flags); });
}

}  // namespace saltjoin::cpu
