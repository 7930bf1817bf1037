// The grammar of a row: where it ends, where its fields are, and what is wrong with it.
#pragma once

#include "row/text/field.hpp"

namespace saltjoin {

// Whole lines, under 3 GB. Only the last text of a file may stop without a line end.
struct Text {
  const char* data;
  std::uint32_t size;
  bool ends_file;
};

enum class Verdict : std::uint8_t {
  kGood,
  kBlank,
  kComment,
  kIncomplete,  // The text stops inside quotes or after an escaped line end, and the file goes on.
  kWrongWidth,
  kFilledLastField,  // See Dialect::ends_in_delimiter.
  kRepeatsHeader,
  kTextAfterQuote,
  kOpenQuote,
  kTooLong,
};

SJ_HOST_DEVICE inline bool is_fault(Verdict verdict) { return verdict >= Verdict::kWrongWidth; }

// What splitting found out about one row. After a quote fault, `end`, `next` and `lines` are those of its first line.
struct Split {
  std::uint32_t end;   // Before the line end.
  std::uint32_t next;  // After it.
  std::uint32_t lines;
  std::uint32_t fields;
  std::uint32_t last_quoted_line;  // Where the last line that began inside quotes starts; 0 if none did.
  Verdict verdict;
};

// The splitter jumps from one structural byte to the next: the delimiter, a double quote, CR, LF, and the dialect's
// quote, escape byte and second delimiter. A finder gives the position of the first one from `at` on, or else the
// text's size. It may report other bytes too. The engines' finders use an index; this one looks at each byte in turn.
struct ByteFinder {
  Text text;
  Dialect dialect;

  SJ_HOST_DEVICE std::uint32_t operator()(std::uint32_t at) const {
    for (; at < text.size; ++at) {
      const char byte = text.data[at];
      if (byte == dialect.delimiter || byte == '"' || byte == '\n' || byte == '\r') break;
      if (byte == dialect.quote || byte == dialect.escape_byte() || byte == dialect.second_delimiter()) break;
    }
    return at;
  }
};

// The length of the line end at `at`, or 0 if there is none. `at` must be inside the text.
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
  SJ_HOST_DEVICE RowSplitter(Text text, const Dialect& dialect, Finder finder)
      : text_(text), dialect_(dialect), find_(finder), has_wide_gaps_(dialect.has_wide_gaps()) {}

  // Calls on_field(index, Field) for the fields of the row at `begin`. Knows nothing of widths and headers. A blank
  // row that the dialect keeps is good and has 0 fields, whatever on_field was called with.
  //
  // If the row's first line ends inside quotes, the lines up to `quoted_until` are passed over unread: the caller
  // knows that they end so too. Fields and lines are then not counted, but a run of bad rows takes linear time.
  template <typename OnField>
  SJ_HOST_DEVICE Split split(std::uint32_t begin, OnField on_field, std::uint32_t quoted_until = 0) {
    // Where a line end can be escaped, a row can go on outside quotes, so what the caller knows is not enough.
    if (dialect_.escapes == EscapeRule::kAll) quoted_until = 0;
    Split row = is_comment(begin) ? first_line_only(begin, {0, 0, 1, 0, 0, Verdict::kComment})
                                  : split_fields(begin, on_field, quoted_until);
    if (row.verdict > Verdict::kComment) return row;
    if (row.end - begin > dialect_.max_row_bytes) {
      row.verdict = Verdict::kTooLong;
    } else if (dialect_.is_hives || (dialect_.is_declared && row.fields > 1)) {
      return row;
    } else if (row.verdict == Verdict::kGood && is_blank(begin, row.end)) {
      if (dialect_.keeps_blank_rows && row.fields > 1) {
        row.fields = 0;
      } else {
        row.verdict = Verdict::kBlank;
      }
    }
    return row;
  }

  // What becomes of a row that is inside quotes at `begin`, if no more than this text belongs to it. `reopens` tells
  // whether that quote closes, so that a row which is still incomplete is so by another.
  SJ_HOST_DEVICE Verdict resume_in_quotes(std::uint32_t begin, bool& reopens) {
    Split row{};
    Field field{};
    const std::uint32_t close = closing_quote(begin, text_.size, 0, field, row);
    reopens = close != text_.size;
    if (!reopens) return text_.ends_file ? Verdict::kOpenQuote : Verdict::kIncomplete;
    if (!may_end_quoted_field(close + 1)) return Verdict::kTextAfterQuote;
    const std::uint32_t end = after_padding(close + 1);
    if (end == text_.size || line_end_size(text_, end, dialect_.cr_ends_rows) != 0) return Verdict::kGood;
    return split_fields(end + delimiter_size(), IgnoreField{}, 0).verdict;
  }

  // Whether a line that begins inside quotes also ends inside quotes. The text is that one line, and not a file's end.
  SJ_HOST_DEVICE bool stays_quoted(std::uint32_t begin) {
    bool reopens = false;
    return resume_in_quotes(begin, reopens) == Verdict::kIncomplete;
  }

  [[nodiscard]] SJ_HOST_DEVICE bool is_comment(std::uint32_t begin) const {
    return dialect_.comment.size != 0 && holds(dialect_.comment, begin);
  }

  // Whether the span has nothing but spaces and delimiters.
  [[nodiscard]] SJ_HOST_DEVICE bool is_blank(std::uint32_t begin, std::uint32_t end) const {
    for (std::uint32_t at = begin; at < end;) {
      if (starts_delimiter(at)) {
        at += greater(delimiter_size(), 1U);
      } else if (text_.data[at++] != ' ') {
        return false;
      }
    }
    return true;
  }

 private:
  template <typename OnField>
  SJ_HOST_DEVICE Split split_fields(std::uint32_t begin, OnField on_field, std::uint32_t quoted_until) {
    const std::uint32_t limit = begin + dialect_.max_row_bytes;
    Split row{0, 0, 1, 0, 0, Verdict::kGood};
    for (std::uint32_t at = begin;; at = row.end + delimiter_size()) {
      at = after_padding(at);
      Field field{};
      if (opens_quote(at, limit) && read_quoted(at, limit, quoted_until, field, row)) {
        if (row.verdict != Verdict::kGood) return first_line_only(begin, row);
        row.end = field.end + 1;
      } else {
        field = read_plain(at, row);
      }
      on_field(row.fields++, field);
      row.end = after_padding(row.end);
      if (row.end == text_.size) break;
      row.next = row.end + line_end_size(text_, row.end, dialect_.cr_ends_rows);
      if (row.next != row.end) return row;
    }
    row.next = row.end;
    // A text that does not end its file ends in a line end. As that has not ended the row, it was escaped.
    if (dialect_.escapes != EscapeRule::kAll || text_.ends_file || row.end > limit) return row;
    row.verdict = Verdict::kIncomplete;
    return first_line_only(begin, row);
  }

  [[nodiscard]] SJ_HOST_DEVICE bool holds(const ShortText& wanted, std::uint32_t at) const {
    if (wanted.size > text_.size - at) return false;
    for (std::uint32_t index = 0; index < wanted.size; ++index) {
      if (text_.data[at + index] != wanted[index]) return false;
    }
    return true;
  }

  [[nodiscard]] SJ_HOST_DEVICE bool starts_delimiter(std::uint32_t at) const {
    const char byte = text_.data[at];
    if (!has_wide_gaps_) return byte == dialect_.delimiter;
    return (byte == dialect_.delimiter && holds(dialect_.long_delimiter, at)) || (dialect_.is_aligned && byte == '\t');
  }

  // Between aligned columns there is only padding.
  [[nodiscard]] SJ_HOST_DEVICE std::uint32_t delimiter_size() const {
    if (!has_wide_gaps_) return 1;
    return dialect_.is_aligned ? 0 : greater(dialect_.long_delimiter.size, 1U);
  }

  // Passes over the spaces that the dialect drops around a field.
  [[nodiscard]] SJ_HOST_DEVICE std::uint32_t after_padding(std::uint32_t at) const {
    if (!has_wide_gaps_) return at;
    while (at < text_.size &&
           (dialect_.is_aligned ? starts_delimiter(at)
                                : dialect_.trims && text_.data[at] == ' ' && !starts_delimiter(at))) {
      ++at;
    }
    return at;
  }

  [[nodiscard]] SJ_HOST_DEVICE bool opens_quote(std::uint32_t at, std::uint32_t limit) const {
    return at < text_.size && text_.data[at] == dialect_.quote && dialect_.quotes != QuoteRule::kNone && at < limit;
  }

  [[nodiscard]] SJ_HOST_DEVICE bool ends_field(std::uint32_t at) const {
    return at == text_.size || starts_delimiter(at) || line_end_size(text_, at, dialect_.cr_ends_rows) != 0;
  }

  [[nodiscard]] SJ_HOST_DEVICE bool may_end_quoted_field(std::uint32_t at) const {
    return ends_field(at) || (dialect_.trims && ends_field(after_padding(at)));
  }

  // Whether the byte at `at` is a backslash that escapes the next one.
  [[nodiscard]] SJ_HOST_DEVICE bool is_escape(std::uint32_t at, bool in_quotes) const {
    if (text_.data[at] != '\\' || dialect_.escapes == EscapeRule::kNone || at + 1 == text_.size) return false;
    if (dialect_.escapes == EscapeRule::kAll) return true;
    return in_quotes && (text_.data[at + 1] == dialect_.quote || text_.data[at + 1] == '\\');
  }

  // Gives the position after the escape at `at`, and counts the line that begins there, if one does.
  SJ_HOST_DEVICE std::uint32_t pass_escape(std::uint32_t at, Split& row) const {
    if (line_end_size(text_, at + 1, dialect_.cr_ends_rows) == 1 && at + 2 < text_.size) ++row.lines;
    return at + 2;
  }

  // Leaves the position of the delimiter or line end in `row.end`.
  SJ_HOST_DEVICE Field read_plain(std::uint32_t begin, Split& row) {
    Field field{begin, find_(begin), false, false};
    std::uint32_t kept = begin;  // An escaped space is not trimmed.
    while (!ends_field(field.end)) {
      field.special = true;
      field.end = find_(is_escape(field.end, false) ? kept = pass_escape(field.end, row) : field.end + 1);
    }
    row.end = field.end;
    while (dialect_.trims && field.end > kept && text_.data[field.end - 1] == ' ') --field.end;
    return field;
  }

  // Gives `stop` if the quote is still open there or, under kSameLine, at a line end.
  SJ_HOST_DEVICE std::uint32_t closing_quote(std::uint32_t from, std::uint32_t stop, std::uint32_t quoted_until,
                                             Field& field, Split& row) {
    for (std::uint32_t at = find_(from); at < stop; at = find_(at)) {
      if (text_.data[at] == dialect_.quote) {
        if (at + 1 == text_.size || text_.data[at + 1] != dialect_.quote) return at;
        at += 2;
      } else if (const std::uint32_t line_end = line_end_size(text_, at, dialect_.cr_ends_rows); line_end != 0) {
        if (dialect_.quotes == QuoteRule::kSameLine) break;
        ++row.lines;
        at = greater(at + line_end, quoted_until <= stop ? quoted_until : 0);
        row.last_quoted_line = at;
      } else {
        at = is_escape(at, true) ? pass_escape(at, row) : at + 1;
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
    if (close < stop && may_end_quoted_field(close + 1)) {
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
  bool has_wide_gaps_;
};

}  // namespace saltjoin
