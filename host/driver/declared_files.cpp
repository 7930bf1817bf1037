#include "driver/declared_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "delta/listing.hpp"
#include "job/declared_table.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"
#include "tables/listing.hpp"
#include "tables/partitions.hpp"

namespace saltjoin {

std::vector<InputFile> files_at_table(const InputOptions& input, const TransferBudget& budget) {
  const std::string& path = input.path;
  refuse_other_scheme(path);
  std::error_code ignored;
  if (path != "-" && !is_object_url(path) && path.find_first_of("*?") == std::string::npos &&
      std::filesystem::symlink_status(path, ignored).type() == std::filesystem::file_type::not_found) {
    return {};
  }
  try {
    return list_table_files(input, budget);
  } catch (const NoDataFiles&) {
    return {};
  }
}

std::vector<InputFile> list_declared_files(const InputOptions& input, const TransferBudget& budget, const Warn& warn) {
  return declared_files_among(
      input, input.declared->hides_files ? std::vector<InputFile>() : files_at_table(input, budget),
      [&] { return list_folder(input.path).empty(); }, warn);
}

std::vector<InputFile> declared_files_among(const InputOptions& input, std::vector<InputFile> files,
                                            const std::function<bool()>& has_empty_folder, const Warn& warn) {
  const DeclaredTable& table = *input.declared;
  if (files.empty() && table.columns.empty()) fail_without_files(input.path);
  if (files.empty() && !table.may_be_missing && has_empty_folder()) {
    warn(fmt::format("{}: there is no such folder, or it is empty, so the table {} has no rows", printable(input.path),
                     shown(table.name)));
  }
  const auto is_stray = [&](const InputFile& file) {
    return file.logged == nullptr && std::ranges::any_of(table.partitions, [&](const NamedColumn& column) {
             return !lies_in_partition(file, column.name);
           });
  };
  const auto stray =
      std::ranges::find_if(files, [&](const InputFile& file) { return file.size != 0U && is_stray(file); });
  if (stray != files.end()) {
    warn(fmt::format("{}: it lies in no partition of the table {}, so it and any other such file are not read",
                     printable(stray->path), shown(table.name)));
  }
  std::erase_if(files, is_stray);
  if (files.empty()) files.push_back(empty_file(input.path));
  return files;
}

}  // namespace saltjoin
