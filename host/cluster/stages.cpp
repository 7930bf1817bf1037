#include "cluster/stages.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cluster/adopted_plan.hpp"
#include "cluster/delta_tables.hpp"
#include "cluster/placement.hpp"
#include "cluster/row_group_shares.hpp"
#include "cluster/script_state.hpp"
#include "delta/listing.hpp"
#include "driver/declared_files.hpp"
#include "driver/older_table.hpp"
#include "driver/prepared_job.hpp"
#include "exec/text/ranges.hpp"
#include "flags/checks.hpp"
#include "job/message.hpp"
#include "output/destination.hpp"
#include "output/job_outputs.hpp"
#include "sql/script.hpp"
#include "tables/listing.hpp"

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

std::vector<InputFile> input_files(const InputOptions& input, ClusterFiles& files, std::vector<std::string>& warnings) {
  if (input.declared == nullptr) {
    std::vector<InputFile> found = files.files_of(input);
    if (found.empty()) fail_without_files(input.path);
    return found;
  }
  return declared_files_among(
      input, input.declared->hides_files ? std::vector<InputFile>() : files.files_of(input),
      [&] { return files.permitted_entries(input.path).empty(); },
      [&](const std::string& warning) { warnings.push_back(warning); });
}

// New partitions take the types of the older ones, and a value that has not fitted a type rules it out.
std::vector<Refit> settle_types(const Job& job, logical::Plan& plan, const Survey& survey, ClusterFiles& files) {
  const bool joins_older = job.output.overwrite_partitions && survey.output_exists;
  const OlderTable older(job, joins_older ? files.files_of({survey.output}) : std::vector<InputFile>());
  older.lend_types(plan);
  std::map<std::uint32_t, FittingTypes> narrowed;
  for (const auto& [column, types] : survey.misfits) narrowed.try_emplace(column, types).first->second.narrow(types);
  for (const auto& [column, types] : narrowed) plan.columns.refit(static_cast<ColumnId>(column), types);
  older.check_types(plan);
  std::vector<Refit> refits;
  for (const ColumnId column : plan.result.columns)
    refits.push_back({static_cast<std::uint32_t>(column), plan.columns[column].profile.fitting});
  return refits;
}

std::string extension_for(const Job& job, const OutputPlan& result) {
  std::string extension = part_extension(result.file_format, result.format.delimiter, job.output.compress);
  if (job.output.table != nullptr && !job.output.table->parts_have_extension)
    extension.erase(0, extension.find('.', 1));
  return extension;
}

void check_output(const Job& job) {
  const FileFormat format = format_of(job.output.path, job.output.format);
  if (publishing_of(job) == Publishing::kPrint) {
    refuse_if(job.query == nullptr || is_typed(format) || job.output.compress, "standard output",
              "the driver prints only the text of a query; give -o DIR/");
  } else {
    refuse_if(!job.output.path.ends_with('/'), "-o FILE", "each task writes a part; give -o DIR/");
  }
  if (job.output.compress && !can_be_compressed(format, *job.output.compress) && !is_typed(format))
    fail_usage("--compress snappy is not for text; give gz or zst");
}

// The columns of an input that any task reads.
std::set<std::uint32_t> columns_read(const CutPlan& cut, std::uint32_t input) {
  std::set<std::uint32_t> columns;
  for (const Fragment& fragment : cut.fragments) {
    for_each_node(fragment.root, [&](const PlanNode& node) {
      const auto* scan = std::get_if<ScanNode>(&node.op);
      if (scan == nullptr || scan->table != input) return;
      for (const ColumnId column : node.columns) {
        if (const FieldRequest& request = scan->fields.at(column); !request.is_position())
          columns.insert(request.first);
      }
    });
  }
  return columns;
}

void describe_input(PreparedJob& prepared, std::size_t input, Stages& stages) {
  const FileSource& source = *prepared.inputs[input];
  const SourceInfo& info = prepared.plan.tables[input];
  stages.files.push_back(source.files().size());
  stages.tables.push_back(metadata_of(source.files()[0]));
  stages.sizes.value.push_back(
      {info.expected_bytes.value_or(0), info.rows ? static_cast<std::int64_t>(*info.rows) : -1, info.ranges});
  if (is_typed(info.schema.format)) {
    stages.shapes.value.emplace_back().schema = info.schema;
  } else {
    stages.shapes.value.push_back(prepared.text_input(input).input().shape());
  }
}

std::vector<Share> share_input(PreparedJob& prepared, std::uint32_t input, const CutPlan& cut, const Survey& survey) {
  if (!is_typed(prepared.plan.tables[input].schema.format))
    return share_text(prepared, prepared.text_input(input).input(), survey);
  TypedInput& typed = prepared.typed_input(input).input();
  typed.replace_outlines([](std::size_t /*part*/) { return true; });
  return share_row_groups(typed, columns_read(cut, input), share_bytes(typed.decoded_bytes(), survey));
}

std::uint32_t partitions_for(const PreparedJob& prepared, const Survey& survey) {
  constexpr std::uint64_t kMostPartitions = 65536;
  if (prepared.job.execution.partitions != 0) return prepared.job.execution.partitions;
  const std::uint64_t by_size = divide_up(*prepared.workload().input_bytes, survey.split_bytes);
  return static_cast<std::uint32_t>(std::min(std::max<std::uint64_t>(by_size, survey.cores), kMostPartitions));
}

}  // namespace

void check_cluster_job(const Job& job) {
  check_job(job);
  check_memory(job.execution);
  header_requests(job);
  for (const InputOptions& input : job.inputs) {
    refuse_if(input.path == "-", "standard input", "give a path that Spark can reach");
    refuse_if(format_of(input.path) == FileFormat::kArrow, printable(input.path) + ": Arrow",
              "`saltjoin select` can make Parquet of it");
    refuse_if(input.outside_files, "--outside-files", "only the table's own folder is listed");
    refuse_if(!input.rejects.empty(), "--rejects", "Spark commits one output; --bad-rows skip counts such rows");
    refuse_if(!input.unmatched.empty(), "--unmatched", "Spark commits one output; --how anti gives such rows");
  }
  for (const Step& step : job.steps) {
    refuse_if(!step.unmatched.empty(), "--unmatched", "Spark commits one output; --how anti gives such rows");
  }
  if (job.query == nullptr || !job.query->insertion) {
    check_output(job);
  } else {
    refuse_if(job.query->insertion->clauses[0].is_local, "LOCAL DIRECTORY",
              "tasks write on their own machines; leave LOCAL out, and give a path that all nodes share");
  }
  refuse_if(job.query != nullptr && job.query->explain != sql::Explain::kNo, "EXPLAIN", "one machine shows the plan");
  refuse_if(job.output.sync, "--sync", "Spark writes the parts");
  refuse_if(job.execution.verify, "--verify", "no one machine sees the whole result");
  refuse_if(job.max_rows.has_value(), "--max-rows", "no task knows the count before rows are written");
  refuse_if(job.execution.salts > 1, "--salts N", "only hot keys are salted, over all tasks; give auto or off");
}

Planned plan_stages(const Job& job, const Survey& survey, ClusterFiles& files) {
  Planned planned;
  Stages& stages = planned.plan;
  refuse_unwritten_format(job.output.path);
  if (!survey.output.empty()) out::refuse_delta_folder(job.output.path, survey.output, files);
  std::vector<std::vector<InputFile>> listed;
  for (const InputOptions& input : job.inputs) listed.push_back(input_files(input, files, stages.warnings));
  check_versions_asked(job.inputs, listed);
  const RunOptions options;
  PreparedJob prepared(job, options, listed);
  prepared.sniff();
  for (const std::uint32_t input : survey.late_keys) prepared.add_late_keys(input);

  stages.refits = settle_types(job, prepared.plan, survey, files);
  for (std::size_t input = 0; input < prepared.inputs.size(); ++input) describe_input(prepared, input, stages);
  stages.partitions = partitions_for(prepared, survey);
  stages.broadcast_bytes = survey.broadcast_bytes;
  stages.publishing = publishing_of(job);
  stages.names_partitions = writes_named_partitions(job);

  const Job planned_job = with_uncounted_bad_rows(job);
  PreparedJob as_a_task = job_without_files(planned_job, options, &stages);
  const CutPlan cut = adopt_plan(as_a_task, stages);
  const OutputPlan& result = cut.plan.result;
  if (survey.output_exists) refuse_older_output(job, survey.output, result.partition_names, files);
  stages.stages = cut.stages;
  stages.fingerprint = cut.fingerprint();
  stages.extension = extension_for(job, result);
  for (std::uint32_t input = 0; input < prepared.inputs.size(); ++input)
    planned.shares.push_back(share_input(prepared, input, cut, survey));
  for (const Warning& warning : prepared.warnings.all()) stages.warnings.push_back(warning.text);
  return planned;
}

}  // namespace saltjoin::cluster
