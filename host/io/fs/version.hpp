// Notices an input file that changes during a job. A job reads a file in pieces, and often more than once, so a change
// would mix two versions, or cut a row at the old size.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>

namespace saltjoin {

// A regular file as it was when it was listed.
struct FileVersion {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::int64_t modified_nanoseconds = 0;
  std::size_t sample_hash = 0;  // Of its first and last bytes. It tells a file that has grown from one written anew.
};

// None if the file does not hold as many bytes as its status says, like those in /proc and /sys.
std::optional<FileVersion> pin_version(const std::string& path, const struct stat& status);

enum class Change : std::uint8_t { kNone, kGrown, kGrownInsideLine };

// Throws if the open file has been replaced or rewritten.
Change check_version(int descriptor, const std::string& path, const FileVersion& pinned);

}  // namespace saltjoin
