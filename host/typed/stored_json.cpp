#include "typed/stored_json.hpp"

#include <fmt/format.h>

#include <charconv>
#include <string>
#include <vector>

#include "engine/plans.hpp"
#include "job/message.hpp"
#include "json/tokens.hpp"
#include "row/cast.hpp"
#include "row/value.hpp"

namespace saltjoin {
namespace {

class JsonStorer {
 public:
  JsonStorer(Arena& arena, TextPool& pool) : arena_(arena), pool_(pool) {}

  Cell stored(const ColumnType& type, Cell token) {
    if (token.data[0] == 'n') return kNullCell;
    if (type.kind == ColumnType::Kind::kInterval) return interval(type, token);
    if (type.children.empty()) return leaf(type, token);
    std::vector<Cell> cells;
    json::for_each_item(token, [&](Cell item) { cells.push_back(stored(type.children[0], item)); });
    json::for_each_member(token, [&](Cell key, Cell value) {
      cells.push_back(type.kind == ColumnType::Kind::kMap ? pair(type.children[0].children, key, value)
                                                          : stored(type.children.at(cells.size()), value));
    });
    return record_of_cells(cells);
  }

 private:
  Cell record_of_cells(std::span<const Cell> cells) {
    std::uint32_t size = 0;
    for (const Cell cell : cells) size += packed_size(cell);
    char* end = pool_.take(size);
    for (const Cell cell : cells) end = copy_cell(write_cell_head(end, cell), cell);
    return {end - size, size, 0};
  }

  Cell text_in(Cell token) {
    if (!json::is_string(token)) return {token.data, token.size, 0};
    char* const start = pool_.take(token.size);
    return {start, static_cast<std::uint32_t>(json::write_text(token, start) - start), 0};
  }

  // A key is a string whatever its type, so that of a nested key holds JSON.
  Cell pair(const std::vector<ColumnType>& types, Cell key, Cell value) {
    return record_of_cells(
        std::array{stored(types[0], types[0].is_nested() ? text_in(key) : key), stored(types[1], value)});
  }

  Cell leaf(const ColumnType& type, Cell token) {
    Cell cell = text_in(token);
    if (type.is_text()) return cell;
    if (!read_as_value(type, cell))
      throw CastError{.cause =
                          fmt::format("has the item {}, which does not fit {}", shown(text_of(cell)), type.name())};
    values_to_stored(type, {&cell, 1}, arena_);
    return cell;
  }

  // Turns a text form into the cell of a value, if the type holds that exactly.
  bool read_as_value(const ColumnType& type, Cell& cell) {
    const Type value = value_type(type);
    Decimal number{};
    if (is_timestamp(value)) {
      const auto unit = static_cast<Int128>(power_of_ten(9 - type.scale));
      if (!read_timestamp(cell, DateOrder::kUnknown, number.units) || number.units % unit != 0) return false;
    } else if (is_float(value)) {
      number.units = rank_of_text(cell, value);
    } else if (value == Type::kDecimal) {
      const Value read = to_number(cell, '.', 0);
      if (is_null(read) || decimal_of(read).precision != Precision::kAsAsked) return false;
      number = reduced(decimal_of(read).value);
      if (type.kind == ColumnType::Kind::kDecimal && std::int64_t{number.scale} > std::max(type.scale, 0)) return false;
    } else {
      return value != Type::kDate || (cell.size == kDateBytes && cell.data[0] != '-');
    }
    cell = write_decimal(number, pool_.take(kLongDecimalBytes));
    return true;
  }

  static std::int64_t rank_of_text(Cell text, Type type) {
    if (std::int64_t rank = 0; read_float_word(text, rank)) return rank;
    const auto read = [text](auto number) {
      std::from_chars(text.data, text.data + text.size, number);
      return rank_of_float(number);
    };
    return type == Type::kFloat32 ? read(0.0F) : read(0.0);
  }

  // Its JSON has months, days and nanoseconds. The three widths hold the first, the last two, and all.
  Cell interval(const ColumnType& type, Cell token) {
    std::vector<std::int64_t> parts;
    json::for_each_member(token, [&](Cell /*key*/, Cell value) {
      std::from_chars(value.data, value.data + value.size, parts.emplace_back());
    });
    const bool has_millis = type.bits == 64;
    char* const to = pool_.take(2 * sizeof(std::int64_t));
    store_unaligned(to, static_cast<std::int32_t>(parts.at(has_millis ? 1 : 0)));
    store_unaligned(to + 4, static_cast<std::int32_t>(has_millis ? parts.at(2) / 1'000'000 : parts.at(1)));
    store_unaligned(to + 8, parts.at(2));
    return {to, type.bits / 8, 0};
  }

  Arena& arena_;
  TextPool& pool_;
};

}  // namespace

ColumnType with_plain_leaves(ColumnType type) {
  constexpr std::int32_t kOpenScale = 18;
  for_each_leaf(type, [](ColumnType& leaf) {
    if (leaf.kind == ColumnType::Kind::kUntyped) leaf.kind = ColumnType::Kind::kText;
    if (leaf.kind == ColumnType::Kind::kDecimal && leaf.precision == 0) {
      leaf.precision = kMostPrintedDigits;
      leaf.scale = kOpenScale;
    }
    if (leaf.is_wide_timestamp()) {
      leaf.bits = 64;
      leaf.scale = static_cast<std::int32_t>(std::exchange(leaf.precision, 0));
    }
  });
  return type;
}

Cell stored_of_json(const ColumnType& type, Cell token, Arena& arena, TextPool& pool) {
  return JsonStorer(arena, pool).stored(type, token);
}

}  // namespace saltjoin
