#include "text/declared_format.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/declared_table.hpp"
#include "job/message.hpp"
#include "job/option_text.hpp"
#include "text/json_columns.hpp"
#include "text/profiler.hpp"

namespace saltjoin {
namespace {

bool is_untyped(const NamedColumn& column) { return column.type.kind == ColumnType::Kind::kUntyped; }

// A key may be spelled in another case than its column, as Hive's reader allows.
SniffedFormat declared_json_lines(const InputOptions& options, const ValueRules& rules, const Parts& parts) {
  SniffedFormat format = sniff_json_lines(options, rules, parts);
  Schema& schema = format.schema;
  for (const NamedColumn& column : options.declared->columns) {
    if (std::ranges::count(schema.names, loose_name(column.name), loose_name) != 0) continue;
    schema.names.push_back(column.name);
    schema.profiles.emplace_back();
    ++schema.width;
  }
  return format;
}

// Such rows are read as Hive and Spark read them, but they often mean that the delimiter is wrong.
void doubt_widths(const Sample& sample, const DeclaredTable& table, const Warn& warn) {
  const std::size_t width = table.columns.size();
  const auto odd = std::ranges::find_if(sample.all_rows(),
                                        [&](const SampleRow& row) { return row.is_good() && row.width() != width; });
  if (odd == sample.all_rows().end() || table.text.needs_all_fields) return;
  warn(fmt::format("{}:{}: {}, and {} is declared with {}; {}", printable(odd->head->name()), odd->line,
                   counted(odd->width(), "field"), shown(table.name), counted(width, "column"),
                   odd->width() < width ? "the missing fields of such rows are null"
                                        : "the extra fields of such rows are left out"));
}

}  // namespace

bool has_declared_format(const InputOptions& options) {
  return options.declared != nullptr && options.declared->describes_text();
}

SniffedFormat declared_format(const InputOptions& options, const ValueRules& rules, const Parts& parts,
                              const Warn& warn) {
  const DeclaredTable& table = *options.declared;
  const auto first = std::ranges::find_if(parts.files, [](const InputFile& file) { return file.size != 0U; });
  const bool has_rows = first != parts.files.end();
  if (has_rows && is_typed(*table.format)) {
    fail(fmt::format("{}: it is no {} file, as the table {} is declared to have", printable(first->path),
                     format_name(*table.format), shown(table.name)));
  }
  if (has_rows && table.format == FileFormat::kJsonLines) return declared_json_lines(options, rules, parts);

  SniffedFormat format{.dialect = dialect_for(',', options), .has_rows = has_rows};
  Schema& schema = format.schema;
  schema = {.path = options.path, .has_names = true, .width = static_cast<std::uint32_t>(table.columns.size())};
  for (const NamedColumn& column : table.columns) schema.names.push_back(column.name);
  schema.profiles.assign(schema.width, {.dates = rules.dates});
  if (!has_rows) return format;
  doubt_widths(Sample(parts.head_of, format.dialect), table, warn);
  if (std::ranges::none_of(table.columns, is_untyped)) return format;
  const std::vector<ColumnProfile> found = Profiler(parts, options, rules).profiles(format);
  for (std::size_t column = 0; column < found.size(); ++column) {
    if (is_untyped(table.columns[column])) schema.profiles[column] = found[column];
  }
  return format;
}

std::optional<FileHeader> declared_header(Head& head, const Dialect& dialect, const InputOptions& options) {
  if (options.declared->text.has_header != true) return std::nullopt;
  const std::vector<HeadRow> rows = head.rows(dialect, 1);
  return rows.empty() ? std::nullopt : std::optional(FileHeader{rows[0], 0});
}

}  // namespace saltjoin
