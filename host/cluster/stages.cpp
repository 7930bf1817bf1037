#include "cluster/stages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/delta_tables.hpp"
#include "cluster/fragments.hpp"
#include "cluster/row_group_shares.hpp"
#include "cluster/wire_targets.hpp"
#include "delta/listing.hpp"
#include "driver/prepared_job.hpp"
#include "exec/text/ranges.hpp"
#include "flags/checks.hpp"
#include "job/message.hpp"
#include "output/destination.hpp"
#include "output/job_outputs.hpp"
#include "tables/listing.hpp"
#include "tables/partitions.hpp"
#include "tables/table_folders.hpp"

namespace saltjoin::cluster {
namespace {

void refuse_if(bool is_asked, const std::string& option, const std::string& why) {
  if (is_asked) fail_usage(fmt::format("{} cannot work on a cluster: {}", option, why));
}

std::uint64_t share_bytes(std::uint64_t input_bytes, const Survey& survey) {
  constexpr std::uint64_t kLeastShareBytes = 16 << 20;
  return std::min(survey.split_bytes, std::max(divide_up(input_bytes, survey.cores), kLeastShareBytes));
}

std::vector<Share> share_text(PreparedJob& prepared, TextInput& input, const Survey& survey) {
  std::vector<Share> shares;
  for (const InputRange& range :
       cut_into_ranges(input, share_bytes(*input.stored_bytes(), survey), prepared.warnings.adder())) {
    Share& share = shares.emplace_back();
    for (const InputFile& file : range) share.push_back({file.path, *file.size, file.portion, "", file.folders});
  }
  return shares;
}

std::vector<InputFile> surveyed_files(const InputOptions& options, const Survey& survey, std::size_t input,
                                      const std::function<ReadAt(const std::string&)>& reader_of) {
  std::vector<InputFile> files;
  const auto add = [&](const std::vector<FilePortion>& found) {
    for (const FilePortion& file : found)
      files.push_back({file.path, file.end, {}, reader_of(file.path), file.folders});
  };
  add(survey.files[input]);
  if (input < survey.logs.size() && !survey.logs[input].empty() && !options.raw_files) {
    add(survey.logs[input]);
    return list_surveyed_table(survey.roots[input], options, files);
  }
  drop_hidden_partitions(files);
  drop_iceberg_metadata(files);
  if (files.empty()) fail_without_files(options.path);
  return files;
}

bool deduplicates(const logical::JoinInput& side) { return side.duplicates != Duplicates::kAll; }

// Empty if the build side can be broadcast.
std::string why_repartition(const JoinNode& join, const logical::Join& asked, std::uint64_t broadcast_bytes) {
  const JoinSide& build = join.sides[kBuild];
  if (join.strategy == Strategy::kRepartition) return "as asked";
  if (build.keeps_unmatched || build.max_unmatched)
    return fmt::format("the unmatched rows of {} are needed", build.alias);
  if (deduplicates(asked.sides[logical::kLeft]))
    return fmt::format("the duplicates of {} must meet", join.sides[kProbe].alias);
  if (*build.expected_bytes <= broadcast_bytes) return "";
  return fmt::format("{} is over the {} that may be broadcast", build.alias, size_text(broadcast_bytes));
}

std::uint32_t partitions_for(const PreparedJob& prepared, const Survey& survey) {
  constexpr std::uint64_t kMostPartitions = 65536;
  if (prepared.job.execution.partitions != 0) return prepared.job.execution.partitions;
  const std::uint64_t by_size = divide_up(*prepared.workload().input_bytes, survey.split_bytes);
  return static_cast<std::uint32_t>(std::min(std::max<std::uint64_t>(by_size, survey.cores), kMostPartitions));
}

std::vector<PlannedStep> plan_steps(const PreparedJob& prepared, const Plan& plan, const Survey& survey) {
  std::vector<PlannedStep> steps;
  std::uint64_t broadcast_bytes = survey.broadcast_bytes;
  for (std::uint32_t step = 0; step < prepared.plan.joins; ++step) {
    const JoinNode& join = join_of(plan, step);
    const logical::Join& asked = *prepared.plan.join(step).as<logical::Join>();
    if (const std::string reason = why_repartition(join, asked, broadcast_bytes); !reason.empty()) {
      // A task settles --duplicates among its own rows, so all rows of a key must be there.
      const bool may_salt = join.may_salt(kProbe) && std::ranges::none_of(asked.sides, deduplicates);
      const std::uint32_t partitions = partitions_for(prepared, survey);
      steps.push_back({partitions, reason, partitions > 1 && may_salt, join.makes_pairs});
    } else {
      const std::uint64_t bytes = *join.sides[kBuild].expected_bytes;
      steps.push_back({0, fmt::format("{} has {}, and {} may be broadcast", join.sides[kBuild].alias, size_text(bytes),
                                      size_text(broadcast_bytes))});
      broadcast_bytes -= bytes;
    }
  }
  return steps;
}

}  // namespace

void check_cluster_job(const Job& job) {
  check_job(job);
  check_memory(job.execution);
  header_requests(job);
  const FileFormat format = format_of(job.output.path, job.output.format);
  refuse_if(is_typed(format) && format != FileFormat::kParquet, fmt::format("{} output", format_name(format)),
            "give --out-format parquet");
  for (const InputOptions& input : job.inputs) {
    refuse_if(input.path == "-", "standard input", "give a path that Spark can reach");
    refuse_if(input.outside_files, "--outside-files", "only the table's own folder is listed");
    refuse_if(!input.rejects.empty(), "--rejects", "Spark commits one output; --bad-rows skip counts such rows");
    refuse_if(!input.unmatched.empty(), "--unmatched", "Spark commits one output; --how anti gives such rows");
  }
  for (const Step& step : job.steps) {
    refuse_if(!step.unmatched.empty(), "--unmatched", "Spark commits one output; --how anti gives such rows");
  }
  const bool aggregates = has_aggregation(job);
  refuse_if(!aggregates && !job.aggregation.order_by.empty(), "--order-by without totals", "no task sees all rows");
  refuse_if(!aggregates && job.aggregation.limit, "--limit without totals", "no task sees all rows");
  refuse_if(!aggregates && !job.distinct_on.empty(), "--distinct-on without totals", "no task sees all rows");
  refuse_if(!job.output.path.ends_with('/'), job.output.path.empty() ? "standard output" : "-o FILE",
            "each task writes a part; give -o DIR/");
  refuse_if(job.order != Order::kAny && !aggregates, "--order input|key", "joined rows come in any order");
  refuse_if(!is_typed(format) && job.output.compress == Compression::kZstd, "--compress zst",
            "Spark writes the parts; give --compress gz");
  refuse_if(!job.output.partition_by.empty(), "--partition-by", "each task writes one part");
  refuse_if(job.output.sync, "--sync", "Spark writes the parts");
  refuse_if(job.execution.verify, "--verify", "no one machine sees the whole result");
  refuse_if(job.max_rows.has_value(), "--max-rows", "no task knows the count before rows are written");
  refuse_if(job.execution.salts > 1, "--salts N", "only hot keys are salted, over all tasks; give auto or off");
}

Planned plan_stages(const Job& job, const Survey& survey, const std::function<ReadAt(const std::string&)>& reader_of) {
  const out::Destination output{out::Destination::Kind::kDirectory, job.output.path};
  refuse_unwritten_format(job.output.path);
  if (survey.output_exists) out::refuse_unless_overwriting(output, job.output.overwrite);
  for (const auto& [name, is_file] : survey.output_entries) out::refuse_unless_part(output, name, is_file);

  std::vector<std::vector<InputFile>> listed;
  for (std::size_t input = 0; input < job.inputs.size(); ++input)
    listed.push_back(surveyed_files(job.inputs[input], survey, input, reader_of));
  check_versions_asked(job.inputs, listed);
  const RunOptions options;
  PreparedJob prepared(job, options, listed);
  prepared.sniff();
  refuse_if(prepared.plan.has<logical::Window>(), "an aggregate that sorts its groups", "no task sees all of a group");
  const Plan plan = prepared.physical_plan(BuildSides::kRight);

  Planned planned;
  Stages& stages = planned.plan;
  for (std::size_t input = 0; input < prepared.inputs.size(); ++input) {
    const FileSource& source = *prepared.inputs[input];
    stages.files.push_back(source.files().size());
    stages.tables.push_back(metadata_of(source.files()[0]));
    if (!is_typed(source.info().schema.format)) {
      TextInput& text = prepared.text_input(input).input();
      stages.shapes.value.push_back(text.shape());
      planned.shares.push_back(share_text(prepared, text, survey));
    } else {
      TypedInput& typed = prepared.typed_input(input).input();
      typed.replace_outlines([](std::size_t /*part*/) { return true; });
      stages.shapes.value.emplace_back().schema = typed.schema();
      planned.shares.push_back(
          share_row_groups(typed, columns_read(plan.root, input), share_bytes(typed.decoded_bytes(), survey)));
    }
  }
  stages.steps = plan_steps(prepared, plan, survey);
  if (const PlanNode* aggregation = aggregation_of(plan)) {
    bool needs_all_groups = std::get<AggregateNode>(aggregation->op).group_columns() == 0;
    for_each_node(plan.root,
                  [&](const PlanNode& node) { needs_all_groups |= std::holds_alternative<SortNode>(node.op); });
    stages.reducers = needs_all_groups ? 1 : partitions_for(prepared, survey);
  }
  const FileFormat format = plan.result.file_format;
  stages.extension = part_extension(format, plan.result.format.delimiter, job.output.compress);
  stages.gzips = !is_typed(format) && job.output.compress == Compression::kGzip;
  stages.separator = block_separator(format);
  for (const Warning& warning : prepared.warnings.all()) stages.warnings.push_back(warning.text);
  return planned;
}

}  // namespace saltjoin::cluster
