#include "exec/views/text_views.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "cpu/plain_time.hpp"
#include "cpu/vector_loops.hpp"
#include "row/value.hpp"

namespace saltjoin {
namespace {

// Ids often have more digits than read_short_number() takes.
bool read_long_id(Cell field, cpu::ShortNumber& number) {
  constexpr std::uint32_t kLowDigits = 16;
  if (field.size <= kLowDigits || field.size > kLowDigits + 3) return false;
  std::uint64_t value = 0;
  for (std::uint32_t at = 0, digits = field.size - kLowDigits; at < field.size; at += std::exchange(digits, 8)) {
    std::int64_t part = 0;
    if (cpu::read_digits(field.data + at, digits, part) != digits) return false;
    value = value * cpu::kPowersOfTen[8] + part;
  }
  number = {static_cast<std::int64_t>(value), 0};
  return number.units >= 0;
}

constexpr auto kReadDays = []<typename Days>(Cell text, Days& days) {
  Date date{};
  if (!cpu::read_plain_date(text, date)) return false;
  days = static_cast<Days>(day_number(date) - day_number({1970, 1, 1}));
  return true;
};

constexpr auto kReadNanos = [](Cell text, std::int64_t& nanos) {
  std::int64_t seconds = 0;
  return cpu::read_plain_time(text, seconds) && !__builtin_mul_overflow(seconds, kNanosPerSecond, &nanos);
};

// `quickly(field, value)` reads the usual fields, and the cast's own rule all others.
template <typename T, typename Quickly>
const T* parse_fields(std::span<const Cell> fields, const Conversion& how, ColumnView& view, Arena& arena,
                      Quickly quickly) {
  T* const values = arena.take<T>(fields.size());
  std::uint8_t* are_valid = nullptr;
  for (std::size_t row = 0; row < fields.size(); ++row) {
    if (quickly(fields[row], values[row])) continue;
    std::array<char, kLongDecimalBytes> bytes{};
    char* buffer = bytes.data();
    Precision precision = Precision::kAsAsked;
    const Cell value = convert(fields[row], how, buffer, precision);
    if (precision == Precision::kOverflow || (value.flags & kMissing) != 0) return nullptr;
    if (is_null(value)) {
      if (are_valid == nullptr) std::fill_n(are_valid = arena.take<std::uint8_t>(fields.size()), fields.size(), 1);
      values[row] = are_valid[row] = 0;
    } else if (how.declared.type == Type::kDate) {
      values[row] = static_cast<T>(days_since_1970(read_date_cell(value)));
    } else if (value.size == kShortDecimalBytes) {
      values[row] = load_unaligned<T>(value.data);
    } else {
      return nullptr;
    }
  }
  view.are_valid = are_valid;
  return values;
}

// A number that is quick to read is within this bound on both sides of zero.
std::int64_t greatest_units(DeclaredType declared) {
  constexpr std::uint32_t kWordDigits = 18;
  if (declared.bits != 0) return std::numeric_limits<std::int64_t>::max() >> (64 - declared.bits);
  return static_cast<std::int64_t>(power_of_ten(std::min(declared.precision, kWordDigits))) - 1;
}

// `parse(row)` reads a text that is not null, and gives whether it could.
template <typename Parse>
bool parse_all(std::span<const Cell> texts, std::int64_t* units, ColumnView& view, Arena& arena, Parse parse) {
  std::uint8_t* are_valid = nullptr;
  for (std::size_t row = 0; row < texts.size(); ++row) {
    if (parse(row)) [[likely]]
      continue;
    if (!is_null(texts[row])) return false;
    if (are_valid == nullptr) std::fill_n(are_valid = arena.take<std::uint8_t>(texts.size()), texts.size(), 1);
    units[row] = are_valid[row] = 0;
  }
  view.are_valid = are_valid;
  return true;
}

ColumnView parsed_texts(std::span<const Cell> texts, Op conversion, char point, Arena& arena) {
  auto* const units = arena.take<std::int64_t>(texts.size());
  ColumnView view{.layout = ColumnView::Layout::kUnits, .units = units};
  bool is_plain = false;
  if (conversion == Op::kToNumber) {
    const std::span scales(arena.take<std::uint8_t>(texts.size()), texts.size());
    cpu::read_short_numbers(texts, point, units, scales.data());
    const std::uint8_t scale = std::ranges::min(scales);
    view.scale = scale;
    is_plain = scale != cpu::kNotShort &&
               (std::ranges::max(scales) == scale ||
                parse_all(texts, units, view, arena, [=](std::size_t row) { return scales[row] == scale; }));
  } else if (conversion == Op::kToDate) {
    is_plain = parse_all(texts, units, view, arena, [=](std::size_t row) { return kReadDays(texts[row], units[row]); });
  } else {
    is_plain =
        parse_all(texts, units, view, arena, [=](std::size_t row) { return kReadNanos(texts[row], units[row]); });
  }
  return is_plain ? view : ColumnView{};
}

// The conversions that differ only for texts of no plain form count as one.
std::optional<Op> plain_conversion(Op op) {
  if (op == Op::kToNumber || op == Op::kToOrderedNumber) return Op::kToNumber;
  if (op == Op::kToTimestamp || op == Op::kToZonedTimestamp) return Op::kToTimestamp;
  return op == Op::kToDate ? std::optional(op) : std::nullopt;
}

}  // namespace

bool is_parsed_column(const Expression& node) {
  return plain_conversion(node.op) && node.operands[0].op == Op::kColumn && is_textual(node.operands[0].type);
}

bool has_parsed_column(const Expression& expression) {
  return is_parsed_column(expression) || std::ranges::any_of(expression.operands, has_parsed_column);
}

std::optional<ColumnView> parse_once(ViewBatch& rows, std::uint32_t column, Op conversion, char point, Arena& arena) {
  if (rows.columns[column].layout != ColumnView::Layout::kCells) return std::nullopt;
  conversion = plain_conversion(conversion).value_or(conversion);
  auto texts = std::ranges::find_if(
      rows.parsed, [&](const ParsedTexts& own) { return own.column == column && own.conversion == conversion; });
  if (texts == rows.parsed.end()) {
    const ColumnView values = parsed_texts({rows.columns[column].cells, rows.count}, conversion, point, arena);
    texts = rows.parsed.insert(texts, {column, conversion, values});
  }
  return texts->values.units != nullptr ? std::optional(texts->values) : std::nullopt;
}

std::optional<ColumnView> numbers_at_finest_scale(std::span<const Cell> texts, char point, Arena& arena) {
  auto* const units = arena.take<std::int64_t>(texts.size());
  const std::span scales(arena.take<std::uint8_t>(texts.size()), texts.size());
  cpu::read_short_numbers(texts, point, units, scales.data());
  std::uint8_t finest = 0;
  for (const std::uint8_t scale : scales) finest = std::max<std::uint8_t>(finest, scale != cpu::kNotShort ? scale : 0);
  ColumnView view{.layout = ColumnView::Layout::kUnits, .units = units, .scale = finest};
  const bool is_plain = parse_all(texts, units, view, arena, [=](std::size_t row) {
    return scales[row] != cpu::kNotShort &&
           !__builtin_mul_overflow(units[row], cpu::kPowersOfTen[finest - scales[row]], &units[row]);
  });
  return is_plain ? std::optional(view) : std::nullopt;
}

// A text's size and flags lie above its seven bytes. A text that shares a place with another gives up for all.
std::optional<ColumnView> codes_of_texts(std::span<const Cell> texts, Arena& arena) {
  constexpr std::uint32_t kMostEntries = 16;
  constexpr std::uint64_t kFree = ~std::uint64_t{0};
  constexpr int kPlaceBits = 10;
  std::array<std::uint64_t, kMostEntries + 1> words{kFree};
  std::array<std::uint8_t, 1 << kPlaceBits> places{};
  Cell* const entries = arena.take<Cell>(kMostEntries);
  auto* const codes = arena.take<std::int32_t>(texts.size());
  std::uint32_t count = 0;
  for (std::size_t row = 0; row < texts.size(); ++row) {
    const Cell text = texts[row];
    if (text.size >= 8 || text.flags > kNull) return std::nullopt;
    const std::uint64_t word =
        (text.size == 0 ? 0 : load_word(text.data, text.size)) | std::uint64_t{text.flags << 3 | text.size} << 56;
    std::uint8_t& place = places[word * 0x9E3779B97F4A7C15U >> (64 - kPlaceBits)];
    if (words[place] != word) [[unlikely]] {
      if (place != 0 || count == kMostEntries) return std::nullopt;
      entries[count] = text;
      words[place = ++count] = word;
    }
    codes[row] = place - 1;
  }
  return ColumnView{.layout = ColumnView::Layout::kCodes, .cells = entries, .words = codes, .entries = count};
}

std::optional<ColumnView> view_of_fields(std::span<const Cell> fields, const Conversion& how, Arena& arena) {
  const DeclaredType declared = how.declared;
  ColumnView view{.layout = ColumnView::Layout::kUnits};
  if (declared.type == Type::kDecimal && declared.scale <= kMostDecimals) {
    view.scale = declared.scale;
    const auto read = [point = how.point, scale = declared.scale, most = greatest_units(declared)](
                          Cell field, std::int64_t& units) {
      cpu::ShortNumber number{};
      return (cpu::read_short_number(field, point, number) || read_long_id(field, number)) &&
             scale - number.scale < cpu::kPowersOfTen.size() &&
             !__builtin_mul_overflow(number.units, cpu::kPowersOfTen[scale - number.scale], &units) && units <= most &&
             units >= -most;
    };
    view.units = parse_fields<std::int64_t>(fields, how, view, arena, read);
  } else if (is_timestamp(declared.type)) {
    view.units = parse_fields<std::int64_t>(fields, how, view, arena, kReadNanos);
  } else if (declared.type == Type::kDate) {
    view.layout = ColumnView::Layout::kDays;
    view.words = parse_fields<std::int32_t>(fields, how, view, arena, kReadDays);
  }
  return view.units != nullptr || view.words != nullptr ? std::optional(view) : std::nullopt;
}

}  // namespace saltjoin
