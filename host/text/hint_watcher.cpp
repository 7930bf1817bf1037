#include "text/hint_watcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "text/hints.hpp"
#include "text/lines.hpp"

namespace saltjoin {
namespace {

// One worker at a time runs the watcher, so its work is bounded. Only a backslash is cheap enough to look for
// everywhere.
constexpr std::uint64_t kSpaceSearchBytes = 256 << 10;
constexpr std::uint64_t kMostExaminedBytes = 1 << 20;
constexpr std::size_t kLongestKeptLine = 4096;

}  // namespace

HintWatcher::HintWatcher(const SniffedFormat& format, const InputOptions& options,
                         std::vector<std::uint32_t> used_columns, Warn warn)
    : format_(format),
      options_(options),
      used_columns_(std::move(used_columns)),
      warn_(std::move(warn)),
      looks_for_null_marker_(!format.dialect.is_declared && options.escape != Escape::kAll && !used_columns_.empty() &&
                             std::ranges::count(options.nulls, "\\N") == 0),
      looks_for_backslashes_(looks_for_null_marker_ || format.dialect.quotes == QuoteRule::kSameLine) {}

bool HintWatcher::has_suspect_backslash(std::string_view text) const {
  return looks_for_backslashes_ && text.find('\\') != std::string_view::npos;
}

void HintWatcher::see(std::string_view text, const Chunk& chunk, bool has_backslash) {
  if (format_.dialect.is_declared) return;
  if (has_backslash) see_lines_with("\\", text, chunk);
  if (bytes_seen_ < kSpaceSearchBytes) {
    const std::string_view start = text.substr(0, kSpaceSearchBytes);
    see_lines_with(
        " \"", start.size() < text.size() ? start.substr(0, after_last_line(start, chunk.cr_ends_rows)) : start, chunk);
  }
  bytes_seen_ += text.size();
  see_last_rows(text, chunk.cr_ends_rows);
}

void HintWatcher::see_lines_with(std::string_view sign, std::string_view text, const Chunk& chunk) {
  while (bytes_examined_ < kMostExaminedBytes) {
    const std::size_t at = text.find(sign);
    if (at == std::string_view::npos) return;
    text.remove_prefix(after_last_line(text.substr(0, at + 1), chunk.cr_ends_rows));
    const std::string_view line = text.substr(0, text.find_first_of("\r\n", 1));
    see_line(line, chunk);
    bytes_examined_ += line.size();
    text.remove_prefix(line.size());
  }
}

void HintWatcher::see_line(std::string_view line, const Chunk& chunk) {
  auto splitter = splitter_of(line, format_.dialect, true);
  const std::span<const std::uint32_t> order = format_.column_order(chunk.header);
  bool has_null_marker = false;
  const Split row = splitter.split(0, [&](std::uint32_t index, Field field) {
    const std::uint32_t column = index < order.size() ? order[index] : index;
    has_null_marker |= line.substr(field.begin, field.end - field.begin) == "\\N" && !field.quoted &&
                       std::ranges::count(used_columns_, column) != 0;
  });
  if (row.verdict != Verdict::kGood || row.fields != format_.row_width_under(chunk.header)) return;
  if (has_null_marker && looks_for_null_marker_ && !std::exchange(has_warned_of_null_marker_, true)) {
    warn_(fmt::format(
        "{}: \\N is read as text, and matches itself as a key; if it means null, give {}, or {} if "
        "PostgreSQL or MySQL wrote the file",
        printable(options_.path), option_for(format_, "--null", "'\\N'"), option_for(format_, "--escape", "all")));
  }
  if (has_warned_of_quotes_) return;
  const std::string hint = misread_line_hint(line, format_);
  has_warned_of_quotes_ = !hint.empty();
  if (has_warned_of_quotes_) warn_(printable(options_.path) + ": " + hint);
}

// --footer counts blank rows and comments too, unless they are empty lines.
void HintWatcher::see_last_rows(std::string_view text, bool cr_ends_rows) {
  std::string_view line = last_filled_line(text, cr_ends_rows);
  if (!line.empty()) last_line_ = line.size() <= kLongestKeptLine ? line : "";
  std::uint64_t lines = 0;
  for (; !line.empty(); line = last_filled_line({text.data(), line.data()}, cr_ends_rows)) {
    ++lines;
    const auto splitter = splitter_of(line, format_.dialect, true);
    if (splitter.is_comment(0) || splitter.is_blank(0, static_cast<std::uint32_t>(line.size()))) continue;
    total_row_ = begins_with_total(line, format_.dialect) ? line.substr(0, kLongestKeptLine) : "";
    lines_from_total_ = 0;
    break;
  }
  lines_from_total_ += lines;
}

void HintWatcher::end_file(const std::string& path) {
  last_line_.clear();
  const std::string row = std::exchange(total_row_, "");
  if (row.empty() || std::exchange(has_warned_of_total_, true)) return;
  warn_(fmt::format("{}: its last row, {}, is read as data; if it holds totals, give {}", printable(path), shown(row),
                    option_for(format_, "--footer", std::to_string(options_.footer + lines_from_total_))));
}

}  // namespace saltjoin
