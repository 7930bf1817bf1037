#include "io/fs/document.hpp"

#include "io/fs/writer.hpp"
#include "job/object_url.hpp"
#include "saltjoin/error.hpp"

namespace saltjoin {
namespace {

std::vector<InputFile> files_that_exist(const Job& job) {
  std::vector<InputFile> files;
  for (const InputOptions& input : job.inputs) {
    if (is_object_url(input.path)) continue;  // An object has no second name, so its URL tells all.
    try {
      for (InputFile& file : list_files(input.path)) files.push_back(std::move(file));
    } catch (const Error&) {  // The job meets this too, and the document may have to tell of it.
    }
  }
  return files;
}

out::Destination allowed_destination(const std::string& path, const Job& job, int standard_output) {
  out::Destination destination = out::file_destination(path);
  for (const out::Destination& other : out::job_destinations(job)) out::refuse_clash(destination, other);
  out::refuse_inputs(destination, job, files_that_exist(job), standard_output);
  return destination;
}

}  // namespace

Document::Document(const std::string& path, const Job& job, int standard_output)
    : output_(allowed_destination(path, job, standard_output), {.overwrite = true, .sync = job.output.sync},
              standard_output) {}

void Document::prepare(std::string_view text) {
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
