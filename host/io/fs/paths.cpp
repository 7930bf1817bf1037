#include "io/fs/paths.hpp"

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

bool is_marker(const fs::path& name) { return name.native().starts_with('_') || name.native().starts_with('.'); }

void add_files(const std::string& path, std::vector<InputFile>& files) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) fail_system(path, "open");
  if (!S_ISDIR(status.st_mode)) {
    files.push_back({path, S_ISREG(status.st_mode) ? std::optional<std::uint64_t>(status.st_size) : std::nullopt});
    return;
  }
  std::error_code error;
  for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator(); entry.increment(error)) {
    if (!is_marker(entry->path().filename())) add_files(entry->path(), files);
  }
  errno = error.value();
  if (error) fail_system(path, "list");
}

// A marker that the pattern spells out is meant; one that a wildcard found is not.
bool found_a_marker(const fs::path& pattern, const fs::path& match) {
  for (auto wanted = pattern.begin(), found = match.begin(); wanted != pattern.end() && found != match.end();
       ++wanted, ++found) {
    if (is_marker(*found) && *found != *wanted) return true;
  }
  return false;
}

void add_matches(const std::string& pattern, std::vector<InputFile>& files) {
  glob_t matches{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&matches, globfree);
  const auto stops = [](const char* /*path*/, int error) { return error == ENOENT || error == ENOTDIR ? 0 : 1; };
  const int status = glob(pattern.c_str(), GLOB_NOSORT, stops, &matches);  // NOLINT(concurrency-mt-unsafe)
  if (status != 0 && status != GLOB_NOMATCH) fail_system(pattern, "list");
  for (const char* match : std::span(matches.gl_pathv, matches.gl_pathc)) {
    if (!found_a_marker(pattern, match)) add_files(match, files);
  }
}

}  // namespace

std::vector<InputFile> list_files(const std::string& path) {
  if (path == "-") return {{path, std::nullopt}};
  std::vector<InputFile> files;
  std::error_code ignored;
  if (path.find_first_of("*?[") != std::string::npos && !fs::exists(path, ignored)) {
    add_matches(path, files);
  } else {
    add_files(path, files);
  }
  if (files.empty()) fail(printable(path) + ": no data file there (names that begin with _ or . are passed over)");
  std::ranges::sort(files, {}, &InputFile::path);
  return files;
}

}  // namespace saltjoin
