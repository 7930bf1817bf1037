#include "flags/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "flags/syntax.hpp"
#include "io/fs/extensions.hpp"
#include "job/file_format.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

void add_null_text(const std::string& text, Format& format) {
  if (format.escapes == EscapeRule::kAll && text == "\\N") return;  // That is how it writes them anyway.
  std::string field;
  std::uint32_t flags = 0;
  if (!text.empty() || format.escapes != EscapeRule::kAll) append_field(field, text, format, flags);
  if (flags != 0 || field.size() > ShortText::kMostBytes)
    fail_usage("--out-null has at most 16 bytes, and needs quotes for a delimiter or a line end");
  format.has_null_text = true;
  for (const char byte : field) format.null_text.append(byte);
}

// Text that was read without quoting is written so too, unless a .csv name has turned it into something else.
Format format_for(const Job& job, const std::string& path, char delimiter, std::optional<char> read_delimiter,
                  std::size_t columns) {
  const bool is_unquoted = !job.inputs.empty() && std::ranges::all_of(job.inputs, [](const auto& input) {
    return input.quote == Quoting::kNone && input.declared == nullptr;
  });
  const bool becomes_csv = delimiter == ',' && delimiter_of_extension(path) == ',' && read_delimiter != ',';
  const bool needs_quotes = !is_unquoted || becomes_csv || job.output.escape == Escape::kQuoted;
  const bool quotes = job.output.quote == Quoting::kAuto ? needs_quotes : job.output.quote != Quoting::kNone;
  Format format{delimiter, quotes, columns == 1, static_cast<EscapeRule>(job.output.escape)};
  if (job.output.null) add_null_text(*job.output.null, format);
  return format;
}

std::optional<char> first_delimiter(std::span<const SourceInfo> sources) {
  const auto first =
      std::ranges::find_if(sources, [](const SourceInfo& source) { return source.delimiter.has_value(); });
  return first == sources.end() ? std::nullopt : first->delimiter;
}

char result_delimiter(const OutputOptions& output, std::span<const SourceInfo> sources) {
  if (output.delimiter) return *output.delimiter;
  return delimiter_of_extension(output.path).value_or(first_delimiter(sources).value_or(','));
}

// A small job writes one part at a time, so that it makes no more files than its size calls for.
std::uint64_t parallel_part_bytes(const OutputOptions& output, std::span<const SourceInfo> sources) {
  constexpr std::uint64_t kLeastJobBytes = 32 << 20;
  std::uint64_t bytes = 0;
  for (const SourceInfo& source : sources) bytes += source.expected_bytes.value_or(0);
  return output.path.ends_with('/') && bytes >= std::min(output.part_size, kLeastJobBytes) ? output.part_size : 0;
}

// Puts the columns of --partition-by first, and gives their number.
std::size_t lead_with_partitions(const std::string& list, NamedColumns& result) {
  std::size_t count = 0;
  const NamedColumns given = result;
  for (const std::string_view item : split_list(list, Reading::kPlain)) {
    const ColumnName wanted = parse_column({"--partition-by", list}, item, 0);
    auto name = std::ranges::find(given.names, wanted.name);
    if (name == given.names.end()) name = std::ranges::find(given.names, loose_name(wanted.name), loose_name);
    const std::size_t number = wanted.position ? *wanted.position - 1 : name - given.names.begin();
    if (number >= given.names.size()) {
      fail_usage(fmt::format("--partition-by: {} is no column of the result, which has {}", shown(item),
                             printable(fmt::to_string(fmt::join(given.names, ", ")))));
    }
    const auto from = std::ranges::find(result.names, given.names[number]) - result.names.begin();
    const auto to = static_cast<std::ptrdiff_t>(count++);
    if (from < to) fail_usage(fmt::format("--partition-by: {} is given twice", shown(item)));
    std::rotate(result.names.begin() + to, result.names.begin() + from, result.names.begin() + from + 1);
    std::rotate(result.columns.begin() + to, result.columns.begin() + from, result.columns.begin() + from + 1);
  }
  if (count != 0 && count == result.columns.size()) fail_usage("--partition-by leaves no column for the files");
  return count;
}

logical::Output joined_output(const Job& job, const OutputOptions& options, NamedColumns columns, bool has_header,
                              std::span<const SourceInfo> sources) {
  const std::size_t partition_columns = lead_with_partitions(options.partition_by, columns);
  logical::Output output{.path = options.path,
                         .columns = columns.columns,
                         .names = columns.names,
                         .has_header = has_header,
                         .file_format = format_of(options.path, options.format),
                         .fill = job.fill,
                         .partition_columns = partition_columns};
  if (takes_records(output.file_format)) return output;
  output.format = format_for(job, options.path, result_delimiter(options, sources), first_delimiter(sources),
                             columns.columns.size() - partition_columns);
  if (partition_columns == 0) output.part_bytes = parallel_part_bytes(options, sources);
  return output;
}

}  // namespace

logical::Output result_output(const Job& job, const Query& query, std::span<const SourceInfo> sources) {
  return joined_output(job, job.output, query.result, query.has_header, sources);
}

logical::Output unmatched_output_of_step(const Job& job, const Query& query, std::span<const SourceInfo> sources,
                                         std::size_t step) {
  const OutputOptions options{.path = job.steps[step].unmatched, .part_size = job.output.part_size};
  return joined_output(job, options, query.steps[step].unmatched, query.has_header, sources);
}

logical::Output unmatched_output_of_input(const Job& job, const Query& query, std::span<const SourceInfo> sources,
                                          std::uint32_t input) {
  const SourceInfo& source = sources[input];
  const std::string& path = job.inputs[input].unmatched;
  logical::Output output{.path = path,
                         .columns = query.unmatched_columns.at(input),
                         .names = source.schema.names,
                         .has_header = !source.schema.names.empty(),
                         .file_format = format_of(path)};
  if (takes_records(output.file_format)) {
    while (output.names.size() < output.columns.size())
      output.names.push_back(fmt::format("{}.{}", input_letter(input), output.names.size() + 1));
    return output;
  }
  const char delimiter = delimiter_of_extension(path).value_or(source.delimiter.value_or(','));
  output.format = format_for(job, path, delimiter, source.delimiter, source.schema.width);
  output.fill = job.fill;
  return output;
}

}  // namespace saltjoin
