#include "terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "job/file_format.hpp"
#include "job/message.hpp"
#include "output/document.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kMostWholeRows = 50;
constexpr std::size_t kRowsAtEachEnd = 20;

std::string variable(const char* name) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets variables.
  return value != nullptr ? value : "";
}

// A terminal that does not know its width is taken for a usual one. A pipe has none, unless COLUMNS gives it.
TableStyle style_for(int descriptor, bool is_terminal) {
  constexpr std::size_t kUsualWidth = 80;
  TableStyle style{.dims = is_terminal && variable("NO_COLOR").empty() && variable("TERM") != "dumb"};
  winsize size{};
  const long asked = std::strtol(variable("COLUMNS").c_str(), nullptr, 10);
  if (is_terminal && ::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col != 0) {
    style.width = size.ws_col;
  } else if (asked > 0) {
    style.width = asked;
  } else if (is_terminal) {
    style.width = kUsualWidth;
  }
  return style;
}

// Reads a field as --out-escape all writes it.
std::optional<std::string> value_of(std::string_view field) {
  if (field == "\\N") return std::nullopt;
  std::string value;
  for (std::size_t at = 0; at < field.size(); ++at) {
    const bool is_escaped = field[at] == '\\' && at + 1 < field.size();
    const char byte = field[is_escaped ? ++at : at];
    value += !is_escaped ? byte : byte == 't' ? '\t' : byte == 'n' ? '\n' : byte == 'r' ? '\r' : byte;
  }
  return excerpt_of(value);
}

Excerpt::Row row_of(std::string_view line, std::size_t columns) {
  Excerpt::Row row;
  while (row.size() < columns) {
    const std::size_t end = std::min(line.find('\t'), line.size());
    row.push_back(value_of(line.substr(0, end)));
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  return row;
}

}  // namespace

Terminal::Terminal(Job& job, const Arguments& arguments, const RunOptions& options)
    : standard_output_(options.standard_output) {
  OutputOptions& output = job.output;
  const bool asks_for_table = arguments.one("--out-format") == "table";
  if (!output.path.empty() || (options.streams != nullptr && options.streams->result != nullptr)) {
    if (asks_for_table && output.table == nullptr)
      fail_usage("--out-format table leaves rows out, so it is only for standard output");
    return;
  }
  is_terminal_ = ::isatty(standard_output_) != 0;
  const bool is_compressed = output.compress.value_or(Compression::kNone) != Compression::kNone;
  if (is_terminal_ && (is_compressed || is_typed(output.format.value_or(FileFormat::kText)))) {
    fail_usage(fmt::format("{} is binary, and standard output is a terminal; give -o FILE, or a pipe",
                           is_compressed ? "compressed output" : format_name(*output.format)));
  }
  const bool shapes_text = output.delimiter || output.quote != Quoting::kAuto || output.escape != Escape::kNone ||
                           !output.header || is_compressed;
  if (asks_for_table && shapes_text)
    fail_usage("--out-delimiter, --out-quote, --out-escape, --no-out-header and --compress are not for a table");
  is_table_ = asks_for_table || (is_terminal_ && !output.format && !shapes_text);
  if (!is_table_) return;
  output.delimiter = '\t';
  output.escape = Escape::kAll;
}

Target* Terminal::take_result(std::vector<NamedColumn> columns) {
  columns_ = std::move(columns);
  first_rows_.clear();
  last_rows_.clear();
  open_line_.clear();
  rows_ = 0;
  return is_table_ ? this : nullptr;
}

void Terminal::append(std::string_view lines) {
  auto left = static_cast<std::size_t>(std::ranges::count(lines, '\n'));
  rows_ += left;
  for (; left != 0; --left) {
    const std::string_view end = lines.substr(0, lines.find('\n'));
    lines.remove_prefix(end.size() + 1);
    const bool is_among_first = first_rows_.size() < kMostWholeRows;
    if (is_among_first || left <= kRowsAtEachEnd) {
      last_rows_.push_back(row_of(open_line_.append(end), columns_.size()));
      if (is_among_first) first_rows_.push_back(last_rows_.back());
      if (last_rows_.size() > kRowsAtEachEnd) last_rows_.pop_front();
    }
    open_line_.clear();
  }
  open_line_ += lines;
}

void Terminal::print_table() {
  if (!is_table_) return;
  Excerpt excerpt{std::move(columns_), std::move(first_rows_), {}, rows_};
  if (rows_ > kMostWholeRows) {
    excerpt.first_rows.resize(kRowsAtEachEnd);
    excerpt.last_rows.assign(last_rows_.begin(), last_rows_.end());
  }
  print(standard_output_, draw_table(excerpt, style_for(standard_output_, is_terminal_)));
}

}  // namespace saltjoin
