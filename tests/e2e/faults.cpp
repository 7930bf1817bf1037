// Loaded with LD_PRELOAD, this counts a program's file calls and disturbs the nth. The environment says which and how:
//   FAULT_CALLS   some of open, create, read, write, fsync, close, link, rename, mkdir, remove, lock
//   FAULT_BELOW   only calls on paths that begin so are counted
//   FAULT_AT      the call to disturb, from 1
//   FAULT_ERRNO   it fails with this error, or
//   FAULT_SIGNAL  the program gets this signal just before it, or
//   (neither)     it moves only half of its bytes
//   FAULT_LOG     gets a line for each counted call: number, kind and path
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int number_setting(const char* name) { return setting(name).empty() ? 0 : std::stoi(setting(name)); }

std::string path_of(int descriptor) {
  std::error_code ignored;
  const std::string link = descriptor == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(descriptor);
  return std::filesystem::read_symlink(link, ignored);
}

std::string path_of(int directory, const char* name) {
  return (std::filesystem::path(path_of(directory)) / name).lexically_normal();
}

void log(const std::string& line) {
  const long file = syscall(SYS_openat, AT_FDCWD, setting("FAULT_LOG").c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  syscall(SYS_write, file, line.data(), line.size());
  syscall(SYS_close, file);
}

// If so, errno is set. Otherwise the call goes ahead, perhaps with fewer bytes.
bool fails(const char* kind, const std::string& path, std::size_t* bytes = nullptr) {
  static std::atomic<int> calls;
  if (setting("FAULT_CALLS").find(kind) == std::string::npos || !path.starts_with(setting("FAULT_BELOW"))) return false;
  const int call = ++calls;
  log(std::to_string(call) + " " + kind + " " + path + "\n");
  if (call != number_setting("FAULT_AT")) return false;
  if (const int error = number_setting("FAULT_ERRNO")) {
    errno = error;
    return true;
  }
  if (const int signal = number_setting("FAULT_SIGNAL")) {
    static_cast<void>(raise(signal));
  } else if (bytes != nullptr) {
    *bytes -= *bytes / 2;
  }
  return false;
}

}  // namespace

#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

extern "C" {

int open(const char* path, int flags, ...) {
  mode_t mode = 0;
  if ((flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE) {
    va_list rest;
    va_start(rest, flags);
    mode = va_arg(rest, mode_t);
    va_end(rest);
  }
  const char* kind = (flags & O_ACCMODE) == O_RDONLY ? "open" : "create";
  return fails(kind, path_of(AT_FDCWD, path)) ? -1 : REAL(open)(path, flags, mode);
}

ssize_t read(int file, void* bytes, size_t size) {
  return fails("read", path_of(file), &size) ? -1 : REAL(read)(file, bytes, size);
}

ssize_t pread(int file, void* bytes, size_t size, off_t offset) {
  return fails("read", path_of(file), &size) ? -1 : REAL(pread)(file, bytes, size, offset);
}

ssize_t write(int file, const void* bytes, size_t size) {
  return fails("write", path_of(file), &size) ? -1 : REAL(write)(file, bytes, size);
}

ssize_t pwrite(int file, const void* bytes, size_t size, off_t offset) {
  return fails("write", path_of(file), &size) ? -1 : REAL(pwrite)(file, bytes, size, offset);
}

int fsync(int file) { return fails("fsync", path_of(file)) ? -1 : REAL(fsync)(file); }

// Only a file that was open for writing can lose data here. As on Linux, it is closed even if the call fails.
int close(int file) {
  const bool written = (fcntl(file, F_GETFL) & O_ACCMODE) != O_RDONLY;
  const bool failed = written && fails("close", path_of(file));
  const int result = REAL(close)(file);
  return failed ? -1 : result;
}

int linkat(int from_directory, const char* from, int to_directory, const char* to, int flags) noexcept {
  return fails("link", path_of(to_directory, to)) ? -1 : REAL(linkat)(from_directory, from, to_directory, to, flags);
}

int renameat2(int from_directory, const char* from, int to_directory, const char* to, unsigned flags) noexcept {
  return fails("rename", path_of(to_directory, to)) ? -1
                                                    : REAL(renameat2)(from_directory, from, to_directory, to, flags);
}

int rename(const char* from, const char* to) noexcept {
  return fails("rename", path_of(AT_FDCWD, to)) ? -1 : REAL(rename)(from, to);
}

int flock(int file, int how) noexcept { return fails("lock", path_of(file)) ? -1 : REAL(flock)(file, how); }

int mkdir(const char* path, mode_t mode) noexcept {
  return fails("mkdir", path_of(AT_FDCWD, path)) ? -1 : REAL(mkdir)(path, mode);
}

int unlink(const char* path) noexcept { return fails("remove", path_of(AT_FDCWD, path)) ? -1 : REAL(unlink)(path); }

int unlinkat(int directory, const char* path, int flags) noexcept {
  return fails("remove", path_of(directory, path)) ? -1 : REAL(unlinkat)(directory, path, flags);
}

}  // extern "C"
