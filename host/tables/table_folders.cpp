#include "tables/table_folders.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "job/message.hpp"
#include "tables/partitions.hpp"

namespace saltjoin {
namespace {

constexpr std::string_view kDeltaTable = "a Delta Lake table";
constexpr std::string_view kHudiTable = "a Hudi table";
constexpr std::string_view kHiveTable = "a transactional Hive table";
constexpr std::string_view kIcebergLog = "metadata";
constexpr std::size_t kHiveIdDigits = 7;

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

// Other programs keep files such as `sample.metadata.json` in a folder of that name too.
bool has_iceberg_metadata(const FolderEntries& entries) {
  const bool has_snapshot = std::ranges::any_of(entries, [](const FolderEntry& entry) {
    return entry.name.starts_with("snap-") && entry.name.ends_with(".avro");
  });
  return std::ranges::any_of(entries, [&](const FolderEntry& entry) {
    const std::string_view name = entry.name;
    if (!name.ends_with(".metadata.json") && !name.ends_with(".metadata.json.gz")) return false;
    const std::size_t version_digits = leading_digits(name.substr(1));
    if (name.starts_with('v') && version_digits != 0 && name[1 + version_digits] == '.') return true;
    return has_snapshot || (leading_digits(name) >= 5 && name[leading_digits(name)] == '-');
  });
}

// A folder at the top of a table.
struct TableMark {
  std::string_view folder;
  std::string_view table;
  bool (*is_genuine)(const FolderEntries&) = nullptr;  // Tests what it holds, if other programs use its name too.
};

// A Delta Lake or Hudi table may keep Iceberg's metadata beside its own.
constexpr std::array kTableMarks{
    TableMark{kDeltaLog, kDeltaTable},
    TableMark{".hoodie", kHudiTable},
    TableMark{kIcebergLog, "an Iceberg table", has_iceberg_metadata},
    TableMark{"_spark_metadata", "the output of a Spark stream, with its log in _spark_metadata"},
};

// The digits of the first write id in a name such as `delta_0000006_0000006_0000`, or 0 for another kind of name.
std::size_t hive_id_digits(std::string_view name) {
  for (const std::string_view prefix : {"base_", "delta_", "delete_delta_"}) {
    if (!name.starts_with(prefix)) continue;
    const std::string_view ids = name.substr(prefix.size());
    return ids.find_first_not_of("0123456789_v") == std::string_view::npos ? leading_digits(ids) : 0;
  }
  return 0;
}

// Such as `bucket_00000`, `000000_0` or `_orc_acid_version`.
bool is_hive_file(const FolderEntry& entry) {
  return entry.name.starts_with("bucket_") || entry.name == "_orc_acid_version" ||
         (leading_digits(entry.name) == 6 && entry.name[6] == '_');
}

class TableFinder {
 public:
  TableFinder(const std::string& input, FolderTree& tree) : input_(input), tree_(tree) {}

  // A folder of the input is listed, and then only the marks that it shows are looked into.
  void check_own(const std::string& folder) {
    const FolderEntries entries = tree_.permitted_entries(folder);
    for (const TableMark& mark : kTableMarks) {
      if (!holds(entries, mark.folder)) continue;
      if (mark.is_genuine == nullptr) refuse(folder, mark.table);  // Even if it is empty, or closed to this user.
      check_mark(folder, mark);
    }
    for (const FolderEntry& entry : entries) {
      if (entry.name.starts_with(".hoodie_partition_metadata")) refuse(folder, kHudiTable);
      if (entry.is_folder && is_hive_folder(path_in(folder, entry.name))) refuse(folder, kHiveTable);
    }
    check_finished(folder, entries);
    for (const std::string& path : tree_.full_paths(folder)) {
      checked_.insert(path);
      if (is_hive_folder(path)) refuse(parent_of(path).value_or(path), kHiveTable);
      check_above(path);
    }
  }

 private:
  // These folders may be huge, so only the places of marks are listed. A job's `_temporary` lies just above its
  // partition folders; one further up is that of another job.
  void check_above(std::string path) {
    bool is_in_partition = true;
    for (auto folder = parent_of(path); folder && checked_.insert(*folder).second; folder = parent_of(path)) {
      for (const TableMark& mark : kTableMarks) check_mark(*folder, mark);
      if (is_hive_folder(*folder)) refuse(parent_of(*folder).value_or(*folder), kHiveTable);
      is_in_partition = is_in_partition && is_partition_folder(last_name_of(path));
      if (is_in_partition) check_finished(*folder, tree_.permitted_entries(*folder));
      path = *folder;
    }
  }

  void check_mark(const std::string& folder, const TableMark& mark) const {
    const FolderEntries entries = tree_.permitted_entries(path_in(folder, mark.folder));
    if (mark.is_genuine == nullptr ? !entries.empty() : mark.is_genuine(entries)) refuse(folder, mark.table);
  }

  // Hive pads its ids to seven digits. With more, the name may be a user's, such as `delta_20240301`.
  [[nodiscard]] bool is_hive_folder(const std::string& folder) const {
    const std::size_t digits = hive_id_digits(last_name_of(folder));
    if (digits <= kHiveIdDigits) return digits == kHiveIdDigits;
    return std::ranges::any_of(tree_.permitted_entries(folder), is_hive_file);
  }

  void check_finished(const std::string& folder, const FolderEntries& entries) const {
    // The second is where saltjoin drafts a directory in an object store.
    const auto is_note = [](const FolderEntry& entry) { return entry.name.starts_with(kNotePrefix); };
    const auto draft = std::ranges::find_if(entries, [&](const FolderEntry& entry) {
      if (entry.name.starts_with(kTableDraftPrefix))
        return std::ranges::any_of(tree_.permitted_entries(path_in(folder, entry.name)), is_note);
      return entry.name == "_temporary" || entry.name.starts_with("_temporary-saltjoin-");
    });
    if (draft == entries.end() || holds(entries, kSuccessName)) return;
    fail(
        fmt::format("{} has {} and no _SUCCESS, so the job that writes it has failed or is still running; --raw-files "
                    "reads the files that are there",
                    subject(folder), printable(draft->name)));
  }

  [[noreturn]] void refuse(const std::string& folder, std::string_view table) const {
    const bool is_delta = table == kDeltaTable;
    const std::string message = fmt::format(
        "{} belongs to {}, whose files may hold deleted, outdated or uncommitted rows; {}, and --raw-files reads the "
        "files as they are",
        subject(folder), table,
        is_delta ? "name the table's own folder, of which --where picks partitions" : "that format is not supported");
    if (is_delta && is_input(folder)) throw IsDeltaTable(message);
    fail(message);
  }

  [[nodiscard]] bool is_input(const std::string& folder) const { return path_in(folder, "") == path_in(input_, ""); }

  [[nodiscard]] std::string subject(const std::string& folder) const {
    if (is_input(folder)) return printable(input_) + ": this folder";
    return fmt::format("{}: the folder {}", printable(input_), printable(folder.empty() ? "." : folder));
  }

  const std::string& input_;
  FolderTree& tree_;
  std::set<std::string> checked_;  // Full paths.
};

}  // namespace

void refuse_table_folders(const std::string& input, std::span<const std::string> folders, FolderTree& tree) {
  TableFinder finder(input, tree);
  for (const std::string& folder : folders) finder.check_own(folder);
}

void drop_iceberg_metadata(std::vector<InputFile>& files) {
  std::map<std::string, FolderEntries> logs;  // By their paths below the input's root.
  for (const InputFile& file : files) {
    if (last_name_of(file.folders) == kIcebergLog) logs[file.folders].push_back({std::string(last_name_of(file.path))});
  }
  std::erase_if(logs, [](const auto& log) { return !has_iceberg_metadata(log.second); });
  std::erase_if(files, [&](const InputFile& file) { return logs.contains(file.folders); });
}

std::vector<std::string> mark_folders_above(const std::string& full_path) {
  std::vector<std::string> folders;
  for (auto folder = parent_of(full_path); folder; folder = parent_of(*folder)) {
    for (const TableMark& mark : kTableMarks) folders.push_back(path_in(*folder, mark.folder));
  }
  return folders;
}

}  // namespace saltjoin
