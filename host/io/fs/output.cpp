#include "io/fs/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "io/codec/compress.hpp"
#include "job/message.hpp"

namespace saltjoin::out {
namespace {

using Kind = Destination::Kind;

constexpr int kNewFile = O_WRONLY | O_CREAT | O_EXCL;
constexpr std::size_t kLeastPartDigits = 5;

}  // namespace

Output::Output(Destination destination, const OutputOptions& options, int standard_output)
    : destination_(std::move(destination)),
      folders_(destination_),
      compression_(options.compress.value_or(Compression::kNone)),
      overwrite_(options.overwrite),
      sync_(options.sync),
      part_size_(options.part_size),
      standard_output_(standard_output) {
  series_.emplace_back(*this, 0);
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
  series_.clear();
  series_.emplace_back(*this, 0);
  has_directory_ = false;
  if (staged_) staged_->clear();
}

std::string_view Output::encode(std::string_view text, std::string& buffer) const {
  return text.empty() ? text : compress(compression_, text, buffer);
}

void Output::Series::append(std::string_view encoded) {
  if (encoded.empty()) return;
  if (output.can_split() && file_bytes >= output.part_size_) close();
  if (!file) output.open_file(*this);
  file_bytes += encoded.size();
  file->write(encoded);
}

void Output::Series::close() {
  if (!file) return;
  if (output.sync_) file->sync();
  file->close();
  file.reset();
}

std::vector<Target*> Output::split(std::size_t count) {
  series_.back().close();
  std::vector<Target*> targets;
  while (targets.size() < count) targets.push_back(&series_.emplace_back(*this, series_.size()));
  series_.emplace_back(*this, series_.size());
  return targets;
}

// Only the first series knows the numbers of its parts from the start.
std::string Output::part_name(const Series& series, std::size_t file) const {
  if (series.number == 0) return fmt::format("part-{:0{}}{}", file, kLeastPartDigits, part_extension_);
  return fmt::format("part-{}-{}{}", series.number, file, part_extension_);
}

void Output::open_file(Series& series) {
  std::optional<Writer>& file = series.file;
  // Opened again, these two would get an offset of their own, and what follows would overwrite our bytes.
  if (destination_.kind == Kind::kStandardOutput || destination_.name == "/dev/stdout") {
    file.emplace(destination_.name, standard_output_);
  } else if (destination_.name == "/dev/stderr") {
    file.emplace(destination_.name, STDERR_FILENO);
  } else if (destination_.kind == Kind::kStream) {
    file.emplace(destination_.name, destination_.path, O_WRONLY | O_APPEND | O_NOCTTY);
  } else if (unnamed_) {
    file.emplace(destination_.name, destination_.path.parent_path(), O_WRONLY | O_TMPFILE);
  } else if (const auto held = StagedOutput::hold(); destination_.kind == Kind::kFile) {
    file.emplace(destination_.name, staged_->path(), kNewFile);
  } else {
    if (!has_directory_ && ::mkdir(staged_->path().c_str(), ACCESSPERMS) != 0) fail_system(destination_.name, "create");
    has_directory_ = true;
    const std::string part = part_name(series, series.files);
    file.emplace(destination_.name + part, staged_->path() / part, kNewFile);
  }
  ++series.files;
  series.file_bytes = header_.size();
  file->write(header_);
}

// All numbers get as many digits, so that the names sort in the order of the rows.
void Output::number_parts() {
  std::size_t parts = 0;
  for (const Series& series : series_) parts += series.files;
  const std::size_t digits = std::max(std::to_string(parts - 1).size(), kLeastPartDigits);
  std::size_t number = 0;
  const auto held = StagedOutput::hold();
  for (const Series& series : series_) {
    for (std::size_t file = 0; file < series.files; ++file) {
      const std::string from = part_name(series, file);
      const std::string to = fmt::format("part-{:0{}}{}", number++, digits, part_extension_);
      if (from != to && ::rename((staged_->path() / from).c_str(), (staged_->path() / to).c_str()) != 0) {
        fail_system(destination_.name + to, "create");
      }
    }
  }
}

void Output::complete() {
  Series& first = series_.front();
  if (std::ranges::count(series_, 0, &Series::files) == std::ssize(series_)) {
    open_file(first);
    std::string buffer;
    // No bytes at all are not valid gzip.
    if (first.file_bytes == 0) first.file->write(compress(compression_, "", buffer));
  }
  if (unnamed_) {
    const auto held = StagedOutput::hold();
    claim();
    first.file->link(staged_->path());
  }
  for (Series& series : series_) series.close();
  if (destination_.kind != Kind::kDirectory) return;
  number_parts();
  {
    const auto held = StagedOutput::hold();
    first.file.emplace(destination_.name + "_SUCCESS", staged_->path() / "_SUCCESS", kNewFile);
  }
  first.close();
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
