#include "io/fs/local_listing.hpp"

#include <glob.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <memory>
#include <span>

#include "job/message.hpp"

namespace saltjoin {
namespace {

namespace fs = std::filesystem;

bool is_hidden(const fs::path& path) {
  const std::string name = path.filename();
  std::error_code ignored;
  return is_hidden_name(name, name.starts_with('_') && fs::is_directory(path, ignored));
}

// `below` is the part of `path` that lies below the input's root.
void add_files(const std::string& path, const fs::path& below, std::vector<InputFile>& files) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) fail_system(path, "open");
  if (!S_ISDIR(status.st_mode)) {
    InputFile& file = files.emplace_back(InputFile{.path = path, .folders = below.parent_path()});
    if (S_ISREG(status.st_mode)) file.version = pin_version(path, status);
    if (file.version) file.size = file.version->size;
    return;
  }
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator(); entry.increment(error)) {
    if (!is_hidden(entry->path())) add_files(entry->path(), below / entry->path().filename(), files);
  }
  errno = error.value();
  if (error) fail_system(path, "list");
}

// The part of a match from the pattern's first wildcard on. None if a wildcard found a hidden name; one that the
// pattern spells out is meant.
std::optional<fs::path> below_wildcard(const fs::path& pattern, const fs::path& match) {
  fs::path so_far;
  fs::path below;
  for (auto wanted = pattern.begin(), found = match.begin(); wanted != pattern.end() && found != match.end();
       ++wanted, ++found) {
    so_far /= *found;
    if (*found != *wanted && is_hidden(so_far)) return std::nullopt;
    if (*found != *wanted || !below.empty()) below /= *found;
  }
  return below;
}

void add_matches(const std::string& pattern, std::vector<InputFile>& files) {
  glob_t matches{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&matches, globfree);
  const auto is_fatal = [](const char* /*path*/, int error) { return error == ENOENT || error == ENOTDIR ? 0 : 1; };
  const int status = glob(pattern.c_str(), GLOB_NOSORT, is_fatal, &matches);  // NOLINT(concurrency-mt-unsafe)
  if (status != 0 && status != GLOB_NOMATCH) fail_system(pattern, "list");
  for (const char* match : std::span(matches.gl_pathv, matches.gl_pathc)) {
    if (const std::optional<fs::path> below = below_wildcard(pattern, match)) add_files(match, *below, files);
  }
}

}  // namespace

std::vector<InputFile> list_local_files(const std::string& path) {
  if (path == "-") return {{path, std::nullopt}};
  std::vector<InputFile> files;
  std::error_code ignored;
  if (path.find_first_of(kWildcards) != std::string::npos && !fs::exists(path, ignored)) {
    add_matches(path, files);
  } else {
    add_files(path, {}, files);
  }
  std::ranges::sort(files, {}, &InputFile::path);
  return files;
}

}  // namespace saltjoin
