#include "output/job_outputs.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <stdexcept>

#include "job/message.hpp"
#include "output/output.hpp"
#include "output/table_files.hpp"

namespace saltjoin {
namespace {

Compression compression_of(std::string_view path, std::optional<Compression> asked) {
  if (asked && !can_be_compressed(FileFormat::kText, *asked))
    fail_usage("--compress snappy is not for text; give gz or zst");
  const Compression named = has_extension(path, ".gz")    ? Compression::kGzip
                            : has_extension(path, ".zst") ? Compression::kZstd
                                                          : Compression::kNone;
  if (named == Compression::kNone) return asked.value_or(named);
  if (asked.value_or(named) != named) fail_usage("--compress contradicts the extension of the output");
  return named;
}

// A side file is no more open than the inputs whose rows it quotes.
out::Ceiling ceiling_of(const out::Destination& destination, const Job& job,
                        const std::vector<std::vector<InputFile>>& inputs) {
  out::Ceiling ceiling;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    bool is_quoted = job.inputs[input].rejects == destination.name || job.inputs[input].unmatched == destination.name;
    // The left side of step N has the rows of the inputs up to N.
    for (std::size_t step = input; step < job.steps.size(); ++step) {
      is_quoted |= job.steps[step].unmatched == destination.name;
    }
    if (is_quoted) ceiling.lower_to_inputs(inputs[input], destination.path);
  }
  return ceiling;
}

}  // namespace

std::string part_extension(FileFormat format, char delimiter, std::optional<Compression> compression) {
  const std::string own(format != FileFormat::kText ? extension_of(format) : delimiter == '\t' ? ".tsv" : ".csv");
  if (is_typed(format)) return own;
  return own + (compression == Compression::kGzip ? ".gz" : compression == Compression::kZstd ? ".zst" : "");
}

struct JobOutputs::State {
  std::deque<out::Output> all;  // The result first.
  std::optional<Compression> compress;
  FileFormat format = FileFormat::kText;  // The result's.
};

JobOutputs::JobOutputs(const Job& job, const std::vector<std::vector<InputFile>>& inputs, int standard_output,
                       const TransferBudget& transfers)
    : state_(std::make_unique<State>()) {
  std::vector<InputFile> files;
  for (const std::vector<InputFile>& input : inputs) files.insert(files.end(), input.begin(), input.end());
  const std::vector<out::Destination> destinations = out::job_destinations(job);
  for (std::size_t at = 0; at < destinations.size(); ++at) {
    for (std::size_t earlier = 0; earlier < at; ++earlier) out::refuse_clash(destinations[at], destinations[earlier]);
    out::refuse_inputs(destinations[at], job, files, standard_output);
  }
  state_->compress = job.output.compress;
  state_->format = format_of(job.output.path, job.output.format);
  for (const out::Destination& destination : destinations) {
    const bool is_result = state_->all.empty();
    OutputOptions options = job.output;
    if (!is_typed(is_result ? state_->format : format_of(destination.name))) {
      options.compress = compression_of(destination.name, is_result ? job.output.compress : std::nullopt);
      options.part_size = out::part_bytes(job.output);
    } else {  // Its writer compresses it inside, and says where a part ends.
      options.compress = Compression::kNone;
      options.part_size = std::numeric_limits<std::uint64_t>::max();
    }
    state_->all.emplace_back(destination, options, standard_output, ceiling_of(destination, job, inputs),
                             is_result ? transfers.upload_bytes : 0);
  }
}

JobOutputs::~JobOutputs() = default;

Target& JobOutputs::open_result(const std::string& header, char delimiter) {
  out::Output& result = state_->all.front();
  std::string extension = part_extension(state_->format, delimiter, state_->compress);
  if (const auto& table = result.destination().table; table != nullptr && !table->parts_have_extension)
    extension.erase(0, extension.find('.', 1));
  result.start(header, extension);
  return result;
}

void JobOutputs::expect_folders(const std::vector<std::string>& prefixes) {
  state_->all.front().expect_folders(prefixes);
}

std::unique_ptr<Target> JobOutputs::open_partition(const std::string& folders) {
  return state_->all.front().open_partition(folders);
}

Target& JobOutputs::open_side_file(const std::string& path, const std::string& header) {
  const std::string name = out::file_destination(path).name;
  const auto side = std::find_if(state_->all.begin() + 1, state_->all.end(),
                                 [&](const out::Output& output) { return output.destination().name == name; });
  if (side == state_->all.end()) throw std::logic_error("not a side file of the job");
  side->start(header);
  return *side;
}

bool JobOutputs::has_shown_rows() const { return std::ranges::any_of(state_->all, &out::Output::has_shown_rows); }

void JobOutputs::complete() {
  for (out::Output& output : state_->all) output.complete();
}

void JobOutputs::publish() {
  const auto held = out::StagedOutput::hold();
  try {
    // The result is published last, so whoever sees it can count on the side files.
    std::for_each(state_->all.rbegin(), state_->all.rend(), [](out::Output& output) { output.publish(); });
  } catch (...) {
    for (out::Output& output : state_->all) output.retract();
    throw;
  }
  if (const auto& table = state_->all.front().destination().table) out::remove_older_file(*table);
}

}  // namespace saltjoin
