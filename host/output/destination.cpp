#include "output/destination.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "io/fs/extensions.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"
#include "output/table_files.hpp"
#include "tables/glob.hpp"
#include "tables/local_listing.hpp"
#include "tables/object_tree.hpp"
#include "tables/partitions.hpp"

namespace saltjoin::out {
namespace {

namespace fs = std::filesystem;
using Kind = Destination::Kind;
using FileId = std::pair<dev_t, ino_t>;

[[noreturn]] void refuse(const Destination& destination, const std::string& why) {
  fail_usage(printable(destination.name) + ": " + why);
}

// What cannot be resolved stays as it is, and fails with its own cause when it is opened.
fs::path resolved(const std::string& typed) {
  if (is_object_url(typed)) return typed.ends_with('/') ? typed.substr(0, typed.size() - 1) : typed;
  std::error_code error;
  const fs::path absolute = fs::absolute(typed, error);
  fs::path path = fs::weakly_canonical(absolute, error);
  if (error) path = absolute;
  return path.has_filename() ? path : path.parent_path();
}

bool is_within(const fs::path& inner, const fs::path& outer) {
  return std::mismatch(outer.begin(), outer.end(), inner.begin(), inner.end()).first == outer.end();
}

// "-" stands for `descriptor`.
std::optional<FileId> regular_file(const std::string& path, int descriptor) {
  struct stat status {};
  const int failed = path == "-" ? ::fstat(descriptor, &status) : ::stat(path.c_str(), &status);
  if (failed != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileId(status.st_dev, status.st_ino);
}

Destination destination_of(const std::string& typed) {
  if (typed.empty() || typed == "-") return {Kind::kStandardOutput, "standard output", "-"};
  if (is_object_url(typed)) check_object_url(typed);
  refuse_unwritten_format(typed);
  if (typed.ends_with('/')) return {Kind::kDirectory, typed, resolved(typed)};
  if (is_object_url(typed) && key_of_object(typed).empty()) refuse_other_kind({Kind::kFile, typed});
  // These may lead to a regular file, but its owner has it open and would never see a replacement.
  const bool descriptor = typed == "/dev/stdout" || typed == "/dev/stderr" || typed.starts_with("/dev/fd/") ||
                          typed.starts_with("/proc/self/fd/");
  std::error_code ignored;
  if (descriptor || fs::is_other(typed, ignored)) return {Kind::kStream, typed, typed};
  return {Kind::kFile, typed, resolved(typed)};
}

// No rename can replace it.
bool is_mount_point(const fs::path& path) {
  struct statx status {};
  return ::statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

bool lies_in(const Destination& destination, const std::string& input) {
  std::error_code ignored;
  if (input == "-") return false;
  if (is_object_url(input) && is_within(destination.path, resolved(input))) return true;
  if (fs::exists(input, ignored)) return is_within(destination.path, resolved(input));
  return Glob::of_pattern(resolved(input)).covers(destination.path);
}

}  // namespace

bool is_part_name(std::string_view name) {
  constexpr std::string_view kDigits = "0123456789";
  constexpr std::size_t kUuidBytes = 36;
  const auto is_its_format = [&](const FormatTraits& traits) {
    return traits.is_typed && name.ends_with(extension_of(traits.format));
  };
  if (std::ranges::any_of(all_formats(), is_its_format)) {
    name = name.substr(0, name.rfind('.'));
    // Spark names the codec inside such a file: c000.snappy.parquet.
    for (const std::string_view codec : {".zstd", ".zlib", ".lz4raw", ".lz4hadoop", ".lzo", ".br", ".brotli"}) {
      if (name.ends_with(codec)) name.remove_suffix(codec.size());
    }
  }
  name = without_codec_extension(name);
  for (const std::string_view suffix : {".csv", ".tsv", ".txt", ".jsonl", ".json"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  std::string_view stem = name.substr(0, name.find_last_not_of(kDigits) + 1);
  if (stem != name && (stem.ends_with("-c") || stem.ends_with(".c"))) {
    name = stem.substr(0, stem.size() - 2);
    const std::string_view uuid = name.substr(name.size() - std::min(name.size(), kUuidBytes + 1));
    if (uuid.starts_with('-') && uuid.find_first_not_of("0123456789abcdef-") == std::string_view::npos) {
      name.remove_suffix(uuid.size());
    }
    stem = name.substr(0, name.find_last_not_of(kDigits) + 1);
  }
  return stem != name && (stem == "part-" || stem == "part-m-" || stem == "part-r-");
}

bool is_hives_part_name(std::string_view name) {
  constexpr std::size_t kDigits = 6;
  return name.size() > kDigits + 1 && name.find_first_not_of("0123456789") == kDigits && name[kDigits] == '_' &&
         name[kDigits + 1] >= '0' && name[kDigits + 1] <= '9';
}

std::string_view without_checksum_marks(std::string_view name) {
  const bool is_checksum = name.size() > 5 && name.starts_with('.') && name.ends_with(".crc");
  return is_checksum ? name.substr(1, name.size() - 5) : name;
}

std::string Destination::identity_of(std::string_view folders) const {
  return table == nullptr ? partition_identity(folders) : partition_identity(folders, table->partitions);
}

Destination file_destination(const std::string& typed) {
  Destination destination = destination_of(typed);
  if (destination.kind == Kind::kDirectory) refuse(destination, "only the result can be a directory; name a file");
  return destination;
}

std::vector<Destination> job_destinations(const Job& job) {
  std::vector<Destination> destinations{destination_of(job.output.path)};
  destinations[0].table = job.output.table;
  if (job.output.table != nullptr && destinations[0].kind == Kind::kDirectory) {
    destinations[0].partitions = job.output.table->replaces == TableWrite::Replaces::kAll
                                     ? Destination::Partitions::kReplaceAll
                                     : Destination::Partitions::kReplaceWritten;
  } else if (!job.output.partition_by.empty()) {
    destinations[0].partitions = job.output.overwrite_partitions ? Destination::Partitions::kReplaceWritten
                                                                 : Destination::Partitions::kReplaceAll;
  }
  std::set<std::string> rejects;
  for (const InputOptions& input : job.inputs) {
    if (!input.unmatched.empty()) destinations.push_back(file_destination(input.unmatched));
    if (!input.rejects.empty() && rejects.insert(input.rejects).second)
      destinations.push_back(file_destination(input.rejects));
  }
  for (const Step& step : job.steps) {
    if (!step.unmatched.empty()) destinations.push_back(file_destination(step.unmatched));
  }
  return destinations;
}

std::uint64_t part_bytes(const OutputOptions& output) {
  constexpr std::uint64_t kLargestInStore = std::uint64_t{4} << 30;  // S3 copies an object of up to 5 GB.
  return is_object_url(output.path) ? std::min(output.part_size, kLargestInStore) : output.part_size;
}

void refuse_clash(const Destination& destination, const Destination& other) {
  if (destination.kind == Kind::kStream || other.kind == Kind::kStream) return;
  if (destination.path == other.path) refuse(destination, "two outputs would go there; give each its own name");
  if (is_within(destination.path, other.path) || is_within(other.path, destination.path)) {
    refuse(destination, fmt::format("holds or lies in the output {}; choose another place", printable(other.name)));
  }
}

void refuse_inputs(const Destination& destination, const Job& job, const std::vector<InputFile>& files,
                   int standard_output) {
  // A script may read the table that it writes, since all is read before anything is replaced.
  if (destination.table != nullptr) return refuse_enclosing_folder(destination);
  const auto touches = [&](const char* how, const std::string& input) {
    refuse(destination, fmt::format("the output {} the input {}; choose another place", how, printable(input)));
  };
  if (const auto existing = regular_file(destination.path, standard_output)) {
    for (const InputFile& file : files) {
      if (regular_file(file.path, STDIN_FILENO) == existing) touches("is", file.path);
    }
  }
  if (!destination.is_published()) return;
  for (const InputOptions& input : job.inputs) {
    for (const std::string& path : paths_of(input)) {
      if (lies_in(destination, path)) touches(destination.path == resolved(path) ? "is" : "lies in", path);
    }
  }
  std::error_code ignored;
  if (!is_object_url(destination.name) && !fs::is_directory(destination.path, ignored)) return;
  for (const InputFile& file : files) {
    if (file.path != "-" && is_within(resolved(file.path), destination.path)) touches("holds", file.path);
  }
}

void refuse_delta_folder(const std::string& name, const std::string& full_path, FolderTree& tree) {
  for (std::optional<std::string> folder = full_path; folder; folder = parent_of(*folder)) {
    if (tree.permitted_entries(path_in(*folder, kDeltaLog)).empty()) continue;
    fail_usage(fmt::format("{}: {} is a Delta Lake table, which saltjoin does not write into; choose another place",
                           printable(name), printable(*folder)));
  }
}

void refuse_delta_folder(const Destination& destination) {
  const std::string own = destination.path;
  const std::string innermost = destination.kind == Kind::kDirectory ? own : parent_of(own).value_or(own);
  if (!is_object_url(own)) return refuse_delta_folder(destination.name, innermost, *make_local_tree());
  const std::shared_ptr<ObjectStore> store = object_store_for(own);
  ObjectTree tree(*store);
  std::vector<std::string> logs;
  for (std::optional<std::string> folder = innermost; folder; folder = parent_of(*folder))
    logs.push_back(path_in(*folder, kDeltaLog));
  tree.load_permitted_entries(logs);
  refuse_delta_folder(destination.name, innermost, tree);
}

void refuse_other_kind(const Destination& destination) {
  refuse(destination, destination.kind == Kind::kDirectory
                          ? "exists and is not a directory"
                          : "is a directory; name a file, or with -o end the name in / for parts");
}

void refuse_unless_overwriting(const Destination& destination, bool overwrite) {
  if (overwrite) return;
  refuse(destination,
         destination.partitions == Destination::Partitions::kNone
             ? "already exists; --overwrite replaces it"
             : "already exists; --overwrite replaces it, and --overwrite-partitions those that are written");
}

void refuse_unless_part(const Destination& destination, const std::string& path, bool is_file) {
  if (destination.table != nullptr) return refuse_unless_tables_own(destination, is_file ? path : path + "/");
  const std::string_view own = without_checksum_marks(last_name_of(path));
  if (is_file && (own == kSuccessMarker || is_part_name(own))) return;
  refuse(destination,
         fmt::format("holds {}; --overwrite replaces only a directory of parts and _SUCCESS", shown(path)));
}

void refuse_unless_partition(const Destination& destination, const std::string& path, bool is_folder,
                             const std::string& prefix) {
  const std::string_view name = last_name_of(path);
  const std::size_t sign = name.find('=');
  if (is_folder && is_partition_folder(name) &&
      partition_identity(name.substr(0, sign + 1)) == partition_identity(prefix))
    return;
  if (is_folder ? name.starts_with('.') && name != ".hoodie" : is_hidden_name(name, false)) return;
  // A declared table is read only from its partitions, so notes and the like may lie beside them.
  const bool is_table = destination.table != nullptr;
  if (is_table && !is_partition_folder(name) && !is_part_name(name) && !is_hives_part_name(name)) return;
  refuse(destination, fmt::format("holds {}, so it is no table of {} folders, as {}", shown(path), shown(prefix),
                                  is_table ? "it is declared" : "--overwrite-partitions needs"));
}

void refuse_other_files(const Destination& destination, const std::string& below) {
  if (destination.table != nullptr) return refuse_foreign_files(destination, below);
  std::error_code error;
  for (const fs::directory_entry& entry : fs::directory_iterator(destination.path / below, error)) {
    const std::string name = entry.path().filename();
    const fs::file_status status = entry.symlink_status();
    if (destination.partitions == Destination::Partitions::kReplaceAll && is_directory(status) &&
        is_partition_folder(name)) {
      refuse_other_files(destination, below + name + "/");
    } else {
      refuse_unless_part(destination, below + name, is_regular_file(status));
    }
  }
  if (error) fail(fmt::format("{}: cannot list: {}", printable(destination.name + below), error.message()));
}

bool refuse_existing(const Destination& destination, bool overwrite) {
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(destination.path, ignored);
  if (!fs::exists(status)) return false;
  if (fs::is_directory(status) != (destination.kind == Kind::kDirectory)) refuse_other_kind(destination);
  if (is_mount_point(destination.path)) {
    refuse(destination,
           "is a mount point, which cannot be replaced in one step; write below a mounted directory instead");
  }
  if (destination.partitions == Destination::Partitions::kReplaceWritten) return true;
  refuse_unless_overwriting(destination, overwrite);
  if (fs::is_directory(status)) refuse_other_files(destination, "");
  return true;
}

}  // namespace saltjoin::out
