#include "exec/delimited_target.hpp"

#include "job/message.hpp"
#include "row/record.hpp"

namespace saltjoin {

void check_text_flags(std::uint32_t flags, Warnings& warnings) {
  if ((flags & kUnwritable) != 0) {
    fail(
        "a field holds the output's delimiter or a line end, which cannot be written without quotes; give "
        "--out-quote '\"' or another --out-delimiter, or declare a table with ESCAPED BY '\\\\'");
  }
  if ((flags & kHoldsLineEnd) != 0) {
    warnings.add(
        "a field of the output holds a line end, and is quoted; Hadoop will misread it, and saltjoin needs "
        "--quote '\"' to read it back");
  }
}

// A cell's head is at least as long as the delimiter that takes its place.
void DelimitedTarget::append_lines(std::string_view records, std::string& lines) const {
  lines.resize(records.size() + records.size() / cells_ * kBlankRowQuotes + kSlackBytes);
  char* to = lines.data();
  std::uint32_t flags = 0;
  for (const char* at = records.data(); at != records.data() + records.size();) {
    char* const line = to;
    for (std::size_t number = 1; number <= cells_; ++number) {
      const Cell cell = read_cell(at);
      flags |= cell.flags;
      to = copy_over(to, cell);
      *to++ = number == cells_ ? '\n' : format_.delimiter;
    }
    if (format_.may_quote() && looks_blank({line, static_cast<std::uint32_t>(to - line - 1), 0}, format_.delimiter))
      to = quote_blank_row(line, to, format_.delimiter);
  }
  lines.resize(to - lines.data());
  check_text_flags(flags, warnings_);
}

}  // namespace saltjoin
