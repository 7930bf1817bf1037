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

// As write_sortable_number() has it: a sign, a magnitude, and the digits in pairs without the zeros at their end.
bool make_sort_key_quickly(Cell& value, bool is_descending, char* to) {
  constexpr std::uint64_t kWordValues = kPowersOfTen[8];
  constexpr std::uint32_t kDigits = 24;
  if (value.size != kShortDecimalBytes) return false;
  const auto units = load_unaligned<std::int64_t>(value.data);
  const auto scale = static_cast<unsigned char>(value.data[kShortDecimalBytes - 1]);
  if (units == 0 || scale >= kMostPrintedDigits) return false;
  const std::uint64_t size = units < 0 ? 0 - static_cast<std::uint64_t>(units) : units;
  const std::array<std::uint64_t, 4> words{digits_of_value(size / kWordValues / kWordValues),
                                           digits_of_value(size / kWordValues % kWordValues),
                                           digits_of_value(size % kWordValues), 0};
  const std::uint32_t low = words[0] != 0 ? 0 : words[1] != 0 ? 1 : 2;
  const std::uint32_t high = words[2] != 0 ? 2 : words[1] != 0 ? 1 : 0;
  const std::uint32_t first = 8 * low + std::countr_zero(words[low]) / 8;
  const std::uint32_t last = 8 * high + 8 - std::countl_zero(words[high]) / 8;
  const char* const digits = reinterpret_cast<const char*>(words.data());
  const char flip = (units < 0) != is_descending ? '\xFF' : '\0';
  char* end = to;
  *end++ = static_cast<char>((units < 0 ? 1 : 3) ^ (is_descending ? 0xFF : 0));
  *end++ = static_cast<char>((kDigits - first - scale + 128) ^ flip);
  for (std::uint32_t at = first; at < last; at += 2)
    *end++ = static_cast<char>((1 + 10 * digits[at] + digits[at + 1]) ^ flip);
  *end++ = flip;
  value = {to, static_cast<std::uint32_t>(end - to), 0};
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
    return all(kShortNumberRoom, [descending = how.descending](Cell& cell, char* to) {
      return make_sort_key_quickly(cell, descending, to);
    });
  }
  if (how.kind == Kind::kKey && is_held_as_decimal(how.type) && !is_float(how.type)) {
    return all(0, [](Cell& cell, char* /*space*/) {
      return cell.size == kShortDecimalBytes && short_number_at(cell.data).scale == 0;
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
