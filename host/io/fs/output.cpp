#include "io/fs/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "io/codec/compress.hpp"
#include "job/message.hpp"

namespace saltjoin::out {
namespace {

using Kind = Destination::Kind;

constexpr int kNewFile = O_WRONLY | O_CREAT | O_EXCL;
constexpr unsigned kMostParts = 100'000;  // A sixth digit would sort wrongly, so the last part takes the rest.

}  // namespace

Output::Output(Destination destination, const OutputOptions& options, int standard_output)
    : destination_(std::move(destination)),
      compression_(options.compress.value_or(Compression::kNone)),
      overwrite_(options.overwrite),
      sync_(options.sync),
      part_size_(options.part_size),
      standard_output_(standard_output) {
  if (!destination_.is_published()) return;
  refuse_existing(destination_, overwrite_);
  unnamed_ = destination_.kind == Kind::kFile && holds_unnamed_files(destination_.path.parent_path());
  if (!unnamed_) claim();
}

void Output::claim() { staged_.emplace(destination_, overwrite_).clear(); }

void Output::start(const std::string& header, const std::string& part_extension) {
  std::string buffer;
  header_ = encode(header, buffer);
  part_extension_ = part_extension;
  if (!destination_.is_published()) return;
  file_.reset();
  parts_ = 0;
  if (staged_) staged_->clear();
}

std::string_view Output::encode(std::string_view text, std::string& buffer) const {
  return text.empty() ? text : compress(compression_, text, buffer);
}

void Output::append(std::string_view encoded) {
  if (encoded.empty()) return;
  if (file_ && destination_.kind == Kind::kDirectory && file_bytes_ >= part_size_ && parts_ < kMostParts) close_file();
  if (!file_) open_file();
  file_bytes_ += encoded.size();
  file_->write(encoded);
}

void Output::open_file() {
  // Opened again, these two would get an offset of their own, and what follows would overwrite our bytes.
  if (destination_.kind == Kind::kStandardOutput || destination_.name == "/dev/stdout") {
    file_.emplace(destination_.name, standard_output_);
  } else if (destination_.name == "/dev/stderr") {
    file_.emplace(destination_.name, STDERR_FILENO);
  } else if (destination_.kind == Kind::kStream) {
    file_.emplace(destination_.name, destination_.path, O_WRONLY | O_APPEND | O_NOCTTY);
  } else if (unnamed_) {
    file_.emplace(destination_.name, destination_.path.parent_path(), O_WRONLY | O_TMPFILE);
  } else if (const auto held = StagedOutput::hold(); destination_.kind == Kind::kFile) {
    file_.emplace(destination_.name, staged_->path(), kNewFile);
  } else {
    if (parts_ == 0 && ::mkdir(staged_->path().c_str(), ACCESSPERMS) != 0) fail_system(destination_.name, "create");
    const std::string part = fmt::format("part-{:05}{}", parts_++, part_extension_);
    file_.emplace(destination_.name + part, staged_->path() / part, kNewFile);
  }
  file_bytes_ = header_.size();
  file_->write(header_);
}

void Output::close_file() {
  if (sync_) file_->sync();
  file_->close();
  file_.reset();
}

void Output::complete() {
  if (!file_) open_file();
  std::string buffer;
  if (file_bytes_ == 0) file_->write(compress(compression_, "", buffer));  // No bytes at all are not valid gzip.
  if (unnamed_) {
    const auto held = StagedOutput::hold();
    claim();
    file_->link(staged_->path());
  }
  close_file();
  if (destination_.kind != Kind::kDirectory) return;
  {
    const auto held = StagedOutput::hold();
    file_.emplace(destination_.name + "_SUCCESS", staged_->path() / "_SUCCESS", kNewFile);
  }
  close_file();
  if (sync_) sync_directory(destination_.name, staged_->path());
}

void Output::publish() {
  if (!staged_) return;
  const auto held = StagedOutput::hold();
  staged_->publish();
  if (sync_) sync_directory(destination_.name, destination_.path.parent_path());
}

void Output::retract() noexcept {
  if (staged_) staged_->retract();
}

}  // namespace saltjoin::out
