#include "typed/typed_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>

#include "io/fs/extensions.hpp"
#include "job/message.hpp"
#include "job/option_text.hpp"
#include "tables/partitions.hpp"
#include "text/column_tally.hpp"
#include "typed/logged_file.hpp"
#include "typed/merged_columns.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

bool has_rows(const TypedInput::Part& part) {
  return std::ranges::any_of(part.row_groups, [](const RowGroup& group) { return group.rows != 0U; });
}

}  // namespace

FileFormat format_of_input(const std::vector<InputFile>& files) {
  if (!files.empty() && files[0].logged != nullptr) return FileFormat::kParquet;
  const auto first = std::ranges::find_if(files, [](const InputFile& file) { return file.size != 0U; });
  return first == files.end() ? FileFormat::kText : format_of_content(*first);
}

TypedInput::TypedInput(std::string path, std::vector<InputFile> files)
    : schema_{.path = std::move(path), .has_names = true} {
  for (InputFile& file : files) parts_.push_back({std::move(file)});
}

TypedInput::TypedInput(const std::string& name, std::shared_ptr<InputStream> stream)
    : parts_{{.file = {.path = name}}}, schema_{.path = name, .has_names = true}, stream_(std::move(stream)) {}

void TypedInput::read_footers(const ValueRules& rules) {
  if (parts_[0].file.logged != nullptr) return take_log(rules);
  constexpr std::size_t kMostKeptChunks = 2048;
  constexpr std::size_t kMostAtOnce = 16;  // On an object store, most of the time is spent waiting.
  std::vector<std::vector<NamedColumn>> columns(parts_.size());
  const auto read_footer = [&](std::size_t number) {
    Part& part = parts_[number];
    if (part.file.size == 0U) return;
    part.format = stream_ != nullptr ? FileFormat::kArrow : format_of_content(part.file);
    if (!traits_of(part.format).is_in_arrow_module) {
      fail(printable(part.file.path) +
           ": it is no Parquet, ORC or Arrow file, as others of this input are; a glob can leave it out");
    }
    const std::shared_ptr<const TypedFile> file = open(number);
    part.row_groups = file->row_groups;
    columns[number] = file->columns;
    const bool is_small = file->row_groups.size() * file->columns.size() <= kMostKeptChunks;
    if (parts_.size() == 1 && part.format == FileFormat::kParquet && is_small) only_file_ = file;
  };
  std::deque<std::future<void>> reading;
  ColumnMerger merger;
  for (std::size_t done = 0; done < parts_.size(); ++done, reading.pop_front()) {
    while (reading.size() < kMostAtOnce && done + reading.size() < parts_.size()) {
      reading.push_back(std::async(parts_.size() == 1 ? std::launch::deferred : std::launch::async, read_footer,
                                   done + reading.size()));
    }
    reading.front().get();
    if (schema_.format == FileFormat::kText) schema_.format = parts_[done].format;
    merger.add_part(parts_[done].file.path, std::exchange(columns[done], {}), has_rows(parts_[done]));
  }
  for (NamedColumn& column : merger.finish()) {
    schema_.names.push_back(std::move(column.name));
    schema_.types.push_back(std::move(column.type));
  }
  schema_.profiles.assign(schema_.names.size(), {.dates = rules.dates});
  add_partition_columns(rules);
  schema_.width = static_cast<std::uint32_t>(schema_.names.size());
}

// A folder whose name some part has as a column gives that column its values in the other parts.
void TypedInput::add_partition_columns(const ValueRules& rules) {
  std::vector<InputFile> files;
  for (const Part& part : parts_) files.push_back(part.file);
  const std::vector<std::string> own = schema_.names;
  for (const std::string& name : partition_names(files)) {
    const auto column = static_cast<std::size_t>(std::ranges::find(own, loose_name(name), loose_name) - own.begin());
    if (column == own.size()) {
      schema_.names.push_back(name);
      schema_.types.emplace_back();
      schema_.profiles.push_back(profile_of_partition(files, name, rules));
    } else if (schema_.types[column].kind == ColumnType::Kind::kNull) {
      schema_.types[column].kind = ColumnType::Kind::kText;
    }
  }
}

void TypedInput::adopt(Schema schema) {
  schema_ = std::move(schema);
  for (std::size_t number = 0; number < parts_.size(); ++number) {
    Part& part = parts_[number];
    const Portion& portion = part.file.portion;
    if (portion.end_row_group == 0) continue;
    part.format = schema_.format;
    const std::vector<RowGroup> all = open(number)->row_groups;
    if (all.size() < portion.end_row_group)
      fail(printable(part.file.path) + ": the file was changed while the job was reading it");
    part.row_groups.assign(all.begin() + portion.first_row_group, all.begin() + portion.end_row_group);
  }
}

std::optional<std::uint64_t> TypedInput::rows() const {
  std::uint64_t rows = 0;
  for (const Part& part : parts_) {
    for (const RowGroup& group : part.row_groups) {
      if (!group.rows) return std::nullopt;
      rows += *group.rows;
    }
  }
  return rows;
}

std::uint64_t TypedInput::decoded_bytes() const {
  std::uint64_t bytes = 0;
  for (const Part& part : parts_) {
    for (const RowGroup& group : part.row_groups) bytes += group.bytes;
  }
  return bytes;
}

std::uint64_t TypedInput::stored_bytes() const {
  std::uint64_t bytes = 0;
  for (const Part& part : parts_) bytes += part.file.size.value_or(0);
  return bytes;
}

std::shared_ptr<const TypedFile> TypedInput::open(std::size_t number) const {
  if (stream_ != nullptr) return stream_;
  if (only_file_ != nullptr) return only_file_;
  const Part& part = parts_[number];
  if (part.file.logged != nullptr) return part.file.logged->open(part.file);
  return arrow_module(part.file.path, part.format).open(part.format, open_file(part.file), part.file.path);
}

std::vector<std::optional<std::size_t>> TypedInput::columns_in(const TypedFile& file) const {
  return match_columns(schema_.names, file.columns);
}

std::optional<std::string> TypedInput::constant_in(std::size_t part, std::uint32_t column) const {
  const InputFile& file = parts_[part].file;
  const std::optional<std::string> text =
      column < schema_.width ? partition_value(file, schema_.names[column]) : std::nullopt;
  if (!text) return std::nullopt;
  std::optional<std::string> stored = stored_of_text(schema_.types[column], *text);
  if (!stored) {
    fail(fmt::format("{}: its folder gives {} for the column {}, which is {} in other parts", printable(file.path),
                     shown(*text), shown(schema_.names[column]), schema_.types[column].name()));
  }
  return stored;
}

std::string empty_parts_warning(const std::vector<InputFile>& files, FileFormat format) {
  const auto is_empty_part = [format](const InputFile& file) {
    return file.size == 0U && file.logged == nullptr && (is_typed(format) || is_typed(format_of(file.path)));
  };
  const auto count = static_cast<std::uint64_t>(std::ranges::count_if(files, is_empty_part));
  if (count == 0) return {};
  return fmt::format("{}: it has 0 bytes{}, so its writer may have failed; it counts as a part without rows",
                     printable(std::ranges::find_if(files, is_empty_part)->path),
                     count == 1 ? "" : ", like " + counted(count - 1, "other file"));
}

}  // namespace saltjoin
