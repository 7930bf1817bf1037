#include "driver/prepared_job.hpp"

#include <algorithm>
#include <cstdlib>

#include "job/checks.hpp"
#include "plan/binder.hpp"

namespace saltjoin {
namespace {

std::string temp_dir_of(const Execution& execution) {
  if (!execution.temp_dir.empty()) return execution.temp_dir;
  const char* usual = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing here sets variables.
  return usual != nullptr && *usual != '\0' ? usual : "/tmp";
}

}  // namespace

PreparedJob::PreparedJob(const Job& its_job, const RunOptions& its_options,
                         const std::vector<std::vector<InputFile>>& listed)
    : job(its_job),
      options(its_options),
      temp_dir(temp_dir_of(job.execution)),
      warnings([this](const std::string& text) {
        const std::lock_guard lock(callback_mutex_);
        if (options.warn) options.warn(text);
      }) {
  check_job(job);
  check_memory(job.execution);
  const std::vector<HeaderRequest> requests = header_requests(job);
  for (std::size_t input = 0; input < requests.size(); ++input) {
    const InputOptions& own = job.inputs[input];
    sources.push_back(&inputs.emplace_back(own, requests[input], listed.empty() ? list_files(own.path) : listed[input],
                                           warnings.adder(), [this] { show_progress(); }));
  }
}

void PreparedJob::spool_pipes() {
  for (TextSource& source : inputs) source.input().spool(temp_dir);
}

void PreparedJob::sniff() {
  for (TextSource& source : inputs) source.input().sniff(warnings.adder());
  bind();
}

void PreparedJob::adopt(const std::vector<SniffedFormat>& formats) {
  for (std::size_t input = 0; input < inputs.size(); ++input) inputs[input].input().adopt(formats[input]);
  bind();
}

void PreparedJob::bind() {
  std::vector<Schema> schemas;
  for (const TextSource& source : inputs) schemas.push_back(infos_.emplace_back(source.info()).schema);
  query = bind_columns(job, std::move(schemas));
  total_bytes_ = stored_bytes().value_or(0);
}

Workload PreparedJob::workload() const {
  Workload workload{!job.steps.empty(), !query.groups.empty(), 0, job.output.part_size};
  for (const SourceInfo& info : infos_) {
    const bool is_known = workload.input_bytes && info.expected_bytes;
    workload.input_bytes = is_known ? std::optional(*workload.input_bytes + *info.expected_bytes) : std::nullopt;
  }
  return workload;
}

void PreparedJob::show_progress() {
  if (!options.progress) return;
  const std::lock_guard lock(callback_mutex_);
  std::uint64_t done = 0;
  for (TextSource& source : inputs) done += source.input().state().bytes;
  options.progress(total_bytes_ == 0 ? done : std::min(done, total_bytes_), total_bytes_);
}

void PreparedJob::reset(Counters& counters) {
  counters = {.device = counters.device};
  counters.steps.resize(inputs.size() - 1);
  for (TextSource& source : inputs) {
    counters.inputs.push_back(source.fresh_counters());
    source.input().state().bytes = 0;
    source.input().state().abandoned = options.stop.stop_requested();
  }
}

void PreparedJob::abandon_reading() {
  for (TextSource& source : inputs) source.input().state().abandoned = true;
}

std::vector<InputFile> PreparedJob::files() const {
  std::vector<InputFile> files;
  for (const TextSource& source : inputs) std::ranges::copy(source.input().files(), std::back_inserter(files));
  return files;
}

std::optional<std::uint64_t> PreparedJob::stored_bytes() const {
  std::uint64_t total = 0;
  for (const TextSource& source : inputs) {
    const std::optional<std::uint64_t> bytes = source.input().stored_bytes();
    if (!bytes) return std::nullopt;
    total += *bytes;
  }
  return total;
}

}  // namespace saltjoin
