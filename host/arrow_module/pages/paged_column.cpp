#include "arrow_module/pages/paged_column.hpp"

#include <algorithm>

#include "row/number/decimal.hpp"

namespace saltjoin {
namespace {

// Calls `take(rows, done, count, row_of)` for each page that has chosen rows: `count` of them, after `done` in earlier
// pages. `row_of(at)` is the row of one within the page.
template <typename Take>
void for_each_piece(const PagedColumn& column, PagedColumn::Choice choice, Take take) {
  std::size_t done = 0;
  std::int64_t end = 0;
  for (const PagedColumn::Slice& slice : column.slices) {
    const std::int64_t shift = slice.first - end;
    end += slice.rows;
    const std::size_t within = choice.listed != nullptr
                                   ? std::lower_bound(choice.listed, choice.listed + choice.count, end) - choice.listed
                                   : std::clamp<std::int64_t>(end - choice.first, 0, choice.count);
    if (within == done) continue;
    if (choice.listed != nullptr) {
      take(slice.page->rows(), done, within - done,
           [listed = choice.listed + done, shift](std::size_t at) -> std::size_t { return listed[at] + shift; });
    } else {
      take(slice.page->rows(), done, within - done,
           [first = choice.first + done + shift](std::size_t at) -> std::size_t { return first + at; });
    }
    done = within;
  }
}

// Calls `put(at, value)` for the rows of a piece.
template <typename T, typename RowOf, typename Put>
void for_each_value(const Page::Rows rows, std::size_t count, RowOf row_of, Put put) {
  if (rows.codes == nullptr) {
    for (std::size_t at = 0; at < count; ++at) put(at, load_unaligned<T>(rows.values + row_of(at) * sizeof(T)));
    return;
  }
#pragma GCC unroll 4
  for (std::size_t at = 0; at < count; ++at)
    put(at, load_unaligned<T>(rows.values + rows.codes[row_of(at)] * sizeof(T)));
}

template <typename T>
const char* chosen_values(const PagedColumn& column, PagedColumn::Choice choice, Arena& arena) {
  T* const values = arena.take<T>(choice.count);
  for_each_piece(column, choice, [=](const Page::Rows& rows, std::size_t done, std::size_t count, auto row_of) {
    for_each_value<T>(rows, count, row_of, [to = values + done](std::size_t at, T value) { to[at] = value; });
  });
  return reinterpret_cast<const char*>(values);
}

const char* chosen_codes(const PagedColumn& column, PagedColumn::Choice choice, Arena& arena) {
  auto* const codes = arena.take<std::uint32_t>(choice.count);
  for_each_piece(column, choice, [=](const Page::Rows rows, std::size_t done, std::size_t count, auto row_of) {
    for (std::size_t at = 0; at < count; ++at) codes[done + at] = rows.codes[row_of(at)];
  });
  return reinterpret_cast<const char*>(codes);
}

const std::uint8_t* chosen_validity(const PagedColumn& column, PagedColumn::Choice choice, Arena& arena) {
  std::uint8_t* are_valid = nullptr;
  for_each_piece(column, choice, [&](const Page::Rows rows, std::size_t done, std::size_t count, auto row_of) {
    if (rows.are_valid == nullptr) return;
    if (are_valid == nullptr) std::fill_n(are_valid = arena.take<std::uint8_t>(choice.count), choice.count, 1);
    std::uint8_t* const to = are_valid + done;
    for (std::size_t at = 0; at < count; ++at) to[at] = rows.are_valid[row_of(at)];
  });
  return are_valid;
}

// A decimal's stored form has 128 bits, however narrow it is in the file.
template <typename From, typename To>
void make_number_cells(const PagedColumn& column, PagedColumn::Choice choice, Cell* cells, Arena& arena) {
  To* const values = arena.take<To>(choice.count);
  for_each_piece(column, choice, [=](const Page::Rows& rows, std::size_t done, std::size_t count, auto row_of) {
    for_each_value<From>(rows, count, row_of, [to = values + done, own = cells + done](std::size_t at, From value) {
      to[at] = value;
      own[at] = {reinterpret_cast<const char*>(to + at), sizeof(To), 0};
    });
  });
}

void make_text_cells(const PagedColumn& column, PagedColumn::Choice choice, Cell* cells) {
  for_each_piece(column, choice, [=](const Page::Rows& rows, std::size_t done, std::size_t count, auto row_of) {
    for_each_value<Page::TextPlace>(rows, count, row_of,
                                    [texts = rows.texts, own = cells + done](std::size_t at, Page::TextPlace place) {
                                      own[at] = {texts + place.start, place.size, 0};
                                    });
  });
}

}  // namespace

void PagedColumn::make_cells(Choice choice, Cell* cells, Arena& arena) const {
  const PageFormat& format = slices[0].page->format();
  const bool is_narrow = format.width() == sizeof(std::int32_t);
  if (format.has_texts()) {
    make_text_cells(*this, choice, cells);
  } else if (format.is_decimal) {
    (is_narrow ? make_number_cells<std::int32_t, Int128> : make_number_cells<std::int64_t, Int128>)(*this, choice,
                                                                                                    cells, arena);
  } else {
    (is_narrow ? make_number_cells<std::int32_t, std::int32_t>
               : make_number_cells<std::int64_t, std::int64_t>)(*this, choice, cells, arena);
  }
  const std::uint8_t* const are_valid = chosen_validity(*this, choice, arena);
  for (std::size_t at = 0; are_valid != nullptr && at < choice.count; ++at) {
    cells[at].size *= are_valid[at];
    cells[at].flags = kNull * (1U - are_valid[at]);
  }
}

std::optional<FixedValues> PagedColumn::fixed_values(Choice choice, Arena& arena) const {
  const PageFormat& format = slices[0].page->format();
  if (!format.has_texts()) {
    const auto chosen =
        format.width() == sizeof(std::int32_t) ? chosen_values<std::int32_t> : chosen_values<std::int64_t>;
    return FixedValues{chosen(*this, choice, arena), format.width(), chosen_validity(*this, choice, arena)};
  }
  // A writer may give up its dictionary in the middle of a chunk.
  if (!std::ranges::all_of(slices, [](const Slice& slice) { return slice.page->header().has_codes(); }))
    return std::nullopt;
  return FixedValues{chosen_codes(*this, choice, arena), sizeof(std::uint32_t), chosen_validity(*this, choice, arena),
                     slices[0].page->dictionary()->header().rows};
}

void PagedColumn::make_entries(std::span<Cell> cells) const {
  Page& dictionary = *slices[0].page->dictionary();
  const auto entries = static_cast<std::uint32_t>(cells.size());
  make_text_cells({{{{slices[0].page, &dictionary}, 0, entries}}}, {entries}, cells.data());
}

}  // namespace saltjoin
