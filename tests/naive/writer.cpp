#include "naive/writer.hpp"

namespace naive {
namespace {

bool needs_quotes(const std::string& field, char delimiter) {
  if (field.find_first_of(std::string{delimiter, '\r', '\n'}) != std::string::npos) return true;
  if (delimiter == '\t' || delimiter == '\x01') return field.starts_with('"') && field.ends_with('"');
  return field.find('"') != std::string::npos;
}

std::string write_row(const Row& row, char delimiter) {
  if (row.size() == 1 && row[0].empty()) return "\"\"\n";
  std::string text;
  for (const std::string& field : row) {
    text += needs_quotes(field, delimiter) ? quoted(field) : field;
    text += &field == &row.back() ? '\n' : delimiter;
  }
  return text;
}

}  // namespace

std::string quoted(const std::string& field) {
  std::string text = "\"";
  for (const char byte : field) text.append(byte == '"' ? 2 : 1, byte);
  return text + '"';
}

std::string write_table(const Row& names, const std::vector<Row>& rows, char delimiter) {
  std::string text = write_row(names, delimiter);
  for (const Row& row : rows) text += write_row(row, delimiter);
  return text;
}

}  // namespace naive
