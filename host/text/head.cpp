#include "text/head.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "job/message.hpp"
#include "job/option_text.hpp"
#include "text/bad_rows.hpp"
#include "text/binary_data.hpp"
#include "text/footer.hpp"
#include "text/lines.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kLongQuoteBytes = 512 << 10;  // A quote that is open for longer may be a stray one.
constexpr std::size_t kEnoughBytes = 16 << 20;
constexpr std::size_t kMostBytes = std::size_t{2} << 30;

// Whether the lines after an open quote are rows like its own line, and not the lines of one long field.
bool is_stray_quote(std::string_view lines, Dialect dialect) {
  constexpr int kLines = 20;
  if (std::exchange(dialect.quotes, QuoteRule::kNone) == QuoteRule::kNone) return false;
  auto splitter = splitter_of(lines, dialect, true);
  const Split first = splitter.split(0, IgnoreField{});
  int alike = 0;
  Split row = first;
  for (int line = 0; line < kLines && row.next < lines.size(); ++line) {
    row = splitter.split(row.next, IgnoreField{});
    alike += row.fields == first.fields ? 1 : 0;
  }
  return alike > kLines / 2;
}

}  // namespace

Head::Head(FileText file, std::string name, std::uint64_t skip, std::uint64_t footer, Dialect dialect)
    : file_(std::move(file)),
      name_(std::move(name)),
      text_(file_.text->peek(kFirstReadBytes)),
      first_offset_(file_.offset) {
  refuse_unknown_binary(text_, name_, dialect);
  if (footer != 0) {
    const bool cr_ends_rows = ends_rows_in_cr(dialect);
    file_.text = std::make_unique<Peekable>(without_footer(std::move(file_.text), footer, cr_ends_rows));
    file_.plain_file = nullptr;
    text_ = file_.text->peek(kFirstReadBytes);
  }
  if (!dialect.is_declared) take_declared_delimiter();
  const std::uint64_t lines = std::max<std::uint64_t>(skip, declared_delimiter_ ? 1 : 0);
  if (lines == 0) return;
  skipped_lines_end_in_cr_ = ends_rows_in_cr(dialect);
  skip_lines(lines, *skipped_lines_end_in_cr_);
}

// A spreadsheet that saves the line again quotes it, or pads it with delimiters.
void Head::take_declared_delimiter() {
  std::string_view line = text_.substr(0, text_.find_first_of("\r\n"));
  if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  if (line.size() < 5 || loose_name(line.substr(0, 4)) != "sep=" || line[4] == '"') return;
  const bool is_word = std::isalnum(static_cast<unsigned char>(line[4])) != 0;
  if (!is_word && line.find_first_not_of(line[4], 4) == std::string_view::npos) declared_delimiter_ = line[4];
}

void Head::read_more() {
  if (text_.size() >= kMostBytes) fail(printable(name_) + ": no row in its first " + size_text(kMostBytes));
  text_ = file_.text->peek(std::min(2 * text_.size() + kFirstReadBytes, kMostBytes));
}

bool Head::ends_rows_in_cr(Dialect dialect) {
  if (skipped_lines_end_in_cr_) return *skipped_lines_end_in_cr_;
  dialect.cr_ends_rows = true;
  for (;; read_more()) {
    const bool whole = file_.text->has_ended();
    if (text_.empty()) return false;
    const Split row = splitter_of(text_, dialect, whole).split(0, IgnoreField{});
    const bool is_known = row.verdict != Verdict::kIncomplete || text_.size() > kLongQuoteBytes;
    if (whole || (is_known && row.next < text_.size())) {
      return row.next == row.end + 1 && text_[row.end] == '\r';
    }
    if (text_.size() > dialect.max_row_bytes + 2) return false;
  }
}

void Head::skip_lines(std::uint64_t count, bool cr_ends_rows) {
  while (skipped_lines_ < count && !text_.empty()) {
    std::size_t passed = after_first_line(text_, cr_ends_rows);
    if (passed != 0) {
      ++skipped_lines_;
    } else {
      passed = file_.text->has_ended() ? text_.size() : text_.size() - 1;
    }
    file_.drop(passed);
    text_.remove_prefix(passed);
    if (text_.size() < 2) text_ = file_.text->peek(kFirstReadBytes);
  }
}

std::vector<HeadRow> Head::rows(Dialect dialect, std::size_t most) {
  dialect.cr_ends_rows = ends_rows_in_cr(dialect);
  std::vector<HeadRow> rows;
  HeadRow row{.line = skipped_lines_ + 1};
  for (;; read_more()) {
    const bool whole = file_.text->has_ended();
    const std::string_view lines = whole ? text_ : text_.substr(0, after_last_line(text_, dialect.cr_ends_rows));
    auto splitter = splitter_of(lines, dialect, whole);
    const auto count_filled = [&](std::uint32_t index, Field field) {
      row.filled_fields = (index == 0 ? 0 : row.filled_fields) + (splitter.is_blank(field.begin, field.end) ? 0 : 1);
    };
    for (std::uint32_t quoted_until = 0; row.begin < lines.size() && rows.size() < most;) {
      row.filled_fields = 0;
      row.split = splitter.split(row.begin, count_filled, quoted_until);
      if (row.split.lines > 1 && quoted_until > row.begin) row.split = splitter.split(row.begin, count_filled);
      if (row.split.verdict == Verdict::kIncomplete) {
        if (lines.size() - row.begin < kLongQuoteBytes || !is_stray_quote(lines.substr(row.begin), dialect)) break;
        row.split.verdict = Verdict::kOpenQuote;
      }
      if (is_fault(row.split.verdict)) quoted_until = std::max(quoted_until, row.split.last_quoted_line);
      if (row.split.verdict == Verdict::kBlank) {
        ++row.blank_rows_above;
      } else if (row.split.verdict == Verdict::kComment) {
        ++row.comments_above;
      } else {
        rows.push_back(row);
      }
      row.begin = row.split.next;
      row.line += row.split.lines;
    }
    const bool is_long = text_.size() >= kEnoughBytes || lines.size() >= row.begin + kLongQuoteBytes;
    if (whole || rows.size() == most || (rows.size() >= 2 && is_long)) return rows;
    if (text_.size() - lines.size() > dialect.max_row_bytes + 1) {
      if (rows.empty()) fail_too_long(name_, row.line, dialect.max_row_bytes);
      return rows;
    }
  }
}

std::size_t Head::for_each_row(Dialect dialect, std::uint32_t begin, std::size_t bytes,
                               const std::function<void(const char*, std::span<const Field>)>& visit) {
  dialect.cr_ends_rows = ends_rows_in_cr(dialect);
  text_ = file_.text->peek(bytes + 1);
  const bool whole = text_.size() <= bytes;
  const std::string_view start = text_.substr(0, bytes);
  const std::string_view lines = whole ? start : start.substr(0, after_last_line(start, dialect.cr_ends_rows));
  auto splitter = splitter_of(lines, dialect, whole);
  std::vector<Field> fields;
  const auto keep = [&fields](std::uint32_t index, Field field) {
    if (index >= fields.size()) fields.resize(index + 1);
    fields[index] = field;
  };
  for (std::uint32_t quoted_until = 0; begin < lines.size();) {
    Split row = splitter.split(begin, keep, quoted_until);
    if (row.lines > 1 && quoted_until > begin) row = splitter.split(begin, keep);
    if (row.verdict == Verdict::kIncomplete) break;
    if (is_fault(row.verdict)) quoted_until = std::max(quoted_until, row.last_quoted_line);
    if (row.verdict == Verdict::kGood) visit(lines.data(), std::span(fields).first(row.fields));
    begin = row.next;
  }
  return start.size();
}

std::string_view Head::first_lines(std::size_t bytes, std::size_t most_line_bytes) {
  text_ = file_.text->peek(bytes + kFirstReadBytes);
  for (;; read_more()) {
    const std::size_t from = std::min(std::max(text_.find_first_not_of(" \t\r\n"), bytes - 1), text_.size());
    const std::size_t end = text_.find_first_of("\r\n", from);
    if (end != std::string_view::npos) return text_.substr(0, end + 1);
    if (is_whole() || text_.size() > bytes + most_line_bytes + 1) return text_;
  }
}

std::string_view Head::text_of(const HeadRow& row) const { return text_.substr(row.begin, row.split.end - row.begin); }

std::string_view Head::text_from(const HeadRow& row) const {
  const std::string_view rest = text_.substr(row.begin);
  return is_whole() ? rest : rest.substr(0, after_last_line(rest, true));
}

std::vector<std::string> Head::fields_of(const HeadRow& row, Dialect dialect) const {
  std::vector<std::string> fields;
  const std::string_view text = text_of(row);
  splitter_of(text, dialect, true).split(0, [&](std::uint32_t /*index*/, Field field) {
    std::string& value = fields.emplace_back(field.end - field.begin, '\0');
    value.resize(decode_field(text.data(), field, dialect, value.data()));
  });
  return fields;
}

Body Head::into_body(Dialect dialect, std::optional<FileHeader> header) && {
  Body body{.cr_ends_rows = ends_rows_in_cr(dialect), .lines_above = skipped_lines_};
  if (header) {
    file_.drop(header->row.split.next);
    body.lines_above = header->row.line + header->row.split.lines - 1;
    body.blank_rows_above = header->row.blank_rows_above;
    body.comments_above = header->row.comments_above;
    body.header = header->number;
  }
  body.bytes_above = file_.offset - first_offset_;
  body.file = std::move(file_);
  return body;
}

}  // namespace saltjoin
