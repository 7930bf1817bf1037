#include "data-gen/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <future>
#include <memory>
#include <mutex>

#include "job/message.hpp"

namespace saltjoin::gen {
namespace {

namespace fs = std::filesystem;

// A file under a hidden name until publish(). That name is fixed, so a rerun takes over what a killed run left, and
// locked, so two runs cannot mix their rows.
class Draft {
 public:
  Draft(fs::path path, bool overwrite)
      : path_(std::move(path)), hidden_(path_.parent_path() / ("." + path_.filename().string() + ".partial")) {
    file_.reset(std::fopen(hidden_.c_str(), "ae"));
    if (!file_) fail_system(path_.native(), "create");
    if (!lock()) fail_usage(printable(path_.native()) + ": another run is writing it");
    struct stat existing {};
    if (::lstat(path_.c_str(), &existing) != 0 || (overwrite && !S_ISDIR(existing.st_mode))) return;
    ::unlink(hidden_.c_str());
    fail_usage(printable(path_.native()) +
               (S_ISDIR(existing.st_mode) ? ": is a directory" : ": already exists; --overwrite replaces it"));
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (!published_) ::unlink(hidden_.c_str());
  }

  void append(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() || std::fflush(file_.get()) != 0) {
      fail_system(path_.native(), "write");
    }
    bytes_ += text.size();
  }

  void publish() {
    if (::rename(hidden_.c_str(), path_.c_str()) != 0) fail_system(path_.native(), "create");
    published_ = true;
  }

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  // Leaves the file empty. False if another run holds it, or has published it since we opened it.
  bool lock() {
    const int descriptor = ::fileno(file_.get());
    if (::flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
      if (errno == EWOULDBLOCK) return false;
      fail_system(path_.native(), "lock");
    }
    struct stat opened {};
    struct stat named {};
    if (::fstat(descriptor, &opened) != 0 || ::lstat(hidden_.c_str(), &named) != 0) return false;
    if (opened.st_ino != named.st_ino) return false;
    if (::ftruncate(descriptor, 0) != 0) fail_system(path_.native(), "write");
    return true;
  }

  fs::path path_;
  fs::path hidden_;
  std::unique_ptr<std::FILE, Close> file_;
  std::uint64_t bytes_ = 0;
  bool published_ = false;
};

// Workers make blocks of rows side by side, and take turns to append them.
class BlockWriter {
 public:
  BlockWriter(const Table& table, Draft& draft) : table_(table), draft_(draft) {}

  void work() {
    try {
      write_blocks();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      failed_ = true;
      turn_.notify_all();
      throw;
    }
  }

 private:
  void write_blocks() {
    constexpr std::size_t kBufferBytes = std::size_t{4} << 20;
    const std::size_t row_bytes = table_.columns.size() * kMostFieldBytes;
    const std::uint64_t block_rows = kBufferBytes / row_bytes + 1;
    std::vector<char> buffer(block_rows * row_bytes);
    for (std::uint64_t first = 0; (first = taken_rows_.fetch_add(block_rows)) < table_.rows;) {
      const std::uint64_t end = std::min(first + block_rows, table_.rows);
      RowWriter writer(buffer.data(), table_.format);
      for (std::uint64_t row = first; row < end; ++row) {
        table_.write_fields(row, writer);
        writer.end_row();
      }
      std::unique_lock lock(mutex_);
      turn_.wait(lock, [&] { return failed_ || written_rows_ == first; });
      if (failed_) return;
      draft_.append({buffer.data(), writer.end()});
      written_rows_ = end;
      turn_.notify_all();
    }
  }

  const Table& table_;
  Draft& draft_;
  std::atomic<std::uint64_t> taken_rows_ = 0;
  std::mutex mutex_;
  std::condition_variable turn_;
  std::uint64_t written_rows_ = 0;
  bool failed_ = false;
};

void write_table(const Table& table, Draft& draft, unsigned threads) {
  if (table.format != Format::kTsv) draft.append(fmt::format("{}\n", fmt::join(table.columns, ",")));
  BlockWriter writer(table, draft);
  std::vector<std::future<void>> workers(threads - 1);
  for (auto& worker : workers) worker = std::async(std::launch::async, &BlockWriter::work, &writer);
  writer.work();
  for (auto& worker : workers) worker.get();
}

}  // namespace

std::vector<WrittenFile> write_files(const std::vector<Table>& tables, const Destination& destination) {
  std::error_code error;
  fs::create_directories(destination.directory, error);
  if (error) fail(printable(destination.directory.native()) + ": cannot make the directory: " + error.message());

  std::deque<Draft> drafts;
  for (const Table& table : tables) {
    const char* extension = table.format == Format::kTsv ? ".tsv" : ".csv";
    drafts.emplace_back(destination.directory / (table.name + extension), destination.overwrite);
  }
  std::vector<WrittenFile> files;
  for (std::size_t index = 0; index < tables.size(); ++index) {
    write_table(tables[index], drafts[index], std::max(destination.threads, 1U));
    files.push_back({drafts[index].path(), tables[index].rows, drafts[index].bytes()});
  }
  for (Draft& draft : drafts) draft.publish();
  return files;
}

}  // namespace saltjoin::gen
