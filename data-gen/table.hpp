// A table that is yet to be written: any of its rows can be made from the row's number alone.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace saltjoin::gen {

// TSV has no header and no quotes. CSV has a header, and kQuotedCsv also quotes every text field.
enum class Format : std::uint8_t { kTsv, kCsv, kQuotedCsv };

// Rows are written without a check of the space left: no field may be longer, with its quotes and delimiter.
constexpr std::size_t kMostFieldBytes = 96;

// Appends fields to a buffer. A field is the pieces added since the last one ended.
class RowWriter {
 public:
  RowWriter(char* buffer, Format format)
      : at_(buffer), delimiter_(format == Format::kTsv ? '\t' : ','), quotes_(format == Format::kQuotedCsv) {}

  RowWriter& add(std::string_view text) {
    at_ = std::ranges::copy(text, at_).out;
    return *this;
  }
  RowWriter& number(std::uint64_t value) {
    at_ = std::to_chars(at_, at_ + 20, value).ptr;
    return *this;
  }
  // The last `count` digits of `value`, with leading zeros.
  template <unsigned kBase = 10>
  RowWriter& digits(std::uint64_t value, int count) {
    for (int place = count - 1; place >= 0; --place, value /= kBase) {
      at_[place] = "0123456789abcdefghijklmnopqrstuvwxyz"[value % kBase];
    }
    at_ += count;
    return *this;
  }
  RowWriter& money(std::uint64_t cents) { return number(cents / 100).add(".").digits(cents, 2); }
  RowWriter& quote() { return quotes_ ? add("\"") : *this; }

  void end_field() { *at_++ = delimiter_; }
  void end_row() { at_[-1] = '\n'; }
  [[nodiscard]] const char* end() const { return at_; }

 private:
  char* at_;
  char delimiter_;
  bool quotes_;
};

struct Table {
  std::string name;  // Of its file, without the extension.
  Format format = Format::kTsv;
  std::vector<std::string> columns;
  std::uint64_t rows = 0;
  std::function<void(std::uint64_t row, RowWriter&)> write_fields;  // Called from several threads at once.
};

}  // namespace saltjoin::gen
