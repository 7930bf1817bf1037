// The conventions in which a text file is written: what separates, quotes and escapes its fields.
#pragma once

#include "row/cell.hpp"

namespace saltjoin {

enum class QuoteRule : std::uint8_t {
  kNone,
  kSameLine,  // A field is quoted only if its closing quote ends it on the same line.
  kRfc4180,
};

enum class EscapeRule : std::uint8_t {
  kNone,
  kQuoted,  // Inside quotes, a backslash escapes a quote or a backslash, as in Spark's CSV.
  kAll,     // A backslash escapes any byte anywhere, and a field of \N is null, as in PostgreSQL's COPY.
};

// A line feed always ends the field anyway, so it can stand for "one column".
constexpr char kNoDelimiter = '\n';

// A text that a kernel can take by value. Its bytes are packed into words, the first in the lowest bits.
struct ShortText {
  static constexpr std::uint32_t kMostBytes = 16;

  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::uint32_t size = 0;

  SJ_HOST_DEVICE char operator[](std::uint32_t at) const {
    return static_cast<char>((at < 8 ? low : high) >> at % 8 * 8);
  }
  void append(char byte) {
    (size < 8 ? low : high) |= std::uint64_t{static_cast<unsigned char>(byte)} << size % 8 * 8;
    ++size;
  }
  friend bool operator==(const ShortText&, const ShortText&) = default;
};

struct Dialect {
  char delimiter = kNoDelimiter;  // Of a long delimiter, the first byte; between aligned columns, a space.
  QuoteRule quotes = QuoteRule::kRfc4180;
  bool cr_ends_rows = false;
  std::uint32_t max_row_bytes = 0;
  char quote = '"';
  EscapeRule escapes = EscapeRule::kNone;
  bool is_aligned = false;         // Any run of spaces and tabs separates two fields.
  bool trims = false;              // Spaces around a field are no part of it.
  bool keeps_empty_text = false;   // A pair of quotes is an empty text, and not null.
  bool ends_in_delimiter = false;  // Each row has one more field than the input has columns, which must be empty.
  ShortText long_delimiter;
  ShortText comment;
  bool pads_short_rows = false;   // A row may lack its last fields.
  bool keeps_blank_rows = false;  // A row of only delimiters and spaces is good, and lacks all its fields.
  // These three are for the tables that a script declares.
  bool is_declared = false;         // A line is skipped only if it has no delimiter and nothing but spaces.
  bool drops_extra_fields = false;  // A row may have more fields than the table has columns.
  bool is_hives = false;  // Every line is a row, an empty field is an empty text, and only \n and \r name other bytes.

  [[nodiscard]] SJ_HOST_DEVICE bool may_lack_fields() const { return pads_short_rows || keeps_blank_rows; }

  // Whether more than one byte may lie between two fields.
  [[nodiscard]] SJ_HOST_DEVICE bool has_wide_gaps() const { return is_aligned || trims || long_delimiter.size != 0; }

  // Three more bytes that mean something in some dialects. Where one does not, it is given as a double quote.
  [[nodiscard]] SJ_HOST_DEVICE char escape_byte() const { return escapes == EscapeRule::kNone ? '"' : '\\'; }
  [[nodiscard]] SJ_HOST_DEVICE char second_delimiter() const { return is_aligned ? '\t' : '"'; }
  [[nodiscard]] SJ_HOST_DEVICE bool has_rare_structurals() const {
    return escapes != EscapeRule::kNone || is_aligned || quote != '"';
  }
};

}  // namespace saltjoin
