#include "typed/flat_rows.hpp"

#include <algorithm>

namespace saltjoin {
namespace {

struct FlatHead {
  std::uint32_t width;
  std::uint32_t has_nulls;
};

constexpr std::uint64_t padded_to_words(std::uint64_t bytes) { return divide_up(bytes, 8) * 8; }

// Calls `work` with a function that gives each row's cell.
template <typename Work>
auto with_cells(const ColumnView& view, Work work) {
  if (view.layout == ColumnView::Layout::kCodes)
    return work([entries = view.cells, codes = view.words](std::uint32_t row) { return entries[codes[row]]; });
  return work([cells = view.cells](std::uint32_t row) { return cells[row]; });
}

template <typename CellOf>
char* write_validity(CellOf cell_of, std::uint32_t rows, FlatHead& head, char* to) {
  std::uint32_t flags = 0;
  for (std::uint32_t row = 0; row < rows; ++row) flags |= cell_of(row).flags;
  head.has_nulls = is_null({nullptr, 0, flags}) ? 1 : 0;
  if (head.has_nulls == 0) return to;
  for (std::uint32_t row = 0; row < rows; ++row) to[row] = is_null(cell_of(row)) ? 0 : 1;
  return to + padded_to_words(rows);
}

template <typename CellOf>
char* write_flat_texts(CellOf cell_of, std::uint32_t rows, char* to) {
  char* const first = to + padded_to_words(std::uint64_t{rows} * sizeof(std::uint32_t));
  char* end = first;
  for (std::uint32_t row = 0; row < rows; ++row, to += sizeof(std::uint32_t)) {
    end = copy_over(end, cell_of(row));
    store_unaligned(to, static_cast<std::uint32_t>(end - first));
  }
  return first + padded_to_words(end - first);
}

template <typename T, typename CellOf>
void write_flat_numbers(CellOf cell_of, std::uint32_t rows, char* to) {
  for (std::uint32_t row = 0; row < rows; ++row, to += sizeof(T))
    store_unaligned(to, is_null(cell_of(row)) ? T{0} : load_unaligned<T>(cell_of(row).data));
}

template <typename CellOf>
char* write_flat_cells(CellOf cell_of, const ColumnType& type, std::uint32_t rows, FlatHead& head, char* to) {
  to = write_validity(cell_of, rows, head, to);
  head.width = type.bits / 8;
  if (head.width == 0) return write_flat_texts(cell_of, rows, to);
  bool is_narrow = head.width == sizeof(Int128);
  for (std::uint32_t row = 0; row < rows && is_narrow; ++row) {
    const Cell cell = cell_of(row);
    is_narrow = is_null(cell) || load_unaligned<Int128>(cell.data) == load_unaligned<std::int64_t>(cell.data);
  }
  if (is_narrow) head.width = sizeof(std::int64_t);
  switch (head.width) {
    case sizeof(std::int32_t): write_flat_numbers<std::int32_t>(cell_of, rows, to); break;
    case sizeof(std::int64_t): write_flat_numbers<std::int64_t>(cell_of, rows, to); break;
    default: write_flat_numbers<Int128>(cell_of, rows, to);
  }
  return to + padded_to_words(std::uint64_t{rows} * head.width);
}

template <typename T>
char* write_flat_values(const T* values, const std::uint8_t* are_valid, std::uint32_t rows, FlatHead& head, char* to) {
  head = {sizeof(T), are_valid != nullptr ? 1U : 0U};
  if (are_valid == nullptr) {
    memcpy(to, values, rows * sizeof(T));
  } else {
    memcpy(to, are_valid, rows);
    to += padded_to_words(rows);
    for (std::size_t row = 0; row < rows; ++row) store_unaligned<T>(to + row * sizeof(T), values[row] * are_valid[row]);
  }
  return to + padded_to_words(rows * sizeof(T));
}

const char* add_pieces(const char* at, FlatColumns& columns) {
  const auto take = [&](std::uint64_t size) { return std::exchange(at, at + padded_to_words(size)); };
  const auto rows = load_unaligned<std::uint32_t>(take(sizeof(std::uint64_t)));
  for (std::vector<FlatColumn>& pieces : columns) {
    const auto head = load_unaligned<FlatHead>(take(sizeof(FlatHead)));
    FlatColumn& piece = pieces.emplace_back(FlatColumn{rows, head.width});
    if (head.has_nulls != 0) piece.are_valid = reinterpret_cast<const std::uint8_t*>(take(rows));
    if (head.width == 0) piece.ends = reinterpret_cast<const std::uint32_t*>(take(rows * sizeof(std::uint32_t)));
    piece.values = take(head.width == 0 ? piece.ends[rows - 1] : std::uint64_t{rows} * head.width);
  }
  return at;
}

}  // namespace

// Parquet has no timestamps in seconds, so Arrow's writer must convert those.
bool can_be_flat(const ColumnType& type) {
  if (!type.extension.empty() || !type.annotation.empty()) return false;
  switch (type.kind) {
    case ColumnType::Kind::kUntyped:
    case ColumnType::Kind::kText: return true;
    case ColumnType::Kind::kBinary: return type.bits == 0;
    case ColumnType::Kind::kInteger: return type.is_signed && type.bits >= 32;
    case ColumnType::Kind::kDecimal: return type.bits == 128;
    case ColumnType::Kind::kFloat: return type.bits >= 32;
    case ColumnType::Kind::kDate: return type.bits == 32;
    case ColumnType::Kind::kTimestamp: return type.bits == 64 && type.scale != 0;
    default: return false;
  }
}

std::uint64_t most_flat_bytes(std::span<const ColumnView> columns, std::span<const ColumnType> types,
                              std::uint32_t rows) {
  std::uint64_t bytes = sizeof(std::uint64_t);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::uint64_t width = types[column].bits == 0 ? sizeof(std::uint32_t) : types[column].bits / 8;
    bytes += sizeof(FlatHead) + padded_to_words(rows) + padded_to_words(rows * width);
    if (types[column].bits != 0) continue;
    bytes += with_cells(columns[column], [rows](auto cell_of) {
      std::uint64_t size = 0;
      for (std::uint32_t row = 0; row < rows; ++row) size += cell_of(row).size;
      return padded_to_words(size);
    });
  }
  return bytes;
}

char* write_flat(std::span<const ColumnView> columns, std::span<const ColumnType> types, std::uint32_t rows, char* to) {
  store_unaligned(std::exchange(to, to + sizeof(std::uint64_t)), std::uint64_t{rows});
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const ColumnView& view = columns[column];
    char* const start = std::exchange(to, to + sizeof(FlatHead));
    FlatHead head{};
    if (view.layout != ColumnView::Layout::kStored) {
      to = with_cells(view, [&](auto cell_of) { return write_flat_cells(cell_of, types[column], rows, head, to); });
    } else {
      to = view.units != nullptr ? write_flat_values(view.units, view.are_valid, rows, head, to)
                                 : write_flat_values(view.words, view.are_valid, rows, head, to);
    }
    store_unaligned(start, head);
  }
  return to;
}

FlatColumns read_flat(std::span<const std::string_view> blocks, std::size_t width) {
  FlatColumns columns(width);
  for (const std::string_view block : blocks) {
    for (const char* at = block.data(); at != block.data() + block.size();) at = add_pieces(at, columns);
  }
  return columns;
}

void FlatBuffer::add(const Batch& rows, std::span<const ColumnType> types) {
  std::vector<ColumnView> views;
  for (const Column cells : rows.columns) views.push_back({.cells = cells});
  char* const block = arena_.take_bytes(most_flat_bytes(views, types, rows.count));
  blocks_.emplace_back(block, write_flat(views, types, rows.count, block));
}

}  // namespace saltjoin
