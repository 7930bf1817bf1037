#include "io/text/head.hpp"

#include <fmt/format.h>

#include "io/text/bad_rows.hpp"
#include "io/text/lines.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kFirstBytes = 16 << 10;
constexpr std::size_t kEnoughBytes = 16 << 20;
constexpr std::size_t kMostBytes = std::size_t{2} << 30;

}  // namespace

Head::Head(FileText file, std::string name, std::uint64_t skip, Dialect dialect)
    : file_(std::move(file)),
      name_(std::move(name)),
      text_(file_.text->peek(kFirstBytes)),
      first_offset_(file_.offset) {
  if (skip == 0) return;
  skipped_lines_end_in_cr_ = ends_rows_in_cr(dialect);
  skip_lines(skip, *skipped_lines_end_in_cr_);
}

void Head::read_more() {
  if (text_.size() >= kMostBytes) fail(printable(name_) + ": no row in its first " + size_text(kMostBytes));
  text_ = file_.text->peek(std::min(2 * text_.size() + kFirstBytes, kMostBytes));
}

bool Head::ends_rows_in_cr(Dialect dialect) {
  if (skipped_lines_end_in_cr_) return *skipped_lines_end_in_cr_;
  dialect.cr_ends_rows = true;
  for (;; read_more()) {
    const bool whole = file_.text->has_ended();
    if (text_.empty()) return false;
    const Split row = splitter_of(text_, dialect, whole).split(0, IgnoreField{});
    if (whole || (row.verdict != Verdict::kIncomplete && row.next < text_.size())) {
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
    if (text_.size() < 2) text_ = file_.text->peek(kFirstBytes);
  }
}

std::vector<HeadRow> Head::rows(Dialect dialect, std::size_t most) {
  dialect.cr_ends_rows = ends_rows_in_cr(dialect);
  std::vector<HeadRow> rows;
  HeadRow row{.line = skipped_lines_ + 1};
  for (;; read_more()) {
    const bool whole = file_.text->has_ended();
    const std::size_t size = whole ? text_.size() : after_last_line(text_, dialect.cr_ends_rows);
    auto splitter = splitter_of(text_.substr(0, size), dialect, whole);
    while (row.begin < size && rows.size() < most) {
      row.filled_fields = 0;
      row.split = splitter.split(row.begin, [&](std::uint32_t /*index*/, Field field) {
        row.filled_fields += splitter.is_blank(field.begin, field.end) ? 0 : 1;
      });
      if (row.split.verdict == Verdict::kIncomplete) break;
      if (row.split.verdict == Verdict::kBlank) {
        ++row.blank_rows_above;
      } else {
        rows.push_back(row);
      }
      row.begin = row.split.next;
      row.line += row.split.lines;
    }
    if (whole || rows.size() == most || (rows.size() >= 2 && text_.size() >= kEnoughBytes)) return rows;
    if (text_.size() - size > dialect.max_row_bytes + 1) {
      if (rows.empty()) fail_too_long(name_, row.line, dialect.max_row_bytes);
      return rows;
    }
  }
}

std::string_view Head::text_of(const HeadRow& row) const { return text_.substr(row.begin, row.split.end - row.begin); }

std::vector<std::string> Head::fields_of(const HeadRow& row, Dialect dialect) const {
  std::vector<std::string> fields;
  const std::string_view text = text_of(row);
  splitter_of(text, dialect, true).split(0, [&](std::uint32_t /*index*/, Field field) {
    std::string& value = fields.emplace_back(field.end - field.begin, '\0');
    value.resize(unquote(text.data(), field, value.data()));
  });
  return fields;
}

Body Head::into_body(Dialect dialect, const std::optional<HeadRow>& header) && {
  const bool cr_ends_rows = ends_rows_in_cr(dialect);
  if (header) file_.drop(header->split.next);
  const std::uint64_t bytes_above = file_.offset - first_offset_;
  if (!header) return {std::move(file_), cr_ends_rows, skipped_lines_, 0, bytes_above};
  return {std::move(file_), cr_ends_rows, header->line + header->split.lines - 1, header->blank_rows_above,
          bytes_above};
}

}  // namespace saltjoin
