#include "driver/table_survey.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/declared_files.hpp"
#include "io/fs/extensions.hpp"
#include "job/message.hpp"
#include "runtime/budget.hpp"
#include "sql/table_formats.hpp"
#include "tables/partitions.hpp"
#include "text/text_input.hpp"
#include "typed/merged_columns.hpp"
#include "typed/typed_input.hpp"

namespace saltjoin {
namespace {

SniffedFormat sniff_text(const DeclaredTable& table, const std::vector<InputFile>& files) {
  DeclaredTable without_columns = table;
  without_columns.columns.clear();
  const InputOptions options = options_for(without_columns, {table.path});
  TextInput input(options, {.has_header = options.header.value_or(false), .is_usual = true}, files);
  input.sniff({}, [](const std::string& /*warning*/) {});
  return input.shape();
}

std::vector<NamedColumn> untyped_columns(const std::vector<std::string>& names) {
  std::vector<NamedColumn> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back({name});
  return columns;
}

void apply_layout(const TextLayout& text, InputOptions& input) {
  input.delimiter = text.delimiter.size() == 1 ? std::optional(text.delimiter[0]) : std::nullopt;
  input.long_delimiter = text.delimiter.size() > 1 ? text.delimiter : "";
  input.quote = text.quote;
  input.escape = text.escape;
  if (text.null) input.nulls.push_back(*text.null);
  // Spark takes a pair of quotes for null too, unless another text means that.
  input.quoted_empty_is_text = text.kind == TextLayout::Kind::kCsv && !text.null.value_or("").empty();
  input.header = text.has_header.value_or(false);
  input.columns.clear();
  input.comment = text.comment;
  input.trim = text.trims;
  input.pads_short_rows = !text.needs_all_fields;
  input.trim_is_given = input.skip_is_given = true;
  input.skip = input.footer = 0;
}

}  // namespace

InputOptions options_for(const DeclaredTable& table, InputOptions given) {
  const TextLayout& text = table.text;
  const bool is_detected = text.kind == TextLayout::Kind::kDetected;
  if (table.format == FileFormat::kText && !is_detected) apply_layout(text, given);
  if (text.skipped_lines == 1 && is_detected && table.format == FileFormat::kText) {
    given.header = true;
  } else if (text.skipped_lines != 0) {
    given.skip = text.skipped_lines;
  }
  if (text.footer_lines != 0) given.footer = text.footer_lines;
  if (!text.encoding.empty()) given.encoding = text.encoding;
  if (!table.columns.empty()) given.types.clear();
  given.declared = std::make_shared<const DeclaredTable>(table);
  return given;
}

const std::vector<InputFile>& TableSurvey::files() {
  const bool is_stream = job_.query->script->streams.contains(table_.path);
  if (const auto& list = job_.query->script->list_table; !files_ && list && !hides_files_) files_ = list(table_.path);
  if (!files_)
    files_ =
        hides_files_ || is_stream ? std::vector<InputFile>() : files_at_table({table_.path}, transfer_budget(job_));
  return *files_;
}

// A pipe cannot be looked into. The files in partitions say more of a table than those that lie beside them.
const InputFile* TableSurvey::first_file() {
  const auto first = std::ranges::find_if(files(), [&](const InputFile& file) {
    return file.size.value_or(0) != 0 &&
           (table_.partitions.empty() || file.logged != nullptr || lies_in_partition(file, table_.partitions[0].name));
  });
  return first == files().end() ? nullptr : &*first;
}

void TableSurvey::take_model() {
  const std::shared_ptr<sql::ScriptTable> model = std::move(script_table_.model);
  if (model == nullptr) return;
  TableSurvey(*model, job_, false).settle_columns();
  table_.columns = model->declared.columns;
  table_.partitions = model->declared.partitions;
  if (table_.format) return;
  table_.format = model->declared.format;
  table_.text = model->declared.text;
  table_.compression = model->declared.compression;
}

void TableSurvey::settle_format() {
  take_model();
  if (table_.format) return;
  const InputFile* const first = first_file();
  const bool is_hives = table_.text.kind == TextLayout::Kind::kHive;
  if (first == nullptr) {
    const bool is_pipe = !files().empty() && !files()[0].size;
    table_.format = is_hives || is_pipe ? FileFormat::kText : FileFormat::kParquet;
    return;
  }
  table_.format = format_of_input({*first});
  if (table_.format != FileFormat::kText || is_hives) return;
  const SniffedFormat shape = sniff_text(table_, files());
  table_.format = shape.schema.format;
  const bool has_no_extension = last_name_of(without_codec_extension(first->path)).find('.') == std::string_view::npos;
  const char delimiter = shape.dialect.delimiter;
  if (table_.format == FileFormat::kText && (delimiter == '\x01' || (delimiter == kNoDelimiter && has_no_extension)) &&
      (!table_.columns.empty() || !shape.has_header || has_no_extension)) {
    const std::uint64_t skipped = table_.text.skipped_lines;
    table_.text = sql::hives_text();
    table_.text.skipped_lines = skipped;
  }
}

void TableSurvey::take_typed_columns() {
  TypedInput input(table_.path, files());
  input.read_footers({});
  const Schema& schema = input.schema();
  const std::vector<std::string> folders =
      files()[0].logged == nullptr ? partition_names(files()) : std::vector<std::string>();
  if (table_.partitions.empty()) table_.partitions = untyped_columns(folders);
  for (std::size_t at = 0; at < schema.names.size(); ++at) {
    const ColumnType& type = schema.types[at];
    if (type.kind == ColumnType::Kind::kUnreadable) fail(type.refusal);
    if (std::ranges::count(folders, loose_name(schema.names[at]), loose_name) == 0)
      table_.columns.push_back({schema.names[at], type.kind == ColumnType::Kind::kNull ? ColumnType{} : type});
  }
}

void TableSurvey::take_text_columns() {
  const SniffedFormat shape = sniff_text(table_, files());
  std::vector<std::string> names = shape.schema.names;
  for (std::size_t at = names.size(); at < shape.schema.width; ++at) names.push_back(fmt::format("_c{}", at));
  if (table_.columns.empty()) {
    table_.columns = untyped_columns(names);
    if (table_.partitions.empty()) table_.partitions = untyped_columns(shape.schema.partition_names);
  }
  if (table_.text.kind != TextLayout::Kind::kDetected) return;
  const auto is_there = [&](const NamedColumn& column) {
    return std::ranges::count(names, loose_name(column.name), loose_name) != 0;
  };
  if (names.size() != table_.columns.size() || (shape.has_header && !std::ranges::all_of(table_.columns, is_there))) {
    fail_usage(fmt::format("{}: its files have other columns than {} is declared with, so new ones would not fit them",
                           printable(table_.path), shown(table_.name)));
  }
  table_.text.delimiter = {shape.plain_delimiter().value_or(',')};
  table_.text.has_header = shape.has_header;
}

void TableSurvey::settle_columns() {
  settle_format();
  const bool lacks_spelling = table_.format == FileFormat::kText && table_.text.delimiter.empty();
  if ((table_.columns.empty() || lacks_spelling) && has_bytes()) {
    if (is_typed(*table_.format)) {
      take_typed_columns();
    } else {
      take_text_columns();
    }
  }
  if (table_.columns.empty()) {
    fail_usage(fmt::format("{}: no file there tells the columns of the table {}; CREATE TABLE declares them",
                           printable(table_.path), shown(table_.name)));
  }
}

// Timestamps with a zone and without one cannot be read as one column, so new ones follow the older.
std::vector<NamedColumn> TableSurvey::columns_beside_older_files() {
  std::vector<NamedColumn> columns = table_.columns;
  const InputFile* const first = first_file();
  if (first == nullptr || first->logged != nullptr) return columns;
  const FileFormat format = format_of_content(*first);
  if (format != (is_typed(*table_.format) ? *table_.format : FileFormat::kText)) {
    fail_usage(fmt::format("{}: it is {}, and the table {} is declared as {}, so new files would not fit it",
                           printable(first->path), format_name(format), shown(table_.name),
                           format_name(*table_.format)));
  }
  if (!is_typed(format)) return columns;
  const std::vector<NamedColumn> older =
      arrow_module(first->path, format).open(format, open_file(*first), first->path)->columns;
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const NamedColumn& column : columns) names.push_back(column.name);
  const std::vector<std::optional<std::size_t>> places = match_columns(names, older);
  for (std::size_t at = 0; at < columns.size(); ++at) {
    if (!places[at] || older[*places[at]].type.kind == ColumnType::Kind::kNull) continue;
    const ColumnType& stored = older[*places[at]].type;
    ColumnType& type = columns[at].type;
    if (type.kind == ColumnType::Kind::kUntyped) type = stored;
    if (type.kind == ColumnType::Kind::kTimestamp && stored.kind == type.kind) type.zone = stored.zone;
    if (common_type(type, stored) || (type.is_text() && stored.kind == ColumnType::Kind::kBinary)) continue;
    fail_usage(fmt::format("{}: its column {} is {}, and is declared as {}, so new files would not fit it",
                           printable(first->path), shown(names[at]), stored.name(), type.name()));
  }
  return columns;
}

}  // namespace saltjoin
