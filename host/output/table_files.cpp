#include "output/table_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "io/fs/extensions.hpp"
#include "io/fs/object_store.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"
#include "output/local_draft.hpp"
#include "tables/glob.hpp"
#include "tables/partitions.hpp"

namespace saltjoin::out {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPartPrefix = "part-";

// Hive's engines write the branches of a UNION into such folders.
bool is_branch_folder(std::string_view name) { return name.starts_with("HIVE_UNION_SUBDIR_"); }

// Trino gives its files no extension, and Impala a short one.
bool may_name_typed_file(std::string_view name) {
  name = without_codec_extension(name);
  return name.find('.') == std::string_view::npos || has_extension(name, ".parq") ||
         is_typed(format_of(std::string(name)));
}

// Calls `visit(path, entry)` for all that lies in the folder, a folder before what it holds. It follows no link.
template <typename Visit>
void for_each_below(const Destination& destination, const std::string& below, const Visit& visit) {
  const fs::path root = destination.path / below;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(root, error); !error && entry != fs::recursive_directory_iterator();
       entry.increment(error)) {
    visit(entry->path().lexically_relative(root).native(), *entry);
  }
  if (error) fail(fmt::format("{}: cannot list: {}", printable(destination.name + below), error.message()));
}

bool is_real_folder(const fs::directory_entry& entry) {
  std::error_code ignored;
  return fs::is_directory(entry.symlink_status(ignored));
}

void make_folders_like(const fs::path& older, const fs::path& draft, const fs::path& folders, const std::string& name) {
  fs::path own;
  for (std::error_code ignored; const fs::path& folder : folders) {
    own /= folder;
    if (!fs::exists(draft / own, ignored)) make_draft_directory(name, draft / own, permissions_of(older / own), {});
  }
}

}  // namespace

bool is_data_or_checksum(std::string_view path) {
  for (std::size_t slash = 0; (slash = path.find('/')) != std::string_view::npos; path.remove_prefix(slash + 1)) {
    if (is_hidden_name(path.substr(0, slash), true)) return false;
  }
  return !is_hidden_name(without_checksum_marks(path), false);
}

void refuse_unless_tables_own(const Destination& destination, const std::string& path) {
  const TableWrite& table = *destination.table;
  if (path.starts_with(".hoodie/") || path.starts_with("_spark_metadata/")) {
    fail_usage(fmt::format("{}: holds {}, so it belongs to a table format, which saltjoin does not write into",
                           printable(destination.name), shown(path)));
  }
  if (!is_data_or_checksum(path)) return;
  std::size_t depth = 0;
  for (const fs::path& folder : fs::path(path).parent_path()) {
    const bool may_be_partition = table.makes_anew || depth++ < table.partitions.size();
    if (may_be_partition ? is_partition_folder(folder.native()) : is_branch_folder(folder.native())) continue;
    if (table.makes_anew && is_branch_folder(folder.native())) continue;
    fail_usage(fmt::format("{}: holds {}, in a folder that is no partition of the table, so nothing is replaced",
                           printable(destination.name), shown(path)));
  }
  const std::string_view name = without_checksum_marks(last_name_of(path));
  if (is_part_name(name) || is_hives_part_name(name)) return;
  if (!table.replaces_only_parts && (!table.has_typed_files || may_name_typed_file(name))) return;
  fail_usage(fmt::format("{}: holds {}, which is no part that a job has written, so nothing is replaced",
                         printable(destination.name), shown(path)));
}

void refuse_enclosing_folder(const Destination& destination) {
  std::error_code ignored;
  const std::string own = path_in(destination.path, "");
  const std::string& warehouse = destination.table->warehouse;
  const bool is_local = !is_object_url(warehouse) && !warehouse.empty();
  const bool holds_warehouse =
      path_in(is_local ? fs::weakly_canonical(fs::absolute(warehouse, ignored), ignored).native() : warehouse, "")
          .starts_with(own);
  if (!holds_warehouse && !path_in(fs::current_path(ignored), "").starts_with(own)) return;
  fail_usage(fmt::format("{}: is or holds {}, so it is not written as a table", printable(destination.name),
                         holds_warehouse ? "the warehouse" : "the current folder"));
}

std::vector<std::string> names_after(std::span<const std::string> older, std::span<const std::string> parts) {
  std::uint64_t next = 0;
  for (const std::string& name : older) {
    if (!name.starts_with(kPartPrefix)) continue;
    std::uint32_t number = 0;
    std::from_chars(name.data() + kPartPrefix.size(), name.data() + name.size(), number);
    next = std::max(next, std::uint64_t{number} + 1);
  }
  std::vector<std::string> names;
  for (const std::string& part : parts) {
    const std::string extension = part.substr(std::min(part.find('.'), part.size()));
    std::string& name = names.emplace_back();
    do {
      name = fmt::format("{}{:05}{}", kPartPrefix, next++, extension);
    } while (std::ranges::count(older, name) != 0);
  }
  return names;
}

void refuse_foreign_files(const Destination& destination, const std::string& below) {
  for_each_below(destination, below, [&](const std::string& path, const fs::directory_entry& entry) {
    if (!is_real_folder(entry)) refuse_unless_tables_own(destination, below + path);
  });
}

void carry_other_files(const Destination& destination, const std::string& below, const fs::path& draft) {
  for_each_below(destination, below, [&](const std::string& path, const fs::directory_entry& entry) {
    const bool is_folder = is_real_folder(entry);
    std::error_code error;
    if (is_data_or_checksum(is_folder ? path + "/file" : path) || fs::exists(fs::symlink_status(draft / path, error)))
      return;
    // An old partition's marker would be all that is left of it.
    if (path != kSuccessMarker && without_checksum_marks(last_name_of(path)) == kSuccessMarker &&
        is_data_or_checksum(fs::path(path).replace_filename("file").native()))
      return;
    const std::string name = destination.name + below + path;
    make_folders_like(destination.path / below, draft, is_folder ? fs::path(path) : fs::path(path).parent_path(), name);
    if (is_folder || ::link(entry.path().c_str(), (draft / path).c_str()) == 0) return;
    fs::copy(entry.path(), draft / path, fs::copy_options::copy_symlinks, error);
    if (error) fail(fmt::format("{}: cannot keep it: {}", printable(name), error.message()));
  });
}

void remove_older_file(const TableWrite& table) {
  const std::string& path = table.older_file;
  if (is_object_url(path)) return object_store_for(path)->remove(path);
  if (!path.empty() && ::unlink(path.c_str()) != 0 && errno != ENOENT) fail_system(path, "remove");
}

}  // namespace saltjoin::out
