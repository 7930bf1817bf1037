// Conversions of one value to another form: to output text, to a join key, to a sort key, and from a running total to
// its result. Both engines apply them to whole columns.
#pragma once

#include "row/cast.hpp"
#include "row/key/key.hpp"
#include "row/key/sort_key.hpp"
#include "row/number/total_value.hpp"
#include "row/text/format.hpp"
#include "row/text_form.hpp"
#include "row/time/date_cell.hpp"

namespace saltjoin {

struct Conversion {
  enum class Kind : std::uint8_t {
    kOutputText,  // The value as `format` writes it.
    kTextForm,    // Its text form, unquoted. A null stays one.
    kKey,         // Equal values become equal bytes, and a text gets its `normalization`.
    kCast,        // A field becomes a value of the `declared` type.
    kSortKey,     // Bytes that sort as the value does, or in reverse, with nulls least.
    kTotal,       // A Total becomes the Decimal that `function` makes of it.
  };

  Kind kind = Kind::kOutputText;
  Type type = Type::kUntyped;
  char point = '.';
  Format format;
  // For both kinds of text: whether a missing side's value, and a null, give way to --fill.
  bool fills_missing = false;
  bool fills_null = false;
  KeyNormalization normalization;
  bool descending = false;
  Function function = Function::kCount;
  std::uint32_t scale = 0;
  DeclaredType declared;
};

// Space that convert() may use for this value. Most text needs no rewriting, and then uses none of it.
SJ_HOST_DEVICE inline std::uint64_t conversion_bytes(Cell value, const Conversion& how) {
  if (how.kind == Conversion::Kind::kTotal || how.kind == Conversion::Kind::kCast) return kLongDecimalBytes;
  const bool is_decimal = is_held_as_decimal(how.type);
  const bool is_printed = is_decimal || (how.type == Type::kDate && is_far_date(value));
  const std::uint64_t text = is_printed ? kMostDecimalTextBytes : value.size;
  const bool may_expand = how.kind == Conversion::Kind::kKey && how.normalization.numeric && !is_decimal;
  return (is_printed ? text : 0) + 2 * text + kSortableNumberHeadBytes + how.format.null_text.size +
         (may_expand ? kMostExponentZeros : 0);
}

// `to` has space for kLongDecimalBytes.
SJ_HOST_DEVICE inline Cell finish_total(Cell partial, const Conversion& how, char* to, Precision& precision) {
  const auto count = load_unaligned<std::uint64_t>(partial.data);
  if (!adds_numbers(how.function)) return write_decimal({count, 0}, to);
  if (count == 0) return as_null(partial);
  if (is_float(how.type)) {
    const auto floats = load_unaligned<FloatTotal>(partial.data);
    return write_decimal({floats.divided_by(how.function == Function::kAvg ? count : 1), 0}, to);
  }
  Total total{};
  Wide wide{};
  add_total(total, partial, OwnWide{&wide});
  const Fitted result = value_of_total(total, wide, how.function, how.scale);
  precision = result.precision;
  return write_decimal(result.value, to);
}

// Whether the text of a number or a timestamp could hold the output's delimiter.
SJ_HOST_DEVICE inline bool may_need_escapes(const Conversion& how) {
  const char delimiter = how.format.delimiter;
  return delimiter == how.point || (delimiter != ',' && delimiter != '\t' && delimiter != ';' && delimiter != '|');
}

// `buffer` has conversion_bytes(), and is moved past what was used. `precision` is set by a total, and to
// kOverflow by a field that does not fit.
SJ_HOST_DEVICE inline Cell convert(Cell value, const Conversion& how, char*& buffer, Precision& precision) {
  const auto take = [&buffer](std::uint32_t size) { return (buffer += size) - size; };
  if (how.kind == Conversion::Kind::kTotal) return finish_total(value, how, take(kLongDecimalBytes), precision);
  if (how.kind == Conversion::Kind::kCast) {
    if (value.size == 0 || !has_value(value, Type::kUntyped)) return as_null(value);
    if (!cast_field(value, how.declared, how.point, take(kLongDecimalBytes))) precision = Precision::kOverflow;
    return value;
  }
  const bool is_text = how.kind == Conversion::Kind::kOutputText || how.kind == Conversion::Kind::kTextForm;
  const bool is_decimal = is_held_as_decimal(how.type);
  if (is_decimal && !is_null(value)) {
    Decimal held = read_decimal(value);
    if (is_text) {
      value = text_form(held, how.type, how.point, take(kMostDecimalTextBytes));
      if (!may_need_escapes(how)) return value;
    } else {
      if (is_float(how.type)) held.units = without_negative_zero(static_cast<std::int64_t>(held.units));
      if (how.kind == Conversion::Kind::kKey) return write_decimal(reduced(held), take(kLongDecimalBytes));
      value = print_decimal(held, how.point, take(kMostDecimalTextBytes));
    }
  }
  if (how.kind == Conversion::Kind::kKey) return is_null(value) ? value : normalized(value, how.normalization, take);
  if (is_text) {
    if (how.type == Type::kDate && is_far_date(value))
      value = print_far_date(read_far_date(value), take(kMostDecimalTextBytes));
    const bool is_filled = (value.flags & kMissing) != 0 ? how.fills_missing : is_null(value) && how.fills_null;
    if (is_filled) return {value.data, 0, kMissing};
    if (how.kind == Conversion::Kind::kTextForm) return is_null(value) ? as_null(value) : value;
    return format_value(value, how.format, take);
  }
  char* const key = buffer;
  Number number{};
  const bool is_number = is_decimal && read_number(value, how.point, number);
  buffer = is_number ? write_sortable_number(key, number) : write_sortable(key, value);
  if (how.descending) invert_bytes(key, buffer);
  return {key, static_cast<std::uint32_t>(buffer - key), 0};
}

}  // namespace saltjoin
