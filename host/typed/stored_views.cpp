#include "typed/stored_views.hpp"

#include <algorithm>

#include "typed/stored.hpp"

namespace saltjoin {
namespace {

// A null may hold anything in the batch, and gets `for_null`.
template <typename To, typename From, typename Convert>
const To* remade(const FixedValues& stored, std::span<const std::uint8_t> are_valid, std::uint32_t rows, Arena& arena,
                 Convert convert, To for_null = 0) {
  To* const values = arena.take<To>(rows);
  const char* const from = stored.values;
  if (are_valid.empty()) {
    for (std::size_t row = 0; row < rows; ++row) values[row] = convert(load_unaligned<From>(from + row * sizeof(From)));
  }
  for (std::size_t row = 0; row < are_valid.size(); ++row)
    values[row] = are_valid[row] != 0 ? convert(load_unaligned<From>(from + row * sizeof(From))) : for_null;
  return values;
}

template <typename T>
const T* as_stored(const FixedValues& stored, std::span<const std::uint8_t> are_valid, std::uint32_t rows, Arena& arena,
                   T for_null = 0) {
  const bool is_aligned = reinterpret_cast<std::uintptr_t>(stored.values) % alignof(T) == 0;
  if (are_valid.empty() && is_aligned) return reinterpret_cast<const T*>(stored.values);
  return remade<T, T>(stored, are_valid, rows, arena, std::identity(), for_null);
}

// Null if a value does not fit a word.
const std::int64_t* units_of_stored(const ColumnType& type, const FixedValues& stored,
                                    std::span<const std::uint8_t> are_valid, std::uint32_t rows, Arena& arena) {
  bool fits = true;
  const std::int64_t* units = nullptr;
  if (type.kind == ColumnType::Kind::kFloat) {
    const auto rank = [](double value) { return rank_of_float(value); };
    units = stored.width == sizeof(double) ? remade<std::int64_t, double>(stored, are_valid, rows, arena, rank)
                                           : remade<std::int64_t, float>(stored, are_valid, rows, arena, rank);
  } else if (stored.width == sizeof(std::int32_t)) {
    units = remade<std::int64_t, std::int32_t>(stored, are_valid, rows, arena, std::identity());
  } else if (stored.width == sizeof(Int128)) {
    units = remade<std::int64_t, Int128>(stored, are_valid, rows, arena, [&](Int128 wide) {
      fits &= static_cast<std::int64_t>(wide) == wide;
      return static_cast<std::int64_t>(wide);
    });
  } else if (type.kind == ColumnType::Kind::kTimestamp) {
    const auto nanos_per_unit = static_cast<std::int64_t>(power_of_ten(9 - type.scale));
    units = remade<std::int64_t, std::int64_t>(stored, are_valid, rows, arena, [&](std::int64_t value) {
      fits &= !__builtin_mul_overflow(value, nanos_per_unit, &value);
      return value;
    });
  } else {
    units = as_stored<std::int64_t>(stored, are_valid, rows, arena);
  }
  return fits ? units : nullptr;
}

bool has_own_layout(const ColumnType& type) {
  switch (type.kind) {
    case ColumnType::Kind::kInteger: return type.is_signed && type.bits >= 32;
    case ColumnType::Kind::kDecimal:
      return type.bits <= 128 && type.scale >= 0 && type.scale <= static_cast<std::int32_t>(kMostDecimals);
    case ColumnType::Kind::kFloat: return type.bits >= 32;
    case ColumnType::Kind::kDate: return type.bits == 32;
    case ColumnType::Kind::kTimestamp: return type.bits == 64;
    default: return false;
  }
}

}  // namespace

bool can_be_viewed(const ColumnType& type) {
  return has_own_layout(type) || type.kind == ColumnType::Kind::kBool ||
         (type.kind == ColumnType::Kind::kInteger && type.bits <= 32);
}

bool is_viewed_as_stored(const ColumnType& type) { return has_own_layout(type); }

FixedValues fixed_values_of(const ColumnType& type, std::span<const Cell> stored, Arena& arena) {
  const bool is_widened = !has_own_layout(type);
  const std::uint32_t width = is_widened ? sizeof(std::int64_t) : type.bits / 8;
  char* const values = arena.take_bytes(stored.size() * width);
  auto* const are_valid = arena.take<std::uint8_t>(stored.size());
  for (std::size_t row = 0; row < stored.size(); ++row) {
    are_valid[row] = is_null(stored[row]) ? 0 : 1;
    if (are_valid[row] == 0) continue;
    const Int128 bytes = !is_widened                            ? load_unaligned<Int128>(stored[row].data)
                         : type.kind == ColumnType::Kind::kBool ? Int128{stored[row].data[0] != 0}
                                                                : stored_integer(type, stored[row]);
    store_unaligned(values + row * width, bytes);
  }
  const bool has_nulls = std::find(are_valid, are_valid + stored.size(), 0) != are_valid + stored.size();
  return {values, width, has_nulls ? are_valid : nullptr};
}

std::optional<ColumnView> view_of_values(const ColumnType& type, const FixedValues& stored, std::uint32_t rows,
                                         Arena& arena) {
  ColumnView view{.are_valid = stored.are_valid};
  const std::span are_valid(view.are_valid, view.are_valid == nullptr ? 0 : rows);
  if (type.kind == ColumnType::Kind::kBool) {
    Cell* const entries = arena.take<Cell>(3);
    std::ranges::copy(std::array{cell_in(arena, "false"), cell_in(arena, "true"), kNullCell}, entries);
    const auto code = [](std::int64_t truth) { return static_cast<std::int32_t>(truth); };
    return ColumnView{.layout = ColumnView::Layout::kCodes,
                      .cells = entries,
                      .words = remade<std::int32_t, std::int64_t>(stored, are_valid, rows, arena, code, 2),
                      .entries = 3};
  }
  if (type.kind == ColumnType::Kind::kDate) {
    view.layout = ColumnView::Layout::kDays;
    view.words = as_stored<std::int32_t>(stored, are_valid, rows, arena);
    return view;
  }
  view.layout = ColumnView::Layout::kUnits;
  view.scale = type.kind == ColumnType::Kind::kDecimal ? type.scale : 0;
  view.units = units_of_stored(type, stored, are_valid, rows, arena);
  return view.units == nullptr ? std::nullopt : std::optional(view);
}

std::optional<ColumnView> view_of_stored(const ColumnType& type, const FixedValues& stored, std::uint32_t rows,
                                         Arena& arena) {
  ColumnView view{.layout = ColumnView::Layout::kStored, .are_valid = stored.are_valid, .scale = type.bits / 8};
  if (stored.width == sizeof(std::int32_t)) view.words = as_stored<std::int32_t>(stored, {}, rows, arena);
  if (stored.width == sizeof(std::int64_t)) view.units = as_stored<std::int64_t>(stored, {}, rows, arena);
  return view.words != nullptr || view.units != nullptr ? std::optional(view) : std::nullopt;
}

// The entries are made again for each batch, so there must not be many more of them than rows.
std::optional<ColumnView> view_of_codes(const TypedBatch& batch, std::size_t column, const FixedValues& codes,
                                        std::uint32_t rows, Arena& arena) {
  constexpr std::uint32_t kFewEntries = 64;
  if (codes.entries > std::max(rows, kFewEntries)) return std::nullopt;
  const auto count = static_cast<std::uint32_t>(*codes.entries);
  Cell* const entries = arena.take<Cell>(count + 1);
  batch.make_entries(column, {entries, count}, arena);
  entries[count] = kNullCell;
  return ColumnView{.layout = ColumnView::Layout::kCodes,
                    .cells = entries,
                    .words = as_stored(codes, {codes.are_valid, codes.are_valid == nullptr ? 0 : rows}, rows, arena,
                                       static_cast<std::int32_t>(count)),
                    .entries = count + 1};
}

}  // namespace saltjoin
