#include "tables/partitions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>
#include <set>

#include "job/message.hpp"
#include "job/option_text.hpp"

namespace saltjoin {
namespace {

void append_escaped(std::string& folder, std::string_view text, bool escapes_first) {
  constexpr std::string_view kEscaped = "\"#%'*/:=?[\\]^{\x7F";
  const bool keeps_high_bytes = is_utf8(text);
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    const bool is_plain =
        code >= 0x80 ? keeps_high_bytes : code >= ' ' && kEscaped.find(byte) == std::string_view::npos;
    if (std::exchange(escapes_first, false) || !is_plain) {
      fmt::format_to(std::back_inserter(folder), "%{:02X}", code);
    } else {
      folder += byte;
    }
  }
}

struct PartitionFolder {
  std::string name;
  std::string value;
};

std::vector<PartitionFolder> partition_folders(const InputFile& file) {
  std::vector<PartitionFolder> folders;
  for (const std::filesystem::path& folder : std::filesystem::path(file.folders)) {
    const std::string_view text = folder.native();
    if (!is_partition_folder(text)) continue;
    const std::size_t sign = text.find('=');
    const std::string_view value = text.substr(sign + 1);
    folders.push_back({percent_decoded(text.substr(0, sign)), value == kNullPartition ? "" : percent_decoded(value)});
  }
  return folders;
}

// The innermost folder that spells the name so, or else the innermost that spells it in another case.
std::optional<PartitionFolder> folder_named(const InputFile& file, const std::string& name) {
  std::optional<PartitionFolder> found;
  for (const PartitionFolder& folder : partition_folders(file)) {
    const bool has_exact = found && found->name == name;
    if (folder.name == name || (!has_exact && loose_name(folder.name) == loose_name(name))) found = folder;
  }
  return found;
}

}  // namespace

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char* const digits = text.data() + at + 1;
    unsigned char byte = 0;
    const bool is_escape =
        text[at] == '%' && at + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[at];
    at += is_escape ? 2 : 0;
  }
  return decoded;
}

bool is_partition_folder(std::string_view name) {
  const std::size_t sign = name.find('=');
  return sign != 0 && sign != std::string_view::npos && !name.starts_with('.');
}

// A name that begins with a point would be hidden.
std::string partition_prefix(std::string_view column) {
  std::string prefix;
  append_escaped(prefix, column, column.starts_with('.'));
  return prefix + '=';
}

void append_partition_value(std::string& folder, std::string_view value) {
  if (value.empty()) folder += kNullPartition;
  append_escaped(folder, value, value == kNullPartition);
}

std::string partition_identity(std::string_view folders, std::span<const NamedColumn> columns) {
  std::string identity;
  for (const PartitionFolder& folder : partition_folders({.folders = std::string(folders)})) {
    identity += partition_prefix(loose_name(folder.name));
    const bool is_integer = std::ranges::any_of(columns, [&](const NamedColumn& column) {
      return column.type.kind == ColumnType::Kind::kInteger && loose_name(column.name) == loose_name(folder.name);
    });
    const char* const end = folder.value.data() + folder.value.size();
    std::int64_t number = 0;
    const auto read = std::from_chars(folder.value.data(), end, number);
    append_partition_value(
        identity, is_integer && read.ec == std::errc() && read.ptr == end ? std::to_string(number) : folder.value);
    identity += '/';
  }
  return identity;
}

std::vector<std::string> partition_names(const std::vector<InputFile>& files) {
  std::set<std::string> spelled_twice;  // Loose names that some file's folders spell in two ways.
  for (const InputFile& file : files) {
    std::map<std::string, std::string> spellings;
    for (const PartitionFolder& folder : partition_folders(file)) {
      const auto& [loose, first] = *spellings.emplace(loose_name(folder.name), folder.name).first;
      if (first != folder.name) spelled_twice.insert(loose);
    }
  }
  const auto identity = [&](const std::string& name) {
    return spelled_twice.contains(loose_name(name)) ? name : loose_name(name);
  };
  std::vector<std::string> names;
  for (const InputFile& file : files) {
    std::ptrdiff_t after = 0;  // A new name goes after that of the folder around it.
    for (const PartitionFolder& folder : partition_folders(file)) {
      auto known = std::ranges::find(names, identity(folder.name), identity);
      if (known == names.end()) known = names.insert(after == 0 ? known : names.begin() + after, folder.name);
      after = known - names.begin() + 1;
    }
  }
  return names;
}

bool lies_in_partition(const InputFile& file, const std::string& name) { return folder_named(file, name).has_value(); }

std::optional<std::string> partition_value(const InputFile& file, const std::string& name) {
  const std::string value = folder_named(file, name).value_or(PartitionFolder{}).value;
  return value.empty() ? std::nullopt : std::optional(value);
}

void drop_hidden_partitions(std::vector<InputFile>& files) {
  const auto may_be_hidden = [](const InputFile& file) {
    return std::ranges::any_of(partition_folders(file),
                               [](const PartitionFolder& folder) { return folder.name.starts_with('_'); });
  };
  if (!std::ranges::all_of(files, may_be_hidden)) std::erase_if(files, may_be_hidden);
}

}  // namespace saltjoin
