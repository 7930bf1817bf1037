#include "cluster/serve.hpp"

#include <fmt/format.h>

#include <mutex>
#include <nlohmann/json.hpp>

#include "cluster/driver_tree.hpp"
#include "cluster/outcome.hpp"
#include "cluster/salting.hpp"
#include "cluster/stages.hpp"
#include "cluster/work.hpp"
#include "job/message.hpp"
#include "output/destination.hpp"
#include "report/json_report.hpp"
#include "tables/table_folders.hpp"

// A member that a request leaves out keeps its default.
#define MESSAGE NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

namespace saltjoin {

MESSAGE(ShortText, low, high, size)
MESSAGE(Dialect, delimiter, quotes, cr_ends_rows, max_row_bytes, quote, escapes, is_aligned, trims, keeps_empty_text,
        ends_in_delimiter, long_delimiter, comment, is_declared, drops_extra_fields, is_hives)
MESSAGE(HeaderRequest::Wanted, whole, parts)
MESSAGE(ColumnType, kind, bits, is_signed, precision, scale, zone, is_large, length, extension, extension_metadata,
        annotation, is_guess, refusal, children, child_name, is_nullable)
MESSAGE(FittingTypes, bits, scale)
MESSAGE(ColumnProfile, kind, ordered_as, dates, needs_date_order, has_times_of_day, has_marked_numbers,
        has_long_numbers, may_be_grouped, fitting)
MESSAGE(NestedColumn, name, keys, profile)
MESSAGE(Schema, path, names, has_names, width, hint, lacks_delimiter, first_is_unnamed, partition_names, format, types,
        profiles, begins_with_data, nested)
MESSAGE(PartHeader, names, column_order)
MESSAGE(SniffedFormat, dialect, has_rows, has_header, header, part_headers, header_file, header_line, key_names, schema,
        letter, preamble_lines, preamble_hint)
MESSAGE(Portion, begin, cr_ends_rows, goes_on, first_position, header, first_row_group, end_row_group, first_row)
MESSAGE(SaltedKey, record, rows)
MESSAGE(Warning, kind, text)

namespace delta {

MESSAGE(Metadata, version, schema, partition_columns, mapping)
MESSAGE(VectorPlace, storage, text, offset, size, rows)
MESSAGE(AddedFile, path, partition_values, statistics, vector)

}  // namespace delta

namespace cluster {

using Json = nlohmann::json;

template <typename Value>
void to_json(Json& json, const Sealed<Value>& sealed) {
  json = Json::to_cbor(sealed.value);
}

template <typename Value>
void from_json(const Json& json, Sealed<Value>& sealed) {
  Json::from_cbor(json.get<std::vector<std::uint8_t>>()).get_to(sealed.value);
}

MESSAGE(LogEntry, added, vector)
MESSAGE(FilePortion, path, end, portion, local_path, folders, extents, logged)
MESSAGE(Survey, files, folders, logs, roots, output, output_exists, output_entries, split_bytes, broadcast_bytes, cores)
MESSAGE(PlannedStep, partitions, reason, may_salt, makes_pairs, hot_keys)
MESSAGE(Stages, version, shapes, files, tables, steps, reducers, extension, gzips, separator, warnings)
MESSAGE(Planned, plan, shares)
MESSAGE(Assignment, plan, input, share, first_step, end_step, scales, digits, counts_broadcasts, directory, cores,
        is_retry)
MESSAGE(Sample, rows, keys)
MESSAGE(Report, error, ends_inside_row, lines, sample, scales, decimals, digits, device, threads, counts, stage_seconds,
        warnings, first_bad_rows, partition_rows)
MESSAGE(Samples, plan, step, samples)
MESSAGE(Ending, plan, reports, status, error, seconds)
MESSAGE(Outcome, error, warnings, summary, report)

namespace {

Json paths_of(const CommandLine& command) {
  Json inputs = Json::array();
  for (const InputOptions& input : command.job.inputs) inputs.push_back(input.path);
  return {{"inputs", inputs},
          {"output", command.job.output.path},
          {"report", command.report},
          {"quiet", command.quiet},
          {"overwrite", command.job.output.overwrite}};
}

void refuse_tables(const Job& job, const Survey& survey, FolderTree& tree) {
  for (std::size_t at = 0; at < survey.folders.size(); ++at) {
    const InputOptions& input = job.inputs[at];
    if (!input.raw_files && survey.logs[at].empty()) refuse_table_folders(input.path, survey.folders[at], tree);
  }
  out::refuse_delta_folder(job.output.path, survey.output, tree);
}

Planned plan(const CommandLine& command, const Survey& survey, std::istream& answers, Wire& wire) {
  DriverTree tree(wire, answers);
  refuse_tables(command.job, survey, tree);
  std::mutex mutex;  // Footers are read side by side.
  Planned planned = plan_stages(command.job, survey, [&](const std::string& path) {
    return [&, path](std::uint64_t offset, std::span<char> to) {
      const std::lock_guard lock(mutex);
      wire.send(kReadChannel, 0, Json{{"path", path}, {"offset", offset}, {"size", to.size()}}.dump());
      if (!answers.read(to.data(), std::ssize(to))) fail(printable(path) + ": the driver did not read it");
    };
  });
  planned.plan.version = command.version;
  planned.plan.warnings.insert(planned.plan.warnings.begin(), command.warnings.begin(), command.warnings.end());
  return planned;
}

Report work_on(const CommandLine& command, Goal goal, const Assignment& assignment, Wire& wire) {
  if (assignment.plan.version == command.version) return work(command.job, goal, assignment, wire);
  return {fmt::format("an executor has {}, and the driver {}; install the same on all nodes", command.version,
                      printable(assignment.plan.version))};
}

Json reply_to(const std::string& kind, const Json& request, const CommandLine& command, std::istream& answers,
              Wire& wire) {
  const std::map<std::string, Goal> goals{
      {"sample", Goal::kSample}, {"send", Goal::kSend}, {"combine", Goal::kCombine}, {"write", Goal::kWrite}};
  if (kind == "check") return paths_of(command);
  if (kind == "recognise") return is_json_report(request.at("text").get<std::string>());
  if (kind == "plan") return plan(command, request, answers, wire);
  if (kind == "choose") return Sealed<std::vector<SaltedKey>>{choose_hot_keys(request)};
  if (kind == "finish") return finish(command.job, request);
  return work_on(command, goals.at(kind), request, wire);
}

}  // namespace

void serve(const std::string& kind, const CommandLine& command, std::istream& requests, int standard_output) {
  check_cluster_job(command.job);
  std::string line;
  std::getline(requests, line);
  Wire wire(standard_output);
  const Json reply = reply_to(kind, Json::parse(line), command, requests, wire);
  wire.send(kReplyChannel, 0, reply.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace cluster
}  // namespace saltjoin
