// Conversions of one value to another form: to output text, to a join key, to a sort key, and from a running total to
// its result. Both engines apply them to whole columns.
#pragma once

#include "row/format.hpp"
#include "row/key.hpp"
#include "row/sort_key.hpp"
#include "row/total_value.hpp"
#include "row/type.hpp"

namespace saltjoin {

struct Conversion {
  enum class Kind : std::uint8_t {
    kOutputText,  // The value as `format` writes it.
    kKey,         // Its text form, after `normalization`.
    kSortKey,     // Bytes that sort as the value does, or in reverse, with nulls least.
    kTotal,       // A Total becomes the Decimal that `function` makes of it.
  };

  Kind kind = Kind::kOutputText;
  Type type = Type::kUntyped;
  char point = '.';
  Format format;
  bool null_is_missing = false;  // For output text: a null, like a missing side, gives way to --fill.
  KeyNormalization normalization;
  bool as_number = false;  // For a sort key: text is compared as the number that it spells.
  bool descending = false;
  Function function = Function::kCount;
  std::uint32_t scale = 0;
  char thousands = 0;  // With `as_number`: the separator that the text may hold.
};

// Space that convert() may use for this value. Most text needs no rewriting, and then uses none of it.
SJ_HOST_DEVICE inline std::uint64_t conversion_bytes(Cell value, const Conversion& how) {
  if (how.kind == Conversion::Kind::kTotal) return kLongDecimalBytes;
  const bool is_decimal = how.type == Type::kDecimal;
  const std::uint64_t text = is_decimal ? kMostDecimalTextBytes : value.size;
  const bool may_expand = how.kind == Conversion::Kind::kKey && how.normalization.numeric && !is_decimal;
  return (is_decimal ? text : 0) + 2 * text + kSortableNumberHeadBytes + (may_expand ? kMostExponentZeros : 0);
}

// `buffer` has conversion_bytes(), and is moved past what was used. `precision` is set by a total alone.
SJ_HOST_DEVICE inline Cell convert(Cell value, const Conversion& how, char*& buffer, Precision& precision) {
  const auto take = [&buffer](std::uint32_t size) { return (buffer += size) - size; };
  if (how.kind == Conversion::Kind::kTotal) {
    Total total{};
    Wide wide{};
    add_total(total, value, OwnWide{&wide});
    if (adds_numbers(how.function) && total.count == 0) return as_null(value);
    const Fitted result = value_of_total(total, wide, how.function, how.scale);
    precision = result.precision;
    return write_decimal(result.value, take(kLongDecimalBytes));
  }
  const bool is_decimal = how.type == Type::kDecimal;
  if (is_decimal && !is_null(value)) value = print_decimal(read_decimal(value), how.point, take(kMostDecimalTextBytes));
  if (how.kind == Conversion::Kind::kKey) return is_null(value) ? value : normalized(value, how.normalization, take);
  if (how.kind == Conversion::Kind::kOutputText) {
    return is_null(value) && how.null_is_missing ? Cell{value.data, 0, kMissing}
                                                 : format_value(value, how.format, take);
  }
  char* const key = buffer;
  buffer = is_decimal || how.as_number ? write_sortable_number(key, value, how.point, how.thousands)
                                       : write_sortable(key, value);
  if (how.descending) invert_bytes(key, buffer);
  return {key, static_cast<std::uint32_t>(buffer - key), 0};
}

}  // namespace saltjoin
