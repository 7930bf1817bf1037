#include "io/out/draft.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <set>
#include <utility>

#include "job/message.hpp"

namespace saltjoin::out {
namespace {

namespace fs = std::filesystem;

struct LiveDrafts {
  std::recursive_mutex mutex;
  std::set<const Draft*> all;
};

LiveDrafts& live_drafts() {
  static auto* const drafts = new LiveDrafts;  // Never destroyed: a signal may come while the process exits.
  return *drafts;
}

fs::path hidden_beside(const fs::path& path, std::string_view role) {
  constexpr std::size_t kLongestName = 200;  // Leaves room for the rest below NAME_MAX.
  std::string name = path.filename();
  if (name.size() > kLongestName) name = std::to_string(std::hash<std::string>()(name));
  return path.parent_path() / fmt::format(".{}.saltjoin-{}", name, role);
}

bool exchange(const fs::path& one, const fs::path& other) {
  return ::renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE) == 0;
}

bool move(const fs::path& from, const fs::path& to) { return ::rename(from.c_str(), to.c_str()) == 0; }

}  // namespace

Draft::Draft(Place place, bool overwrite)
    : place_(std::move(place)),
      overwrite_(overwrite),
      path_(hidden_beside(place_.path, "draft")),
      lock_path_(hidden_beside(place_.path, "lock")),
      aside_path_(hidden_beside(place_.path, "old")) {
  const auto held = hold();
  lock();
  live_drafts().all.insert(this);
}

Draft::~Draft() {
  const auto held = hold();
  live_drafts().all.erase(this);
  remove();
}

void Draft::lock() {
  struct stat opened {};
  struct stat named {};
  // Its last holder may have removed the file since we opened it.
  while (!lock_ || ::lstat(lock_path_.c_str(), &named) != 0 || named.st_ino != opened.st_ino) {
    lock_.emplace(place_.name, lock_path_, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (::flock(lock_->descriptor(), LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) fail_usage(printable(place_.name) + ": another job is writing it");
      fail_system(place_.name, "lock");
    }
    if (::fstat(lock_->descriptor(), &opened) != 0) fail_system(place_.name, "lock");
  }
}

void Draft::clear() const {
  std::error_code ignored;  // What stays makes the creation of the draft fail.
  fs::remove_all(path_, ignored);
  fs::remove_all(aside_path_, ignored);
}

void Draft::remove() const {
  clear();
  ::unlink(lock_path_.c_str());
}

void Draft::publish() {
  if (refuse_existing(place_, overwrite_)) {
    replace();
  } else {
    if (!move(path_, place_.path)) fail_system(place_.name, "create");
    published_ = Published::kAsNew;
  }
}

void Draft::replace() {
  // What was private stays private.
  struct stat old {};
  if (::stat(place_.path.c_str(), &old) == 0) ::chmod(path_.c_str(), old.st_mode & ACCESSPERMS);

  // For a file too: a plain rename over it makes ext4 write the whole new file out first.
  if (exchange(path_, place_.path)) {
    published_ = Published::kByExchange;
    return;
  }
  if (errno != EINVAL) fail_system(place_.name, "replace");
  // NFS cannot exchange. There a directory is absent for a moment.
  const bool cleared = place_.kind == Place::Kind::kFile || move(place_.path, aside_path_);
  if (!cleared || !move(path_, place_.path)) {
    const int cause = errno;
    move(aside_path_, place_.path);
    errno = cause;
    fail_system(place_.name, "replace");
  }
  published_ = Published::kForGood;
}

void Draft::retract() noexcept {
  if (published_ == Published::kAsNew) move(place_.path, path_);
  if (published_ == Published::kByExchange) exchange(path_, place_.path);
  published_ = Published::kNot;
}

std::unique_lock<std::recursive_mutex> Draft::hold() { return std::unique_lock(live_drafts().mutex); }

void Draft::abandon_all() {
  live_drafts().mutex.lock();
  for (const Draft* draft : live_drafts().all) draft->remove();
}

}  // namespace saltjoin::out
