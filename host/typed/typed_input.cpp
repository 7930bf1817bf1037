#include "typed/typed_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>
#include <map>

#include "io/fs/partitions.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

// For each of `wanted`, its number in `names`. Equal names are paired in their order.
std::vector<std::optional<std::size_t>> match_names(const std::vector<std::string>& wanted,
                                                    const std::vector<std::string>& names) {
  std::multimap<std::string_view, std::size_t> numbers;
  for (std::size_t number = 0; number < names.size(); ++number) numbers.emplace(names[number], number);
  std::vector<std::optional<std::size_t>> found(wanted.size());
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    const auto first = numbers.lower_bound(wanted[at]);
    if (first != numbers.end() && first->first == wanted[at]) found[at] = numbers.extract(first).mapped();
  }
  return found;
}

std::vector<std::string> names_of(const std::vector<NamedColumn>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const NamedColumn& column : columns) names.push_back(column.name);
  return names;
}

bool has_rows(const TypedInput::Part& part) {
  return std::ranges::any_of(part.row_groups, [](const RowGroup& group) { return group.rows != 0U; });
}

}  // namespace

FileFormat format_of_input(const std::vector<InputFile>& files) {
  const auto first = std::ranges::find_if(files, [](const InputFile& file) { return file.size != 0U; });
  return first == files.end() ? FileFormat::kText : format_of_content(*first);
}

TypedInput::TypedInput(std::string path, std::vector<InputFile> files)
    : schema_{.path = std::move(path), .has_names = true} {
  for (InputFile& file : files) parts_.push_back({std::move(file)});
}

TypedInput::TypedInput(const std::string& name, std::shared_ptr<InputStream> stream)
    : parts_{{.file = {.path = name}}}, schema_{.path = name, .has_names = true}, stream_(std::move(stream)) {}

void TypedInput::read_footers() {
  constexpr std::size_t kMostAtOnce = 16;  // On an object store, most of the time is spent waiting.
  std::vector<std::vector<NamedColumn>> columns(parts_.size());
  const auto read_footer = [&](std::size_t number) {
    Part& part = parts_[number];
    if (part.file.size == 0U) return;
    part.format = stream_ != nullptr ? FileFormat::kArrow : format_of_content(part.file);
    if (part.format == FileFormat::kText) {
      fail(printable(part.file.path) +
           ": it is no Parquet, ORC or Arrow file, as others of this input are; a glob can leave it out");
    }
    const std::shared_ptr<const TypedFile> file = open(number);
    part.row_groups = file->row_groups;
    columns[number] = file->columns;
  };
  std::deque<std::future<void>> reading;
  std::vector<std::size_t> origins;
  for (std::size_t done = 0; done < parts_.size(); ++done, reading.pop_front()) {
    while (reading.size() < kMostAtOnce && done + reading.size() < parts_.size()) {
      reading.push_back(std::async(parts_.size() == 1 ? std::launch::deferred : std::launch::async, read_footer,
                                   done + reading.size()));
    }
    reading.front().get();
    if (schema_.format == FileFormat::kText) schema_.format = parts_[done].format;
    if (has_rows(parts_[done])) merge_columns(done, std::exchange(columns[done], {}), origins);
  }
  // Writers guess the types of a part without rows, so it only adds the columns that no other has.
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    std::erase_if(columns[part],
                  [&](const NamedColumn& column) { return std::ranges::count(schema_.names, column.name) != 0; });
    merge_columns(part, columns[part], origins);
  }
  std::vector<InputFile> files;
  for (const Part& part : parts_) files.push_back(part.file);
  for (const std::string& name : partition_names(files)) {
    if (std::ranges::count(schema_.names, name) != 0) continue;
    schema_.names.push_back(name);
    schema_.types.emplace_back();
  }
  schema_.width = static_cast<std::uint32_t>(schema_.names.size());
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

// `origins` has, for each column, the part that last changed its type.
void TypedInput::merge_columns(std::size_t part, const std::vector<NamedColumn>& columns,
                               std::vector<std::size_t>& origins) {
  if (columns.empty()) return;
  const std::vector<std::optional<std::size_t>> known = match_names(names_of(columns), schema_.names);
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const auto& [name, type] = columns[at];
    if (!known[at]) {
      schema_.names.push_back(name);
      schema_.types.push_back(type);
      origins.push_back(part);
      continue;
    }
    ColumnType& so_far = schema_.types[*known[at]];
    const std::optional<ColumnType> common = common_type(so_far, type);
    if (!common) {
      fail(fmt::format("{}: its column {} is {}, but {} in {}, and no type holds both",
                       printable(parts_[part].file.path), shown(name), type.name(), so_far.name(),
                       printable(parts_[origins[*known[at]]].file.path)));
    }
    if (*common != so_far) origins[*known[at]] = part;
    so_far = *common;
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
  const Part& part = parts_[number];
  return arrow_module(part.file.path, part.format).open(part.format, open_file(part.file), part.file.path);
}

std::vector<std::optional<std::size_t>> TypedInput::columns_in(const TypedFile& file) const {
  return match_names(schema_.names, names_of(file.columns));
}

std::optional<std::string> TypedInput::constant_in(std::size_t part, std::uint32_t column) const {
  const bool is_partition = column < schema_.width && schema_.types[column].kind == ColumnType::Kind::kUntyped;
  const std::optional<std::string> value =
      is_partition ? partition_value(parts_[part].file, schema_.names[column]) : std::nullopt;
  return value == "" ? std::nullopt : value;
}

}  // namespace saltjoin
