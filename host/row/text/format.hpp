// How a value is written to a text output: when it is quoted, and what is escaped.
#pragma once

#include "row/text/split.hpp"

namespace saltjoin {

struct Format {
  char delimiter = ',';
  bool quotes = true;
  bool only_field = false;  // The row has no other field. An empty one is then quoted, or it would be an empty line.
  EscapeRule escapes = EscapeRule::kNone;
  bool has_null_text = false;
  bool is_declared = false;  // It is a table's. Its readers know any quotes that it has, and take \t for a letter.
  ShortText null_text;       // Of --out-null, with any quotes that it needs.

  // Whether a null is written as `null_text` or as \N, and not as it came.
  [[nodiscard]] SJ_HOST_DEVICE bool marks_nulls() const { return has_null_text || escapes == EscapeRule::kAll; }
  // Hadoop's readers know no quotes, so with their delimiters a field is quoted as seldom as can be.
  [[nodiscard]] SJ_HOST_DEVICE bool for_hadoop() const {
    return !is_declared && (delimiter == '\t' || delimiter == '\x01');
  }
  [[nodiscard]] SJ_HOST_DEVICE bool may_quote() const { return quotes && escapes != EscapeRule::kAll; }
  friend bool operator==(const Format&, const Format&) = default;
};

// How one field will be written. It is measured first, so that its space can be allocated.
struct OutputField {
  enum class Style : std::uint8_t { kBare, kQuoted, kNullMarker };

  std::uint32_t size;
  std::uint32_t flags;  // CellFlag
  Style style;
  bool is_in_input;  // The input has these very bytes, with or without the quotes there, so they need no copy.

  // Where they are then.
  [[nodiscard]] SJ_HOST_DEVICE std::uint32_t begin_in_input(Field field) const {
    return field.begin - (style == Style::kQuoted ? 1 : 0);
  }
};

SJ_HOST_DEVICE inline OutputField null_marker(const Format& format) {
  return {format.has_null_text ? format.null_text.size : 2, 0, OutputField::Style::kNullMarker, false};
}

// What a value holds of the bytes that decide how it is written.
struct ValueBytes {
  std::uint32_t size = 0;
  std::uint32_t quotes = 0;
  std::uint32_t backslashes = 0;
  bool has_line_end = false;
  bool has_delimiter = false;
  bool looks_quoted = false;

  SJ_HOST_DEVICE void add(char byte, char delimiter) {
    ++size;
    quotes += byte == '"' ? 1 : 0;
    backslashes += byte == '\\' ? 1 : 0;
    has_line_end |= byte == '\n' || byte == '\r';
    has_delimiter |= byte == delimiter;
  }

  [[nodiscard]] SJ_HOST_DEVICE OutputField written_as(Format format) const {
    const bool splits = has_line_end || has_delimiter;
    const bool is_empty_line = size == 0 && format.only_field;
    if (!format.quotes || !(splits || is_empty_line || (format.for_hadoop() ? looks_quoted : quotes != 0))) {
      return {size, splits ? kUnwritable : 0U, OutputField::Style::kBare, false};
    }
    return {size + quotes + (format.escapes == EscapeRule::kQuoted ? backslashes : 0) + 2,
            has_line_end && format.for_hadoop() ? kHoldsLineEnd : 0U, OutputField::Style::kQuoted, false};
  }
};

// What follows the backslash for this byte under EscapeRule::kAll, or -1 if it is written as it is.
SJ_HOST_DEVICE inline int escape_for(char byte, const Format& format) {
  if (byte == '\t' && !format.is_declared) return 't';
  if (byte == '\n') return 'n';
  if (byte == '\r') return 'r';
  return byte == '\\' || byte == format.delimiter ? static_cast<unsigned char>(byte) : -1;
}

// The slow way, for a field that is read or written with other escapes than doubled quotes.
SJ_HOST_DEVICE inline OutputField measure_decoded(FieldDecoder decoder, Format format) {
  ValueBytes value;
  std::uint32_t escapes = 0;
  for (bool begins_with_quote = false; decoder.has_more();) {
    const char byte = decoder.take();
    begins_with_quote |= value.size == 0 && byte == '"';
    value.looks_quoted = begins_with_quote && byte == '"';
    value.add(byte, format.delimiter);
    if (format.escapes == EscapeRule::kAll && escape_for(byte, format) >= 0) ++escapes;
  }
  if (format.escapes == EscapeRule::kAll) return {value.size + escapes, 0, OutputField::Style::kBare, false};
  return value.written_as(format);
}

// For a field that is special and not empty.
SJ_HOST_DEVICE inline OutputField measure_special(const char* text, Field field, const Dialect& dialect,
                                                  Format format) {
  const std::uint32_t raw_size = field.end - field.begin;
  ValueBytes value;
  for (std::uint32_t at = field.begin; at < field.end; ++at) value.add(text[at], format.delimiter);
  if (dialect.quote != '"' || (dialect.escapes != EscapeRule::kNone && value.backslashes != 0)) {
    return measure_decoded({text, field, dialect}, format);
  }
  value.looks_quoted = text[field.begin] == '"' && text[field.end - 1] == '"';
  if (field.quoted) value.size -= value.quotes /= 2;
  OutputField output = value.written_as(format);
  output.is_in_input =
      output.style == OutputField::Style::kBare
          ? output.size == raw_size
          : field.quoted && (format.escapes == EscapeRule::kNone || value.quotes + value.backslashes == 0);
  return output;
}

// Does not look for nulls.
SJ_HOST_DEVICE inline OutputField measure_field(const char* text, Field field, const Dialect& dialect, Format format) {
  if (format.escapes == EscapeRule::kAll) return measure_decoded({text, field, dialect}, format);
  if (field.begin == field.end) {
    const bool is_quoted = format.quotes && (format.only_field || is_empty_text(field, dialect));
    return is_quoted ? OutputField{2, 0, OutputField::Style::kQuoted, field.quoted && dialect.quote == '"'}
                     : OutputField{0, 0, OutputField::Style::kBare, true};
  }
  if (field.special) return measure_special(text, field, dialect, format);
  return {field.end - field.begin, 0, OutputField::Style::kBare, true};
}

// Returns the end of what it wrote.
SJ_HOST_DEVICE inline char* write_field(const char* text, Field field, const Dialect& dialect, Format format,
                                        OutputField output, char* to) {
  if (output.is_in_input) return copy_cell(to, {text + output.begin_in_input(field), output.size, 0});
  FieldDecoder decoder(text, field, dialect);
  if (output.style == OutputField::Style::kNullMarker) {
    for (std::uint32_t at = 0; at < output.size; ++at) *to++ = format.has_null_text ? format.null_text[at] : "\\N"[at];
  } else if (output.style == OutputField::Style::kQuoted) {
    const char escape = format.escapes == EscapeRule::kQuoted ? '\\' : '"';
    for (*to++ = '"'; decoder.has_more();) {
      const char byte = decoder.take();
      if (byte == '"' || byte == escape) *to++ = escape;
      *to++ = byte;
    }
    *to++ = '"';
  } else {
    while (decoder.has_more()) {
      const char byte = decoder.take();
      const int escape = format.escapes == EscapeRule::kAll ? escape_for(byte, format) : -1;
      if (escape >= 0) *to++ = '\\';
      *to++ = escape >= 0 ? static_cast<char>(escape) : byte;
    }
  }
  return to;
}

// Readers skip a row of nothing but spaces and delimiters, so such a row is written with its first field in quotes.
constexpr std::uint32_t kBlankRowQuotes = 2;

SJ_HOST_DEVICE inline bool looks_blank(Cell text, char delimiter) {
  for (std::uint32_t at = 0; at < text.size; ++at) {
    if (text.data[at] != ' ' && text.data[at] != delimiter) return false;
  }
  return true;
}

// `line` is such a row with its line end, and has room for the quotes after that. Returns its new end.
SJ_HOST_DEVICE inline char* quote_blank_row(char* line, char* end, char delimiter) {
  char* field_end = line;
  while (*field_end != delimiter && *field_end != '\n') ++field_end;
  for (char* from = end; from != field_end; --from) from[kBlankRowQuotes - 1] = from[-1];
  for (char* to = line + 1; to <= field_end; ++to) *to = ' ';
  *line = field_end[1] = '"';
  return end + kBlankRowQuotes;
}

// Writes a value that is no field of a text input, such as a name or a total. A null is an empty field or the null
// marker, so an empty text is written in quotes where there are any. `allocate(size)` gives a buffer if the bytes must
// change, and is asked for at most twice their size and 2, or for the marker.
template <typename Allocate>
SJ_HOST_DEVICE Cell format_value(Cell value, Format format, Allocate allocate) {
  if (value.size == 0 && !is_null(value)) format.only_field = true;
  const Field field{0, value.size, false, true};
  const Dialect verbatim;
  const OutputField output =
      is_null(value) && format.marks_nulls() ? null_marker(format) : measure_field(value.data, field, verbatim, format);
  if (output.size == value.size) return {value.data, output.size, output.flags};
  char* to = allocate(output.size);
  write_field(value.data, field, verbatim, format, output, to);
  return {to, output.size, output.flags};
}

}  // namespace saltjoin
