#include "output/document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/fs/file.hpp"
#include "io/fs/object_store.hpp"
#include "io/fs/writer.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"
#include "saltjoin/error.hpp"
#include "tables/listing.hpp"

namespace saltjoin {
namespace {

std::vector<InputFile> files_that_exist(const Job& job) {
  std::vector<InputFile> files;
  for (const InputOptions& input : job.inputs) {
    for (const std::string& path : paths_of(input)) {
      if (is_object_url(path)) continue;  // An object has no second name, so its URL tells all.
      try {
        for (InputFile& file : list_files(path)) files.push_back(std::move(file));
      } catch (const Error&) {  // The job meets this too, and the document may have to tell of it.
      }
    }
  }
  return files;
}

void refuse_other_file(const out::Destination& destination, const DocumentKind& kind) {
  constexpr std::uint64_t kMostBytesRead = 4 << 20;
  if (!destination.is_published()) return;
  std::string start;
  if (is_object_url(destination.name)) {
    const std::shared_ptr<ObjectStore> store = object_store_for(destination.name);
    const std::optional<ObjectInfo> object = store->head(destination.name);
    if (!object) return;
    start.resize(std::min(object->size, kMostBytesRead));
    store->read(*object, 0, start);
  } else {
    std::error_code not_a_file;
    const std::uint64_t size = std::filesystem::file_size(destination.path, not_a_file);
    if (not_a_file) return;
    start.resize(std::min(size, kMostBytesRead));
    File(InputFile{.path = destination.name, .size = size}).read_at(0, start);
  }
  if (kind.is_written_so(start)) return;
  fail_usage(fmt::format("{}: already exists, and is not {} of saltjoin's; --overwrite replaces it",
                         printable(destination.name), kind.name));
}

out::Output open_document(const std::string& path, const DocumentKind& kind, const Job& job, int standard_output) {
  const out::Destination destination = out::file_destination(path);
  for (const out::Destination& other : out::job_destinations(job)) out::refuse_clash(destination, other);
  const std::vector<InputFile> inputs = files_that_exist(job);
  out::refuse_inputs(destination, job, inputs, standard_output);
  if (!job.output.overwrite) refuse_other_file(destination, kind);
  out::Ceiling ceiling;
  ceiling.lower_to_inputs(inputs, destination.path);
  return {destination, {.overwrite = true, .sync = job.output.sync}, standard_output, ceiling};
}

}  // namespace

Document::Document(const std::string& path, const DocumentKind& kind, const Job& job, int standard_output)
    : kind_(kind), overwrite_(job.output.overwrite), output_(open_document(path, kind, job, standard_output)) {}

void Document::prepare(std::string_view text) {
  if (!overwrite_) refuse_other_file(output_.destination(), kind_);  // It may have appeared during the job.
  output_.start("");
  output_.append(text);
  output_.complete();
}

void Document::publish(std::string_view text) {
  prepare(text);
  publish();
}

void print(int standard_output, std::string_view text) { out::Writer("standard output", standard_output).write(text); }

}  // namespace saltjoin
