#include "io/fs/staged_output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>
#include <set>
#include <utility>

#include "job/message.hpp"

namespace saltjoin::out {
namespace {

namespace fs = std::filesystem;

struct LiveOutputs {
  std::recursive_mutex mutex;
  std::set<const StagedOutput*> all;
};

LiveOutputs& live_outputs() {
  static auto* const outputs = new LiveOutputs;  // Never destroyed: a signal may come while the process exits.
  return *outputs;
}

fs::path hidden_beside(const fs::path& path, std::string_view role) {
  constexpr std::size_t kLongestName = 200;  // With the rest of the hidden name, this stays below NAME_MAX.
  std::string name = path.filename();
  if (name.size() > kLongestName) name = std::to_string(std::hash<std::string>()(name));
  return path.parent_path() / fmt::format(".{}.saltjoin-{}", name, role);
}

bool exchange(const fs::path& one, const fs::path& other) {
  return ::renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

bool move(const fs::path& from, const fs::path& to) { return ::rename(from.c_str(), to.c_str()) == 0; }

}  // namespace

StagedOutput::StagedOutput(Destination destination, bool overwrite)
    : destination_(std::move(destination)),
      overwrite_(overwrite),
      path_(hidden_beside(destination_.path, "draft")),
      lock_path_(hidden_beside(destination_.path, "lock")),
      aside_path_(hidden_beside(destination_.path, "old")) {
  const auto held = hold();
  lock();
  live_outputs().all.insert(this);
}

StagedOutput::~StagedOutput() {
  const auto held = hold();
  live_outputs().all.erase(this);
  remove();
}

void StagedOutput::lock() {
  struct stat opened {};
  struct stat named {};
  // Its last holder may have removed the file since we opened it.
  while (!lock_ || ::lstat(lock_path_.c_str(), &named) != 0 || named.st_ino != opened.st_ino) {
    lock_.emplace(destination_.name, lock_path_, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (::flock(lock_->descriptor(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) fail_usage(printable(destination_.name) + ": another job is writing it");
      if (errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP) return go_without_lock();
      fail_system(destination_.name, "lock");
    }
    if (::fstat(lock_->descriptor(), &opened) != 0) fail_system(destination_.name, "lock");
  }
}

// As on Lustre, or NFS without its lock daemon. Hidden names of its own keep a rival job from mixing its rows with
// ours.
void StagedOutput::go_without_lock() {
  std::random_device random;
  const std::string suffix = fmt::format("-{:08x}{:08x}", random(), random());
  path_ += suffix;
  aside_path_ += suffix;
}

void StagedOutput::clear() const {
  std::error_code ignored;  // If something stays, creating the output there fails, and says why.
  fs::remove_all(path_, ignored);
  fs::remove_all(aside_path_, ignored);
}

void StagedOutput::remove() const {
  clear();
  ::unlink(lock_path_.c_str());
}

void StagedOutput::publish() {
  if (refuse_existing(destination_, overwrite_)) {
    replace();
  } else {
    if (!move(path_, destination_.path)) fail_system(destination_.name, "create");
    published_ = Published::kAsNew;
  }
}

void StagedOutput::replace() {
  // The new output takes the permissions of the one that it replaces, so a private file stays private.
  struct stat old {};
  if (::stat(destination_.path.c_str(), &old) == 0) ::chmod(path_.c_str(), old.st_mode & ACCESSPERMS);

  // For a file too: a plain rename over it makes ext4 write the whole new file out first.
  if (exchange(path_, destination_.path)) {
    published_ = Published::kByExchange;
    return;
  }
  if (errno != EINVAL) fail_system(destination_.name, "replace");
  // NFS cannot exchange two names atomically, so there a directory is absent for a moment.
  const bool cleared = destination_.kind == Destination::Kind::kFile || move(destination_.path, aside_path_);
  if (!cleared || !move(path_, destination_.path)) {
    const int cause = errno;
    move(aside_path_, destination_.path);
    errno = cause;
    fail_system(destination_.name, "replace");
  }
  published_ = Published::kForGood;
}

void StagedOutput::retract() noexcept {
  if (published_ == Published::kAsNew) move(destination_.path, path_);
  if (published_ == Published::kByExchange) exchange(path_, destination_.path);
  published_ = Published::kNot;
}

std::unique_lock<std::recursive_mutex> StagedOutput::hold() { return std::unique_lock(live_outputs().mutex); }

void StagedOutput::abandon_all() {
  live_outputs().mutex.lock();
  for (const StagedOutput* output : live_outputs().all) output->remove();
}

NewFolders::NewFolders(const Destination& destination) {
  if (!destination.is_published()) return;
  std::error_code error;
  const fs::path parent = destination.path.parent_path();
  for (fs::path folder = parent; !fs::exists(folder, error) && !error; folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  if (!made_.empty()) fs::create_directories(parent, error);
  if (error) fail(fmt::format("{}: cannot create its folder: {}", printable(destination.name), error.message()));
}

NewFolders::~NewFolders() {
  for (const fs::path& folder : made_) ::rmdir(folder.c_str());
}

}  // namespace saltjoin::out
