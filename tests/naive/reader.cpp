#include "naive/reader.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace naive {
namespace {

constexpr std::size_t kNever = std::string_view::npos;

struct SplitRow {
  Row fields;
  std::string fault;
  std::size_t end = 0;  // Before the line end; after a fault, as far as the row was read.
  std::vector<bool> written_empty;
};

struct Scanner {
  std::string_view text;
  Dialect dialect;
  bool cr_ends_rows;

  // The length of the line end at `at`, or 0.
  [[nodiscard]] std::size_t line_end(std::size_t at) const {
    const std::string_view rest = text.substr(at);
    if (rest.starts_with("\r\n")) return 2;
    return rest.starts_with('\n') || (cr_ends_rows && rest.starts_with('\r')) ? 1 : 0;
  }

  [[nodiscard]] bool ends_row(std::size_t at) const { return at == text.size() || line_end(at) > 0; }
  [[nodiscard]] bool ends_field(std::size_t at) const { return ends_row(at) || delimiter(at) > 0; }
  [[nodiscard]] bool is_aligned() const { return dialect.long_delimiter == "spaces"; }

  // The length of the delimiter at `at`, or 0.
  [[nodiscard]] std::size_t delimiter(std::size_t at) const {
    const std::string_view rest = text.substr(at);
    if (is_aligned()) return std::min(rest.find_first_not_of(" \t"), rest.size());
    if (dialect.long_delimiter.empty()) return rest.starts_with(dialect.delimiter) ? 1 : 0;
    return rest.starts_with(dialect.long_delimiter) ? dialect.long_delimiter.size() : 0;
  }

  [[nodiscard]] std::size_t after_trimmed(std::size_t at) const {
    while (dialect.trim && !ends_field(at) && text[at] == ' ') ++at;
    return at;
  }

  [[nodiscard]] std::size_t end_of_line(std::size_t at) const {
    while (!ends_row(at)) ++at;
    return at;
  }

  [[nodiscard]] bool is_blank(std::size_t at, std::size_t end) const {
    while (at < end && (delimiter(at) > 0 || text[at] == ' ')) at += std::max<std::size_t>(delimiter(at), 1);
    return at >= end;
  }

  // Appends the byte at `at` to the field, or what the escape there stands for, and gives the position after it.
  std::size_t take(std::size_t at, bool in_quotes, std::string& field) const {
    static const std::map<char, char> kNamed{{'t', '\t'}, {'n', '\n'}, {'r', '\r'}, {'b', '\b'},
                                             {'f', '\f'}, {'v', '\v'}, {'0', '\0'}};
    if (text[at] == '\\' && at + 1 < text.size()) {
      const char next = text[at + 1];
      if (dialect.escapes == Escapes::kAll) {
        field += kNamed.contains(next) ? kNamed.at(next) : next;
        return at + 2;
      }
      if (dialect.escapes == Escapes::kQuoted && in_quotes && (next == dialect.quote || next == '\\')) {
        field += next;
        return at + 2;
      }
    }
    field += text[at];
    return at + (in_quotes && text[at] == dialect.quote ? 2 : 1);
  }

  // Reads the field too.
  std::size_t closing_quote(std::size_t open, std::string& field) const {
    for (std::size_t at = open + 1; at < text.size(); at = take(at, true, field)) {
      if (text[at] == dialect.quote && !text.substr(at + 1).starts_with(dialect.quote)) return at;
    }
    return kNever;
  }

  [[nodiscard]] bool is_quoted(std::size_t at) const {
    if (dialect.quotes == Quotes::kNone || !text.substr(at).starts_with(dialect.quote)) return false;
    if (dialect.quotes == Quotes::kRfc4180) return true;
    std::string ignored;
    const std::size_t close = closing_quote(at, ignored);
    return close < end_of_line(at) && ends_field(after_trimmed(close + 1));
  }

  [[nodiscard]] SplitRow split_row(std::size_t at) const {
    SplitRow row;
    if (is_aligned()) at += delimiter(at);
    for (;; at += delimiter(at)) {
      std::string field;
      const std::size_t begin = at = after_trimmed(at);
      if (is_quoted(at)) {
        const std::size_t close = closing_quote(at, field);
        if (close == kNever) return {{}, "a quote that never closes", text.size()};
        at = after_trimmed(close + 1);
        if (!ends_field(at)) return {{}, "text after a closing quote", close + 1};
        row.written_empty.push_back(field.empty());
        if (field.empty() && dialect.quoted_empty_is_text) field = kEmptyText;
      } else {
        while (!ends_field(after_trimmed(at))) at = take(at, false, field);
        row.written_empty.push_back(field.empty());
        if (dialect.escapes == Escapes::kAll && text.substr(begin, at - begin) == "\\N") field.clear();
        at = after_trimmed(at);
      }
      row.fields.push_back(std::move(field));
      row.end = is_aligned() ? at + delimiter(at) : at;
      if (ends_row(row.end)) return row;
    }
  }

  [[nodiscard]] std::size_t count_line_ends(std::size_t at, std::size_t end) const {
    std::size_t count = 0;
    while (at < end) {
      const std::size_t length = line_end(at);
      count += length > 0 ? 1 : 0;
      at += length > 0 ? length : 1;
    }
    return count;
  }
};

bool first_row_ends_in_lone_cr(std::string_view text, const Dialect& dialect) {
  const Scanner scanner{text, dialect, true};
  const std::size_t end = scanner.end_of_line(scanner.split_row(0).end);
  return scanner.line_end(end) == 1 && text[end] == '\r';
}

std::string_view without_footer(const Scanner& scanner) {
  std::vector<std::size_t> starts{0};
  for (std::size_t at = 0; at < scanner.text.size();) {
    const std::size_t end = scanner.end_of_line(at);
    if (scanner.text.substr(at, end - at).find_first_not_of('\r') != kNever) starts.push_back(at);
    at = end + scanner.line_end(end);
  }
  const std::size_t footer = scanner.dialect.footer;
  return footer == 0 ? scanner.text : scanner.text.substr(0, starts[starts.size() - std::min(footer, starts.size())]);
}

std::string why_bad(const Record& record, const Table& table) {
  if (!record.fault.empty()) return record.fault;
  if (!table.names.empty() && (record.fields == table.names || record.fields_after_bom == table.names)) {
    return "repeats the header";
  }
  const std::size_t count = record.fields.size();
  if (count == table.width) return "";
  return std::to_string(count) + (count == 1 ? " field" : " fields") + ", expected " + std::to_string(table.width);
}

void add_record(const Record& record, Table& table) {
  if (record.comment) {
    ++table.comments;
  } else if (record.blank) {
    ++table.blank_rows;
  } else if (std::string cause = why_bad(record, table); !cause.empty()) {
    table.bad_rows.push_back({record.line, std::move(cause)});
  } else {
    table.rows.push_back(record.fields);
  }
}

}  // namespace

std::vector<Record> read_records(std::string_view text, const Dialect& dialect) {
  if (text.starts_with(kBom)) text.remove_prefix(kBom.size());
  Scanner scanner{text, dialect, first_row_ends_in_lone_cr(text, dialect)};
  scanner.text = text = without_footer(scanner);
  std::vector<Record> records;
  for (std::size_t at = 0, line = 1; at < text.size();) {
    const bool comment = !dialect.comment.empty() && text.substr(at).starts_with(dialect.comment);
    SplitRow row = comment ? SplitRow{.end = scanner.end_of_line(at)} : scanner.split_row(at);
    const std::size_t end = row.fault.empty() ? row.end : scanner.end_of_line(at);
    const std::string_view raw = text.substr(at, end - at);
    Record& record = records.emplace_back(
        Record{line, std::move(row.fields), false, std::move(row.fault), {}, false, std::move(row.written_empty)});
    if (raw.starts_with(kBom)) record.fields_after_bom = scanner.split_row(at + kBom.size()).fields;
    if (raw.size() > dialect.max_row_size) {
      record.fault = kTooLong;
    } else {
      record.comment = comment;
      record.blank = scanner.is_blank(at, end);
    }
    const std::size_t next = end + scanner.line_end(end);
    line += scanner.count_line_ends(at, next);
    at = next;
  }
  return records;
}

Table table_with_header(const std::vector<Record>& records) {
  Table table;
  table.names = records.at(0).fields;
  table.width = table.names.size();
  std::size_t rows = 0;
  std::size_t longer_rows = 0;
  for (std::size_t i = 1; i < records.size() && rows < 99; ++i) {
    if (records[i].blank || records[i].comment) continue;
    ++rows;
    longer_rows += records[i].fields.size() == table.width + 1 && records[i].written_empty.back() ? 1 : 0;
  }
  const std::size_t extra = table.width >= 2 && rows >= 2 && longer_rows == rows ? 1 : 0;
  table.width += extra;
  for (std::size_t i = 1; i < records.size(); ++i) {
    if (extra == 1 && records[i].fields.size() == table.width && !records[i].written_empty.back()) {
      table.bad_rows.push_back({records[i].line, "a value after the last column"});
    } else {
      add_record(records[i], table);
    }
  }
  table.width -= extra;
  for (Row& row : table.rows) row.resize(table.width);
  return table;
}

Table table_of_width(const std::vector<Record>& records, std::size_t width) {
  Table table;
  table.width = width;
  for (const Record& record : records) add_record(record, table);
  return table;
}

}  // namespace naive
