// The reference reader: the whole file in memory, one byte at a time. It guesses nothing but the line end.
#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace naive {

using Row = std::vector<std::string>;

enum class Quotes { kNone, kRfc4180, kHadoop };

enum class Escapes { kNone, kQuoted, kAll };

struct Dialect {
  char delimiter = ',';
  Quotes quotes = Quotes::kRfc4180;
  // A longer row is kTooLong, even if a quote is still open at that size.
  std::size_t max_row_size = std::numeric_limits<std::size_t>::max();
  char quote = '"';
  Escapes escapes = Escapes::kNone;
  std::string long_delimiter;  // Instead of `delimiter`; "spaces" is any run of spaces and tabs.
  bool trim = false;
  bool quoted_empty_is_text = false;
  std::string comment;
  std::size_t footer = 0;
};

// A stretch of the file that is a row, a blank row, or a row that could not be split.
struct Record {
  std::size_t line = 0;
  Row fields;
  bool blank = false;
  std::string fault;
  Row fields_after_bom;  // How it would read as the start of a file, if it begins with a BOM.
  bool comment = false;
  std::vector<bool> written_empty;  // For each field: whether it has no bytes, as against \N.
};

struct BadRow {
  std::size_t line = 0;
  std::string cause;
};

struct Table {
  Row names;  // Empty: none.
  std::size_t width = 0;
  std::vector<Row> rows;
  std::vector<BadRow> bad_rows;  // As if every bad row were skipped.
  std::size_t blank_rows = 0;
  std::size_t comments = 0;
};

inline constexpr std::string_view kBom = "\xEF\xBB\xBF";
// An empty field is null, so this stands for an empty text.
inline constexpr std::string_view kEmptyText = "<the empty text, which is not null>";
inline constexpr std::string_view kTooLong = "longer than --max-row-size";

std::vector<Record> read_records(std::string_view text, const Dialect& dialect);

// The first record is the header. If all of two or more rows after it end in one more delimiter, that is dropped.
Table table_with_header(const std::vector<Record>& records);
Table table_of_width(const std::vector<Record>& records, std::size_t width);

}  // namespace naive
