// How an input's field is written to an output.
#pragma once

#include "row/split.hpp"

namespace saltjoin {

struct Format {
  char delimiter = ',';
  bool quotes = true;
  bool only_field = false;  // An empty one is then quoted, or it would be an empty line.

  [[nodiscard]] SJ_HOST_DEVICE bool for_hadoop() const { return delimiter == '\t' || delimiter == '\x01'; }
  friend bool operator==(const Format&, const Format&) = default;
};

struct FieldShape {
  std::uint32_t size;   // When written.
  std::uint32_t flags;  // CellFlag
  bool quoted;          // When written.
  bool as_it_came;      // The written bytes are in the input already, with or without the quotes there.
};

SJ_HOST_DEVICE inline FieldShape shape_of(const char* text, Field field, Format format) {
  const std::uint32_t raw_size = field.end - field.begin;
  if (raw_size == 0 && format.only_field && format.quotes) return {2, 0, true, field.quoted};
  if (!field.special) return {raw_size, 0, false, true};

  std::uint32_t quotes = 0;
  bool line_end = false;
  bool delimiter = false;
  for (std::uint32_t at = field.begin; at < field.end; ++at) {
    quotes += text[at] == '"' ? 1 : 0;
    line_end |= text[at] == '\n' || text[at] == '\r';
    delimiter |= text[at] == format.delimiter;
  }
  if (field.quoted) quotes /= 2;
  const std::uint32_t size = field.quoted ? raw_size - quotes : raw_size;
  const bool looks_quoted = quotes != 0 && text[field.begin] == '"' && text[field.end - 1] == '"';
  if (format.quotes && (line_end || delimiter || (format.for_hadoop() ? looks_quoted : quotes != 0))) {
    return {size + quotes + 2, line_end && format.for_hadoop() ? kHoldsLineEnd : 0U, true, field.quoted};
  }
  return {size, line_end || delimiter ? kUnwritable : 0U, false, size == raw_size};
}

// Returns the end of what it wrote.
SJ_HOST_DEVICE inline char* write_field(const char* text, Field field, FieldShape shape, char* to) {
  if (shape.as_it_came) return copy_cell(to, {text + field.begin - (shape.quoted ? 1 : 0), shape.size, 0});
  if (!shape.quoted) return to + unquote(text, field, to);
  *to++ = '"';
  for (std::uint32_t at = field.begin; at < field.end; ++at) {
    if (text[at] == '"') *to++ = '"';
    *to++ = text[at];
  }
  *to++ = '"';
  return to;
}

// Writes a value that is no field of an input, such as a name or a total. A null is an empty field, so an empty text
// is written in quotes. `allocate(size)` gives a buffer if the bytes must change.
template <typename Allocate>
SJ_HOST_DEVICE Cell format_value(Cell value, Format format, Allocate allocate) {
  if (value.size == 0 && !is_null(value)) format.only_field = true;
  const Field field{0, value.size, false, true};
  const FieldShape shape = shape_of(value.data, field, format);
  if (shape.as_it_came) return {value.data, shape.size, shape.flags};
  char* to = allocate(shape.size);
  write_field(value.data, field, shape, to);
  return {to, shape.size, shape.flags};
}

}  // namespace saltjoin
