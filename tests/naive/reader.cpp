#include "naive/reader.hpp"

#include <utility>

namespace naive {
namespace {

constexpr std::size_t kNever = std::string_view::npos;

struct SplitRow {
  Row fields;
  std::string fault;
  std::size_t end = 0;  // Before the line end; after a fault, as far as the row was read.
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
  [[nodiscard]] bool ends_field(std::size_t at) const { return ends_row(at) || text[at] == dialect.delimiter; }

  [[nodiscard]] std::size_t end_of_line(std::size_t at) const {
    while (!ends_row(at)) ++at;
    return at;
  }

  [[nodiscard]] std::size_t closing_quote(std::size_t open) const {
    for (std::size_t at = open + 1; at < text.size(); ++at) {
      if (text[at] != '"') continue;
      if (!text.substr(at).starts_with("\"\"")) return at;
      ++at;
    }
    return kNever;
  }

  [[nodiscard]] bool is_quoted(std::size_t at) const {
    if (dialect.quotes == Quotes::kNone || !text.substr(at).starts_with('"')) return false;
    if (dialect.quotes == Quotes::kRfc4180) return true;
    const std::size_t close = closing_quote(at);
    return close < end_of_line(at) && ends_field(close + 1);
  }

  [[nodiscard]] SplitRow split_row(std::size_t at) const {
    Row fields;
    for (;; ++at) {
      std::string field;
      if (is_quoted(at)) {
        const std::size_t close = closing_quote(at);
        if (close == kNever) return {{}, "a quote that never closes", text.size()};
        if (!ends_field(close + 1)) return {{}, "text after a closing quote", close + 1};
        for (++at; at < close; at += text[at] == '"' ? 2 : 1) field += text[at];
        ++at;
      } else {
        while (!ends_field(at)) field += text[at++];
      }
      fields.push_back(std::move(field));
      if (ends_row(at)) return {std::move(fields), "", at};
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
  if (record.blank) {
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
  const Scanner scanner{text, dialect, first_row_ends_in_lone_cr(text, dialect)};
  std::vector<Record> records;
  for (std::size_t at = 0, line = 1; at < text.size();) {
    SplitRow row = scanner.split_row(at);
    const std::size_t end = row.fault.empty() ? row.end : scanner.end_of_line(at);
    const std::string_view raw = text.substr(at, end - at);
    Record& record = records.emplace_back(Record{line, std::move(row.fields), false, std::move(row.fault), {}});
    if (raw.starts_with(kBom)) record.fields_after_bom = scanner.split_row(at + kBom.size()).fields;
    if (raw.size() > dialect.max_row_size) {
      record.fault = kTooLong;
    } else {
      record.blank = raw.find_first_not_of(std::string{' ', dialect.delimiter}) == kNever;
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
  for (std::size_t i = 1; i < records.size(); ++i) add_record(records[i], table);
  return table;
}

Table table_of_width(const std::vector<Record>& records, std::size_t width) {
  Table table;
  table.width = width;
  for (const Record& record : records) add_record(record, table);
  return table;
}

}  // namespace naive
