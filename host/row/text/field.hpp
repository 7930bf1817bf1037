// A field as it lies in an input's text, and how its value is read from there.
#pragma once

#include "row/text/dialect.hpp"

namespace saltjoin {

// A span of the text, without the field's quotes.
struct Field {
  std::uint32_t begin;
  std::uint32_t end;
  bool quoted;
  // It may hold a quote, an escape, a line end or some delimiter. If not, its bytes are its value, and need no quotes.
  bool special;
  bool is_absent;  // The row or its file has no such field. It is empty, and null in every dialect.
};

SJ_HOST_DEVICE inline Field absent_field() { return {0, 0, false, false, true}; }

SJ_HOST_DEVICE inline bool is_null_marker(const char* text, Field field, const Dialect& dialect) {
  return dialect.escapes == EscapeRule::kAll && !field.quoted && field.end - field.begin == 2 &&
         text[field.begin] == '\\' && text[field.begin + 1] == 'N';
}

SJ_HOST_DEVICE inline bool is_empty_text(Field field, const Dialect& dialect) {
  return field.begin == field.end && (dialect.is_hives ? !field.is_absent : dialect.keeps_empty_text && field.quoted);
}

// Gives the bytes of a field's value, with doubled quotes and escapes decoded. The null marker has none.
class FieldDecoder {
 public:
  SJ_HOST_DEVICE FieldDecoder(const char* text, Field field, const Dialect& dialect)
      : next_(text + (is_null_marker(text, field, dialect) ? field.end : field.begin)),
        end_(text + field.end),
        quoted_(field.quoted),
        quote_(dialect.quote),
        escapes_(dialect.escapes),
        is_hives_(dialect.is_hives) {}

  [[nodiscard]] SJ_HOST_DEVICE bool has_more() const { return next_ < end_; }

  SJ_HOST_DEVICE char take() {
    const char byte = *next_++;
    if (byte == '\\' && has_more()) {
      if (escapes_ == EscapeRule::kAll) return escaped(*next_++);
      if (escapes_ == EscapeRule::kQuoted && quoted_ && (*next_ == quote_ || *next_ == '\\')) return *next_++;
    }
    if (byte == quote_ && quoted_) ++next_;
    return byte;
  }

 private:
  [[nodiscard]] SJ_HOST_DEVICE char escaped(char byte) const {
    if (is_hives_ && byte != 'n' && byte != 'r') return byte;
    switch (byte) {
      case 't': return '\t';
      case 'n': return '\n';
      case 'r': return '\r';
      case 'b': return '\b';
      case 'f': return '\f';
      case 'v': return '\v';
      case '0': return '\0';
      default: return byte;
    }
  }

  const char* next_;
  const char* end_;
  bool quoted_;
  char quote_;
  EscapeRule escapes_;
  bool is_hives_;
};

// Writes the field's value, which is no longer than the field, and gives its length.
SJ_HOST_DEVICE inline std::uint32_t decode_field(const char* text, Field field, const Dialect& dialect, char* to) {
  std::uint32_t size = 0;
  for (FieldDecoder bytes(text, field, dialect); bytes.has_more();) to[size++] = bytes.take();
  return size;
}

SJ_HOST_DEVICE inline bool field_equals(const char* text, Field field, const Dialect& dialect, Cell value) {
  std::uint32_t size = 0;
  for (FieldDecoder bytes(text, field, dialect); bytes.has_more(); ++size) {
    if (size == value.size || value.data[size] != bytes.take()) return false;
  }
  return size == value.size;
}

}  // namespace saltjoin
