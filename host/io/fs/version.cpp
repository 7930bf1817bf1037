#include "io/fs/version.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "job/message.hpp"

namespace saltjoin {
namespace {

// Shorter than asked for if the file ends first.
std::string bytes_at(int descriptor, const std::string& path, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  for (std::size_t done = 0; done < size;) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(pread(descriptor, bytes.data() + done, size - done, static_cast<off_t>(offset + done)));
    if (count < 0) fail_system(path, "read");
    if (count == 0) return bytes.substr(0, done);
    done += count;
  }
  return bytes;
}

// None if the file has fewer than `size` bytes.
std::optional<std::size_t> hash_of_sample(int descriptor, const std::string& path, std::uint64_t size) {
  constexpr std::uint64_t kEndBytes = 4096;
  const std::size_t first = std::min(size, kEndBytes);
  const std::size_t last = std::min(size - first, kEndBytes);
  const std::string sample = bytes_at(descriptor, path, 0, first) + bytes_at(descriptor, path, size - last, last);
  return sample.size() == first + last ? std::optional(std::hash<std::string>()(sample)) : std::nullopt;
}

FileVersion version_of(const struct stat& status) {
  return {status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size),
          status.st_mtim.tv_sec * std::int64_t{1'000'000'000} + status.st_mtim.tv_nsec};
}

struct ClosesDescriptor {
  int descriptor;
  ~ClosesDescriptor() { close(descriptor); }
};

}  // namespace

std::optional<FileVersion> pin_version(const std::string& path, const struct stat& status) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_system(path, "open");
  const ClosesDescriptor guard{descriptor};
  FileVersion version = version_of(status);
  const std::optional<std::size_t> hash = hash_of_sample(descriptor, path, version.size);
  if (!hash) check_version(descriptor, path, version);  // Perhaps it has just shrunk.
  if (!hash || (version.size == 0 && !bytes_at(descriptor, path, 0, 1).empty())) return std::nullopt;
  version.sample_hash = *hash;
  return version;
}

Change check_version(int descriptor, const std::string& path, const FileVersion& pinned) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) fail_system(path, "read");
  const FileVersion now = version_of(status);
  if (now.device != pinned.device || now.inode != pinned.inode) {
    fail(printable(path) + ": the file was replaced while the job was reading it");
  }
  if (now.size < pinned.size) fail(printable(path) + ": the file shrank while it was being read");
  if (now.size == pinned.size && now.modified_nanoseconds == pinned.modified_nanoseconds) return Change::kNone;
  if (now.size == pinned.size || hash_of_sample(descriptor, path, pinned.size) != pinned.sample_hash) {
    fail(printable(path) + ": the file was changed while the job was reading it");
  }
  const bool is_between_lines =
      pinned.size == 0 || bytes_at(descriptor, path, pinned.size - 1, 2).find_first_of("\r\n") != std::string::npos;
  return is_between_lines ? Change::kGrown : Change::kGrownInsideLine;
}

}  // namespace saltjoin
