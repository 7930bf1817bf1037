#include "io/out/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <utility>

#include "io/out/compress.hpp"
#include "job/message.hpp"

namespace saltjoin::out {
namespace {

using Kind = Place::Kind;

constexpr int kNewFile = O_WRONLY | O_CREAT | O_EXCL;
constexpr unsigned kMostParts = 100'000;  // A sixth digit would sort wrongly, so the last part takes the rest.

}  // namespace

Output::Output(Place place, const OutputOptions& options, int standard_output)
    : place_(std::move(place)),
      compression_(options.compress.value_or(Compression::kNone)),
      overwrite_(options.overwrite),
      sync_(options.sync),
      part_size_(options.part_size),
      standard_output_(standard_output) {
  if (!place_.is_published()) return;
  refuse_existing(place_, overwrite_);
  unnamed_ = place_.kind == Kind::kFile && holds_unnamed_files(place_.path.parent_path());
  if (!unnamed_) claim();
}

void Output::claim() { draft_.emplace(place_, overwrite_).clear(); }

void Output::start(const std::string& header, const std::string& part_extension) {
  std::string room;
  header_ = encode(header, room);
  part_extension_ = part_extension;
  if (!place_.is_published()) return;
  file_.reset();
  parts_ = 0;
  if (draft_) draft_->clear();
}

std::string_view Output::encode(std::string_view text, std::string& room) const {
  return text.empty() ? text : compress(compression_, text, room);
}

void Output::append(std::string_view encoded) {
  if (encoded.empty()) return;
  if (file_ && place_.kind == Kind::kDirectory && file_bytes_ >= part_size_ && parts_ < kMostParts) close_file();
  if (!file_) open_file();
  file_bytes_ += encoded.size();
  file_->write(encoded);
}

void Output::open_file() {
  // Opened again, these two would get an offset of their own, and what follows would overwrite our bytes.
  if (place_.kind == Kind::kStandardOutput || place_.name == "/dev/stdout") {
    file_.emplace(place_.name, standard_output_);
  } else if (place_.name == "/dev/stderr") {
    file_.emplace(place_.name, STDERR_FILENO);
  } else if (place_.kind == Kind::kStream) {
    file_.emplace(place_.name, place_.path, O_WRONLY | O_APPEND | O_NOCTTY);
  } else if (unnamed_) {
    file_.emplace(place_.name, place_.path.parent_path(), O_WRONLY | O_TMPFILE);
  } else if (const auto held = Draft::hold(); place_.kind == Kind::kFile) {
    file_.emplace(place_.name, draft_->path(), kNewFile);
  } else {
    if (parts_ == 0 && ::mkdir(draft_->path().c_str(), ACCESSPERMS) != 0) fail_system(place_.name, "create");
    const std::string part = fmt::format("part-{:05}{}", parts_++, part_extension_);
    file_.emplace(place_.name + part, draft_->path() / part, kNewFile);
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
  std::string room;
  if (file_bytes_ == 0) file_->write(compress(compression_, "", room));  // No bytes at all are not valid gzip.
  if (unnamed_) {
    const auto held = Draft::hold();
    claim();
    file_->link(draft_->path());
  }
  close_file();
  if (place_.kind != Kind::kDirectory) return;
  {
    const auto held = Draft::hold();
    file_.emplace(place_.name + "_SUCCESS", draft_->path() / "_SUCCESS", kNewFile);
  }
  close_file();
  if (sync_) sync_directory(place_.name, draft_->path());
}

void Output::publish() {
  if (!draft_) return;
  const auto held = Draft::hold();
  draft_->publish();
  if (sync_) sync_directory(place_.name, place_.path.parent_path());
}

void Output::retract() noexcept {
  if (draft_) draft_->retract();
}

}  // namespace saltjoin::out
