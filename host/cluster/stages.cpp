#include "cluster/stages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cpu/engine.hpp"
#include "driver/execute.hpp"
#include "io/fs/destination.hpp"
#include "io/fs/job_outputs.hpp"
#include "io/text/chunker.hpp"
#include "job/message.hpp"

namespace saltjoin::cluster {
namespace {

void refuse_if(bool is_asked, const std::string& option, const std::string& why) {
  if (is_asked) fail_usage(fmt::format("{} cannot work on a cluster: {}", option, why));
}

std::uint64_t divide_up(std::uint64_t count, std::uint64_t by) { return (count + by - 1) / by; }

// Positions keep the input's order across tasks, though no task knows how many lines come before its own.
std::vector<Share> share_out(Setup& setup, TextInput& input, const Survey& survey) {
  constexpr std::uint64_t kLeastShareBytes = 16 << 20;
  constexpr std::size_t kMostFiles = 256;
  const std::uint64_t bytes = *input.stored_bytes();
  const std::uint64_t share_bytes =
      std::min(survey.split_bytes, std::max(divide_up(bytes, survey.cores), kLeastShareBytes));
  const std::uint64_t positions_per_byte = kMissingPosition / (bytes + input.files().size());
  std::vector<Share> shares;
  std::uint64_t room = 0;  // In the last share, for whole files.
  std::uint64_t bytes_before = 0;
  for (std::size_t number = 0; number < input.files().size(); ++number) {
    const InputFile& file = input.files()[number];
    const std::uint64_t size = *file.size;
    std::vector<Portion> portions;
    if (size > share_bytes) {
      const Warn warn = [&](const std::string& message) { setup.warn(message); };
      portions = Chunker(input, divide_up(size, divide_up(size, share_bytes)), {}, warn).portions(number);
    }
    if (portions.empty()) portions.emplace_back();
    for (std::size_t at = 0; at < portions.size(); ++at) {
      if (size >= room || shares.back().size() == kMostFiles) {
        shares.emplace_back();
        room = share_bytes;
      }
      room -= std::min(room, size);
      portions[at].first_position = (bytes_before + portions[at].begin) * positions_per_byte;
      shares.back().push_back({file.path, portions[at].goes_on ? portions[at + 1].begin : size, portions[at]});
    }
    bytes_before += size + 1;
  }
  return shares;
}

// Empty if the right side can be broadcast.
std::string why_repartition(const Job& job, const Setup& setup, std::size_t step, std::uint64_t broadcast_room) {
  const Execution& execution = job.execution;
  const char letter = input_letter(step + 1);
  if (execution.strategy == Strategy::kRepartition) return "as asked";
  if (execution.strategy == Strategy::kAuto && execution.partitions != 0) return "as asked";
  if (setup.query.steps[step].keeps_unmatched_right() || job.inputs[step + 1].max_unmatched) {
    return fmt::format("the unmatched rows of {} are needed", letter);
  }
  if (step == 0 && job.inputs[0].duplicates != Duplicates::kAll) return "the duplicates of a must meet";
  if (*setup.inputs[step + 1].expected_bytes() <= broadcast_room) return "";
  return fmt::format("{} is over the {} that may be broadcast", letter, size_text(broadcast_room));
}

std::uint32_t partitions_for(const Job& job, const Setup& setup, const Survey& survey) {
  constexpr std::uint64_t kMostPartitions = 65536;
  if (job.execution.partitions != 0) return job.execution.partitions;
  std::uint64_t bytes = 0;
  for (const TextInput& input : setup.inputs) bytes += *input.expected_bytes();
  return static_cast<std::uint32_t>(
      std::min(std::max<std::uint64_t>(divide_up(bytes, survey.split_bytes), survey.cores), kMostPartitions));
}

std::vector<PlannedStep> plan_steps(const Job& job, const Setup& setup, const Survey& survey) {
  std::vector<PlannedStep> steps;
  std::uint64_t broadcast_room = survey.broadcast_bytes;
  for (std::size_t step = 0; step < job.steps.size(); ++step) {
    if (const std::string reason = why_repartition(job, setup, step, broadcast_room); !reason.empty()) {
      // A task settles --duplicates among its own rows, so all rows of a key must be there.
      const bool thins = job.inputs[step + 1].duplicates != Duplicates::kAll ||
                         (step == 0 && job.inputs[0].duplicates != Duplicates::kAll);
      const std::uint32_t partitions = partitions_for(job, setup, survey);
      steps.push_back({partitions, reason, partitions > 1 && job.execution.salts != 1 && !thins});
    } else {
      const std::uint64_t bytes = *setup.inputs[step + 1].expected_bytes();
      steps.push_back({0, fmt::format("{} has {}, and {} may be broadcast", input_letter(step + 1), size_text(bytes),
                                      size_text(broadcast_room))});
      broadcast_room -= bytes;
    }
  }
  return steps;
}

}  // namespace

void check_cluster_job(const Job& job) {
  check_job(job);
  check_memory(job.execution);
  header_requests(job);
  for (const InputOptions& input : job.inputs) {
    refuse_if(input.path == "-", "standard input", "give a path that Spark can reach");
    refuse_if(!input.rejects.empty(), "--rejects", "Spark commits one output; --bad-rows skip counts such rows");
    refuse_if(!input.unmatched.empty(), "--unmatched", "Spark commits one output; --how anti gives such rows");
  }
  const bool aggregates = !job.aggregation.group_by.empty() || !job.aggregation.agg.empty();
  refuse_if(!job.output.path.ends_with('/'), job.output.path.empty() ? "standard output" : "-o FILE",
            "each task writes a part; give -o DIR/");
  refuse_if(job.order != Order::kAny && !aggregates, "--order input|key", "joined rows come in any order");
  refuse_if(job.output.compress == Compression::kZstd, "--compress zst", "Spark writes the parts; give --compress gz");
  refuse_if(job.output.sync, "--sync", "Spark writes the parts");
  refuse_if(job.execution.verify, "--verify", "no one machine sees the whole result");
  refuse_if(job.max_rows.has_value(), "--max-rows", "no task knows the count before rows are written");
  refuse_if(job.execution.salts > 1, "--salts N", "only hot keys are salted, over all tasks; give auto or off");
}

Planned make_plan(const Job& job, const Survey& survey, const std::function<ReadAt(const std::string&)>& reader_of) {
  const out::Destination output{out::Destination::Kind::kDirectory, job.output.path};
  if (survey.output_exists) out::refuse_unless_overwriting(output, job.output.overwrite);
  for (const auto& [name, is_file] : survey.output_entries) out::refuse_unless_part(output, name, is_file);

  std::vector<std::vector<InputFile>> listed;
  for (const std::vector<FilePortion>& files : survey.files) {
    listed.emplace_back();
    for (const FilePortion& file : files) listed.back().push_back({file.path, file.end, {}, reader_of(file.path)});
  }
  const RunOptions run_options;
  Counters counters;
  Setup setup(job, run_options, counters, listed);
  setup.sniff(job);

  Planned planned;
  Plan& plan = planned.plan;
  for (TextInput& input : setup.inputs) {
    plan.shapes.value.push_back(input.shape());
    plan.files.push_back(input.files().size());
    planned.shares.push_back(share_out(setup, input, survey));
  }
  plan.steps = plan_steps(job, setup, survey);
  if (const Query& query = setup.query; query.aggregates) {
    const bool is_ordered = !query.order_by.empty() || job.aggregation.limit || job.order != Order::kAny;
    plan.reducers = is_ordered || query.groups.empty() ? 1 : partitions_for(job, setup, survey);
  }
  const std::unique_ptr<Engine> engine = make_cpu_engine();
  const Run run(setup, job, *engine, counters, nullptr, false);
  plan.extension = part_extension(result_format(run).delimiter, job.output.compress);
  plan.gzips = job.output.compress == Compression::kGzip;
  plan.warnings = counters.warnings;
  return planned;
}

}  // namespace saltjoin::cluster
