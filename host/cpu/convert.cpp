// Converts a column. The usual values of each conversion take a short way, which gives what the rule in
// row/convert.hpp would, and all others go to that rule.
#include "cpu/cells.hpp"
#include "cpu/short_number.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

// Whether a text is not empty, and has none of the bytes that any format would quote or escape.
bool is_plain_text(Cell text, char delimiter) {
  const auto any_below = [](std::uint64_t word, std::uint64_t byte) {
    return (word - byte * 0x0101010101010101) & ~word & 0x8080808080808080;
  };
  const auto any_is = [&](std::uint64_t word, char byte) {
    return any_below(word ^ static_cast<unsigned char>(byte) * std::uint64_t{0x0101010101010101}, 1);
  };
  std::uint64_t found = 0;
  for (std::uint32_t at = 0; at < text.size; at += 8) {
    const auto word = load_unaligned<std::uint64_t>(text.data + at);
    const std::uint64_t within = ~std::uint64_t{0} >> (64 - 8 * lesser(text.size - at, 8U));
    found |= (any_below(word, ' ') | any_is(word, '"') | any_is(word, '\\') | any_is(word, delimiter)) & within;
  }
  return text.size != 0 && found == 0;
}

ShortNumber short_number_at(const char* bytes) {
  return {load_unaligned<std::int64_t>(bytes), static_cast<unsigned char>(bytes[kShortDecimalBytes - 1])};
}

bool print_quickly(Cell& value, char point, char* to) {
  if (value.size != kShortDecimalBytes || !is_printable(short_number_at(value.data))) return false;
  value = {to, static_cast<std::uint32_t>(print_short_number(short_number_at(value.data), point, to) - to), 0};
  return true;
}

// As write_sortable_number(), without printing the number first.
bool make_sort_key_quickly(Cell& value, bool descending, char* const key) {
  constexpr std::int64_t kLimit = 1'000'000'000'000'000'000;
  if (value.size != kShortDecimalBytes) return false;
  const ShortNumber number = short_number_at(value.data);
  if (number.units == 0 || number.units >= kLimit || number.units <= -kLimit) return false;
  std::uint64_t size = std::abs(number.units);
  static constexpr auto kPowers = [] {
    std::array<std::uint64_t, 20> powers{1};
    for (std::size_t at = 1; at < powers.size(); ++at) powers[at] = 10 * powers[at - 1];
    return powers;
  }();
  auto digits = static_cast<std::uint32_t>(std::bit_width(size)) * 1233 >> 12;  // At most one too few.
  digits += size >= kPowers[digits] ? 1 : 0;
  key[0] = number.units < 0 ? 1 : 3;
  key[1] = static_cast<char>(128 + digits - number.scale);
  size *= digits % 2 == 0 ? 1 : 10;
  char* end = key + 2 + (digits + 1) / 2;
  for (; size % 100 == 0; size /= 100) --end;
  for (char* pair = end; size != 0; size /= 100) *--pair = static_cast<char>(1 + size % 100);
  *end++ = 0;
  if (number.units < 0) invert_bytes(key + 1, end);
  if (descending) invert_bytes(key, end);
  value = {key, static_cast<std::uint32_t>(end - key), 0};
  return true;
}

bool finish_sum_quickly(Cell& total, std::uint32_t scale) {
  if (total.size != kSmallTotalBytes || load_unaligned<std::uint64_t>(total.data) == 0) return false;
  if (short_number_at(total.data + kCountBytes).scale != scale || scale > kMostDecimals) return false;
  total = {total.data + kCountBytes, kShortDecimalBytes, 0};
  return true;
}

[[gnu::noinline]] Cell convert_by_rule(Cell value, const Conversion& how, TextPool& pool, Converted& converted) {
  char* buffer = pool.take(conversion_bytes(value, how));
  Precision precision = Precision::kAsAsked;
  const Cell cell = saltjoin::convert(value, how, buffer, precision);
  pool.keep_until(buffer);
  converted.has_rounded |= precision == Precision::kRounded;
  converted.has_overflow |= precision == Precision::kOverflow;
  return cell;
}

// `quickly(cell, space)` converts a cell in place, or gives false. Its text may use `room` bytes of the space.
template <typename Quickly>
Converted convert_all(Arena& arena, std::span<const Cell> values, const Conversion& how, std::size_t room,
                      Quickly quickly) {
  Cell* to = arena.take<Cell>(values.size());
  Converted converted;
  converted.cells = to;
  char* space = arena.take_bytes(values.size() * room);
  TextPool pool(arena);
  for (Cell cell : values) {
    if (quickly(cell, space)) {
      space += room == 0 ? 0 : cell.size;
    } else {
      cell = convert_by_rule(cell, how, pool, converted);
    }
    *to++ = cell;
  }
  return converted;
}

}  // namespace

Converted convert(Arena& arena, Column values, std::uint32_t count, const Conversion& how) {
  using Kind = Conversion::Kind;
  const auto all = [&](std::size_t room, auto quickly) {
    return convert_all(arena, {values, count}, how, room, quickly);
  };
  const bool is_text = how.kind == Kind::kOutputText || how.kind == Kind::kTextForm;
  if (how.kind == Kind::kOutputText && !is_held_as_decimal(how.type)) {
    return all(0, [is_date = how.type == Type::kDate, delimiter = how.format.delimiter](Cell& cell, char* /*space*/) {
      if ((is_date && is_far_date(cell)) || !is_plain_text(cell, delimiter)) return false;
      cell.flags = 0;
      return true;
    });
  }
  if (is_text && how.type == Type::kDecimal && !may_need_escapes(how))
    return all(kShortNumberRoom, [point = how.point](Cell& cell, char* to) { return print_quickly(cell, point, to); });
  if (how.kind == Kind::kSortKey && is_held_as_decimal(how.type) && !is_float(how.type)) {
    return all(kSortableNumberHeadBytes, [descending = how.descending](Cell& cell, char* to) {
      return make_sort_key_quickly(cell, descending, to);
    });
  }
  if (how.kind == Kind::kTotal && !adds_numbers(how.function)) {
    return all(kShortDecimalBytes, [](Cell& cell, char* to) {
      cell = write_decimal({load_unaligned<std::int64_t>(cell.data), 0}, to);
      return true;
    });
  }
  if (how.kind == Kind::kTotal && how.function == Function::kSum && !is_float(how.type))
    return all(0, [scale = how.scale](Cell& cell, char* /*space*/) { return finish_sum_quickly(cell, scale); });
  return all(0, [](Cell& /*cell*/, char* /*space*/) { return false; });
}

}  // namespace saltjoin::cpu
