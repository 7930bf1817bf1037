#include "driver/setup.hpp"

#include <algorithm>
#include <cstdlib>

#include "runtime/budget.hpp"

namespace saltjoin {
namespace {

std::string temp_dir_of(const Execution& execution) {
  if (!execution.temp_dir.empty()) return execution.temp_dir;
  const char* usual = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing here sets variables.
  return usual != nullptr && *usual != '\0' ? usual : "/tmp";
}

}  // namespace

Setup::Setup(const Job& job, const RunOptions& surroundings, Counters& counters,
             const std::vector<std::vector<InputFile>>& listed)
    : run_options(surroundings),
      hooks(hooks_of(surroundings)),
      temp_dir(temp_dir_of(job.execution)),
      warnings_(counters.warnings) {
  check_job(job);
  check_memory(job.execution);
  const std::vector<HeaderRequest> requests = header_requests(job);
  for (std::size_t input = 0; input < requests.size(); ++input) {
    const InputOptions& options = job.inputs[input];
    inputs.emplace_back(options, requests[input], listed.empty() ? list_files(options.path) : listed[input]);
  }
  reset(counters);
}

void Setup::sniff(const Job& job) {
  for (TextInput& input : inputs) {
    if (job.execution.verify || job.max_rows) input.spool(temp_dir);
    input.sniff([this](const std::string& message) { warn(message); });
  }
  bind(job);
}

void Setup::adopt(const Job& job, const std::vector<SniffedFormat>& shapes) {
  for (std::size_t input = 0; input < inputs.size(); ++input) inputs[input].adopt(shapes[input]);
  bind(job);
}

void Setup::bind(const Job& job) {
  std::vector<Schema> schemas;
  for (const TextInput& input : inputs) schemas.push_back(input.shape().schema);
  query = bind_columns(job, std::move(schemas));
  total_bytes_ = stored_bytes().value_or(0);
}

void Setup::warn(const std::string& message) {
  const std::lock_guard lock(mutex_);
  if (std::ranges::count(warnings_, message) != 0) return;
  warnings_.push_back(message);
  if (run_options.warn) run_options.warn(message);
}

void Setup::show_progress() {
  if (!run_options.progress) return;
  std::uint64_t done = 0;
  for (TextInput& input : inputs) done += input.state().bytes;
  const std::lock_guard lock(mutex_);
  run_options.progress(total_bytes_ == 0 ? done : std::min(done, total_bytes_), total_bytes_);
}

void Setup::reset(Counters& counters) {
  counters = {.device = counters.device, .warnings = counters.warnings};
  counters.steps.resize(inputs.size() - 1);
  for (TextInput& input : inputs) {
    const SniffedFormat& shape = input.shape();
    const char delimiter = shape.dialect.delimiter;
    counters.inputs.push_back({input.options().path, input.files().size(),
                               delimiter == kNoDelimiter ? std::nullopt : std::optional(delimiter), shape.has_header,
                               shape.schema.width});
    input.state().bytes = 0;
    input.state().abandoned = false;
  }
}

std::vector<InputFile> Setup::files() const {
  std::vector<InputFile> files;
  for (const TextInput& input : inputs) files.insert(files.end(), input.files().begin(), input.files().end());
  return files;
}

std::optional<std::uint64_t> Setup::stored_bytes() const {
  std::uint64_t total = 0;
  for (const TextInput& input : inputs) {
    const std::optional<std::uint64_t> bytes = input.stored_bytes();
    if (!bytes) return std::nullopt;
    total += *bytes;
  }
  return total;
}

}  // namespace saltjoin
