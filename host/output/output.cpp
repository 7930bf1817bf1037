#include "output/output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/codec/compress.hpp"
#include "io/fs/object_store.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"
#include "output/local_output.hpp"
#include "output/local_tree.hpp"
#include "output/object_output.hpp"
#include "output/object_partitions.hpp"

namespace saltjoin::out {
namespace {

constexpr std::size_t kLeastPartDigits = 5;
constexpr std::size_t kMostShortNames = 100'000;

}  // namespace

Output::Output(Destination destination, const OutputOptions& options, int standard_output, const Ceiling& ceiling,
               std::size_t upload_bytes)
    : destination_(std::move(destination)),
      compression_(options.compress.value_or(Compression::kNone)),
      sync_(options.sync),
      part_size_(options.part_size),
      standard_output_(standard_output) {
  series_.emplace_back(*this, 0);
  if (!destination_.is_published()) return;
  refuse_other_scheme(destination_.name);
  // Its threads and connections would otherwise end between the check and the staging.
  const std::shared_ptr<ObjectStore> store =
      is_object_url(destination_.name) ? object_store_for(destination_.path) : nullptr;
  refuse_delta_folder(destination_);
  const StagingOptions staging{options.overwrite || destination_.table != nullptr, sync_, upload_bytes, ceiling};
  const bool is_object = store != nullptr;
  if (destination_.partitions == Destination::Partitions::kNone) {
    staged_ = (is_object ? stage_object_output : stage_local_output)(destination_, staging);
  } else {
    staged_ = (is_object ? stage_object_tree : stage_local_tree)(destination_, staging);
    if (!destination_.has_partition_folders()) expect_folders({});
  }
}

void Output::start(const std::string& header, const std::string& part_extension) {
  std::string buffer;
  header_ = encode(header, buffer);
  part_extension_ = part_extension;
  if (!destination_.is_published()) return;
  series_.clear();
  series_.emplace_back(*this, 0);
  staged_->clear();
}

std::string_view Output::encode(std::string_view text, std::string& buffer) const {
  return text.empty() ? text : compress(compression_, text, buffer);
}

void Output::Series::append(std::string_view encoded) {
  if (encoded.empty()) return;
  if (output.is_directory() && file_bytes >= output.part_size_) close();
  if (!file) output.open_file(*this);
  file_bytes += encoded.size();
  file->write(encoded);
}

void Output::Series::close() {
  if (!file) return;
  std::string buffer;
  // No bytes at all are not valid gzip.
  if (file_bytes == 0) file->write(compress(output.compression_, "", buffer));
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

std::unique_ptr<Target> Output::open_partition(const std::string& folders) {
  auto series = std::make_unique<Series>(*this, 0);
  series->folders = folders;
  open_file(*series);
  return series;
}

// Only the first series knows the numbers of its parts from the start.
std::string Output::part_name(const Series& series, std::size_t file) const {
  if (series.number == 0)
    return fmt::format("{}part-{:0{}}{}", series.folders, file, kLeastPartDigits, part_extension_);
  return fmt::format("part-{}-{}{}", series.number, file, part_extension_);
}

void Output::open_file(Series& series) {
  if (series.files == kMostShortNames && !can_split()) {
    fail(fmt::format("{}: an object store or a partition takes at most {} parts; give a larger --part-size",
                     printable(destination_.name), count_text(kMostShortNames)));
  }
  series.file = staged_ ? staged_->create(is_directory() ? part_name(series, series.files) : "")
                        : open_stream(destination_, standard_output_, sync_);
  ++series.files;
  series.file_bytes = header_.size();
  series.file->write(header_);
}

// All numbers get as many digits, so that the names sort in the order of the rows.
void Output::number_parts() {
  std::size_t parts = 0;
  for (const Series& series : series_) parts += series.files;
  const std::size_t digits = std::max(std::to_string(parts - 1).size(), kLeastPartDigits);
  std::size_t number = 0;
  for (const Series& series : series_) {
    for (std::size_t file = 0; file < series.files; ++file) {
      const std::string from = part_name(series, file);
      const std::string to = fmt::format("part-{:0{}}{}", number++, digits, part_extension_);
      if (from != to) staged_->rename(from, to);
    }
  }
}

void Output::complete() {
  if (destination_.has_partition_folders()) return staged_->complete();
  if (std::ranges::count(series_, 0, &Series::files) == std::ssize(series_)) open_file(series_.front());
  for (Series& series : series_) series.close();
  if (is_directory()) number_parts();
  if (staged_) staged_->complete();
}

void Output::publish() {
  if (!staged_) return;
  const auto held = StagedOutput::hold();
  staged_->publish();
}

void Output::retract() noexcept {
  if (staged_) staged_->retract();
}

}  // namespace saltjoin::out
