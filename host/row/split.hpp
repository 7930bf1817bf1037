// The grammar of a row: where it ends, where its fields are, and what is wrong with it.
#pragma once

#include "row/cell.hpp"

namespace saltjoin {

enum class QuoteRule : std::uint8_t {
  kNone,
  kSameLine,  // A field is quoted only if its closing quote ends it on the same line.
  kRfc4180,
};

// A line feed always ends the field anyway, so it can stand for "one column".
constexpr char kNoDelimiter = '\n';

struct Dialect {
  char delimiter = kNoDelimiter;
  QuoteRule quotes = QuoteRule::kRfc4180;
  bool cr_ends_rows = false;
  std::uint32_t max_row_bytes = 0;
};

// Whole lines, under 3 GB. Only the last text of a file may stop without a line end.
struct Text {
  const char* data;
  std::uint32_t size;
  bool ends_file;
};

// The span excludes the field's quotes.
struct Field {
  std::uint32_t begin;
  std::uint32_t end;
  bool quoted;
  bool special;  // It holds a byte that the finder stops at.
};

enum class Verdict : std::uint8_t {
  kGood,
  kBlank,
  kIncomplete,  // A quote is open where the text stops, and the file goes on.
  kWrongWidth,
  kRepeatsHeader,
  kTextAfterQuote,
  kOpenQuote,
  kTooLong,
};

SJ_HOST_DEVICE inline bool is_fault(Verdict verdict) { return verdict >= Verdict::kWrongWidth; }

// After a quote fault, `end`, `next` and `lines` are those of the row's first line.
struct Split {
  std::uint32_t end;   // Before the line end.
  std::uint32_t next;  // After it.
  std::uint32_t lines;
  std::uint32_t fields;
  std::uint32_t last_quoted_line;  // Where the last line that began inside quotes starts; 0 if none did.
  Verdict verdict;
};

// A finder gives the first position from `at` on that holds the delimiter, a quote, CR or LF, or else the text's size.
// It may also stop at other bytes. This one looks at each byte in turn.
struct ByteFinder {
  Text text;
  char delimiter;
  char other_delimiters[2];  // NOLINT(modernize-avoid-c-arrays): std::array does not run on the device.

  SJ_HOST_DEVICE std::uint32_t operator()(std::uint32_t at) const {
    for (; at < text.size; ++at) {
      const char byte = text.data[at];
      if (byte == delimiter || byte == '"' || byte == '\n' || byte == '\r') break;
      if (byte == other_delimiters[0] || byte == other_delimiters[1]) break;
    }
    return at;
  }
};

// 0 if no line end is at `at`, which is inside the text.
SJ_HOST_DEVICE inline std::uint32_t line_end_size(Text text, std::uint32_t at, bool cr_ends_rows) {
  if (text.data[at] == '\n') return 1;
  if (text.data[at] != '\r') return 0;
  if (at + 1 < text.size && text.data[at + 1] == '\n') return 2;
  return cr_ends_rows ? 1 : 0;
}

struct IgnoreField {
  SJ_HOST_DEVICE void operator()(std::uint32_t /*index*/, Field /*field*/) const {}
};

template <typename Finder>
class RowSplitter {
 public:
  SJ_HOST_DEVICE RowSplitter(Text text, Dialect dialect, Finder finder)
      : text_(text), dialect_(dialect), find_(finder) {}

  // Calls on_field(index, Field) for the fields of the row at `begin`. Knows nothing of widths and headers.
  //
  // If the row's first line ends inside quotes, the lines up to `quoted_until` are passed over unread: the caller
  // knows that they end so too. Fields and lines are then not counted, but a run of bad rows takes linear time.
  template <typename OnField>
  SJ_HOST_DEVICE Split split(std::uint32_t begin, OnField on_field, std::uint32_t quoted_until = 0) {
    const std::uint32_t limit = begin + dialect_.max_row_bytes;
    Split row{0, 0, 1, 0, 0, Verdict::kGood};
    for (std::uint32_t at = begin;; at = row.end + 1) {
      Field field{};
      if (opens_quote(at, limit) && read_quoted(at, limit, quoted_until, field, row)) {
        if (row.verdict != Verdict::kGood) return first_line_only(begin, row);
        row.end = field.end + 1;
      } else {
        field = read_plain(at);
        row.end = field.end;
      }
      on_field(row.fields++, field);
      if (row.end == text_.size) {
        row.next = row.end;
        break;
      }
      const std::uint32_t line_end = line_end_size(text_, row.end, dialect_.cr_ends_rows);
      row.next = row.end + line_end;
      if (line_end != 0) break;
    }
    if (row.end > limit) {
      row.verdict = Verdict::kTooLong;
    } else if (is_blank(begin, row.end)) {
      row.verdict = Verdict::kBlank;
    }
    return row;
  }

  // Whether a line that begins inside quotes also ends inside quotes. The text is that one line, and not a file's end.
  SJ_HOST_DEVICE bool stays_quoted(std::uint32_t begin) {
    Split row{};
    Field field{};
    const std::uint32_t close = closing_quote(begin, text_.size, 0, field, row);
    if (close == text_.size) return true;
    if (close + 1 == text_.size || text_.data[close + 1] != dialect_.delimiter) return false;
    return split(close + 2, IgnoreField{}).verdict == Verdict::kIncomplete;
  }

  SJ_HOST_DEVICE bool is_blank(std::uint32_t begin, std::uint32_t end) const {
    for (std::uint32_t at = begin; at < end; ++at) {
      if (text_.data[at] != ' ' && text_.data[at] != dialect_.delimiter) return false;
    }
    return true;
  }

 private:
  SJ_HOST_DEVICE bool opens_quote(std::uint32_t at, std::uint32_t limit) const {
    return at < text_.size && text_.data[at] == '"' && dialect_.quotes != QuoteRule::kNone && at < limit;
  }

  SJ_HOST_DEVICE bool ends_field(std::uint32_t at) const {
    return at == text_.size || text_.data[at] == dialect_.delimiter ||
           line_end_size(text_, at, dialect_.cr_ends_rows) != 0;
  }

  SJ_HOST_DEVICE Field read_plain(std::uint32_t begin) {
    bool special = false;
    std::uint32_t at = find_(begin);
    for (; !ends_field(at); at = find_(at + 1)) special = true;
    return {begin, at, false, special};
  }

  // Gives `stop` if the quote is still open there or, under kSameLine, at a line end.
  SJ_HOST_DEVICE std::uint32_t closing_quote(std::uint32_t from, std::uint32_t stop, std::uint32_t quoted_until,
                                             Field& field, Split& row) {
    for (std::uint32_t at = find_(from); at < stop; at = find_(at)) {
      if (text_.data[at] == '"') {
        if (at + 1 == text_.size || text_.data[at + 1] != '"') return at;
        at += 2;
      } else if (const std::uint32_t line_end = line_end_size(text_, at, dialect_.cr_ends_rows); line_end != 0) {
        if (dialect_.quotes == QuoteRule::kSameLine) break;
        ++row.lines;
        at = greater(at + line_end, quoted_until <= stop ? quoted_until : 0);
        row.last_quoted_line = at;
      } else {
        ++at;
      }
      field.special = true;
    }
    return stop;
  }

  // False if the quote is an ordinary character after all. A fault is left in `row`.
  SJ_HOST_DEVICE bool read_quoted(std::uint32_t open, std::uint32_t limit, std::uint32_t quoted_until, Field& field,
                                  Split& row) {
    const std::uint32_t stop = lesser(limit, text_.size);
    const std::uint32_t close = closing_quote(open + 1, stop, quoted_until, field, row);
    if (close < stop && ends_field(close + 1)) {
      field = {open + 1, close, true, field.special};
      return true;
    }
    if (dialect_.quotes == QuoteRule::kSameLine) return false;
    if (close < stop) {
      row.verdict = Verdict::kTextAfterQuote;
    } else {
      row.verdict = text_.ends_file || limit <= text_.size ? Verdict::kOpenQuote : Verdict::kIncomplete;
    }
    return true;
  }

  SJ_HOST_DEVICE Split first_line_only(std::uint32_t begin, Split row) {
    std::uint32_t at = find_(begin);
    while (at < text_.size && line_end_size(text_, at, dialect_.cr_ends_rows) == 0) at = find_(at + 1);
    row.end = at;
    row.next = at == text_.size ? at : at + line_end_size(text_, at, dialect_.cr_ends_rows);
    row.lines = 1;
    return row;
  }

  Text text_;
  Dialect dialect_;
  Finder find_;
};

// The length of the field without its doubled quotes. Writes it too, if `to` is not null.
SJ_HOST_DEVICE inline std::uint32_t unquote(const char* text, Field field, char* to) {
  std::uint32_t size = 0;
  for (std::uint32_t at = field.begin; at < field.end; ++at, ++size) {
    if (to != nullptr) to[size] = text[at];
    if (field.quoted && text[at] == '"') ++at;
  }
  return size;
}

SJ_HOST_DEVICE inline bool field_equals(const char* text, Field field, Cell value) {
  std::uint32_t size = 0;
  for (std::uint32_t at = field.begin; at < field.end; ++at, ++size) {
    if (size == value.size || value.data[size] != text[at]) return false;
    if (field.quoted && text[at] == '"') ++at;
  }
  return size == value.size;
}

}  // namespace saltjoin
