#include "plan/text_output.hpp"

#include <algorithm>

#include "io/fs/extensions.hpp"

namespace saltjoin {
namespace {

// Text that was read without quoting is written so too, unless a .csv name has turned it into something else.
Format format_for(const Job& job, const std::string& path, char delimiter, std::optional<char> read_delimiter,
                  std::size_t columns) {
  const bool is_unquoted =
      std::ranges::all_of(job.inputs, [](const auto& input) { return input.quote == Quoting::kNone; });
  const bool becomes_csv = delimiter == ',' && delimiter_of_extension(path) == ',' && read_delimiter != ',';
  const bool needs_quotes = !is_unquoted || becomes_csv || job.output.escape == Escape::kQuoted;
  const bool quotes = job.output.quote == Quoting::kAuto ? needs_quotes : job.output.quote != Quoting::kNone;
  return {delimiter, quotes, columns == 1, static_cast<EscapeRule>(job.output.escape)};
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

// Whether the column is the field after those that `before` holds.
bool continues(const ConvertedColumn& before, const Choices& column) {
  return !before.conversion && before.source.size() == 1 && column.size() == 1 &&
         before.source[0].input == column[0].input && before.source[0].projection.last + 1 == column[0].index;
}

std::vector<ConvertedColumn> text_columns(const Job& job, const Query& query, const std::vector<Choices>& columns,
                                          Format format) {
  std::vector<ConvertedColumn> texts;
  for (const Choices& column : columns) {
    if (!is_field(column)) {
      const bool is_group = column[0].input == kGroupedInput && column[0].index < query.groups.size();
      texts.push_back({column_as(Role::kValue, column), Conversion{.kind = Conversion::Kind::kOutputText,
                                                                   .type = query.type_of(column[0]),
                                                                   .point = job.aggregation.decimal,
                                                                   .format = format,
                                                                   .null_is_missing = is_group}});
    } else if (!texts.empty() && continues(texts.back(), column)) {
      ++texts.back().source[0].projection.last;
    } else {
      texts.push_back({column_as(Role::kText, column, format)});
    }
  }
  return texts;
}

// A small job writes one part at a time, so that it makes no more files than its size calls for.
std::uint64_t parallel_part_bytes(const OutputOptions& output, std::span<const SourceInfo> sources) {
  constexpr std::uint64_t kLeastJobBytes = 32 << 20;
  std::uint64_t bytes = 0;
  for (const SourceInfo& source : sources) bytes += source.expected_bytes.value_or(0);
  return output.path.ends_with('/') && bytes >= std::min(output.part_size, kLeastJobBytes) ? output.part_size : 0;
}

}  // namespace

TextOutput plan_result(const Job& job, const Query& query, std::span<const SourceInfo> sources) {
  const Format format = format_for(job, job.output.path, result_delimiter(job.output, sources),
                                   first_delimiter(sources), query.columns.size());
  return {"",
          query.has_header ? query.names : std::vector<std::string>{},
          format,
          job.fill,
          text_columns(job, query, query.columns, format),
          false,
          parallel_part_bytes(job.output, sources)};
}

TextOutput plan_unmatched(const Job& job, const Query& query, std::uint32_t input, const SourceInfo& source) {
  const std::string& path = job.inputs[input].unmatched;
  const char delimiter = delimiter_of_extension(path).value_or(source.delimiter.value_or(','));
  const Format format = format_for(job, path, delimiter, source.delimiter, source.schema.width);
  std::vector<Choices> columns;
  for (std::uint32_t index = 0; index < source.schema.width; ++index) columns.push_back({{input, index}});
  return {path, source.schema.names, format, job.fill, text_columns(job, query, columns, format)};
}

}  // namespace saltjoin
