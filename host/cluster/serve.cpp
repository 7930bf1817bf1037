#include "cluster/serve.hpp"

#include <fmt/format.h>

#include <mutex>
#include <nlohmann/json.hpp>

#include "cluster/driver_tree.hpp"
#include "cluster/outcome.hpp"
#include "cluster/placement.hpp"
#include "cluster/salting.hpp"
#include "cluster/stages.hpp"
#include "cluster/work.hpp"
#include "job/message.hpp"
#include "report/json_report.hpp"

// A member that a request leaves out keeps its default.
#define MESSAGE NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

namespace saltjoin {

MESSAGE(ShortText, low, high, size)
MESSAGE(Dialect, delimiter, quotes, cr_ends_rows, max_row_bytes, quote, escapes, is_aligned, trims, keeps_empty_text,
        ends_in_delimiter, long_delimiter, comment)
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
MESSAGE(NumberRange, least, greatest)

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
NLOHMANN_JSON_SERIALIZE_ENUM(Feed::Kind, {{Feed::Kind::kTable, "table"},
                                          {Feed::Kind::kShuffle, "shuffle"},
                                          {Feed::Kind::kValues, "values"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Publishing, {{Publishing::kPrint, "print"},
                                          {Publishing::kReplace, "replace"},
                                          {Publishing::kReplacePartitions, "replace partitions"},
                                          {Publishing::kAdd, "add"}})
MESSAGE(Survey, files, folders, logs, roots, output, output_exists, split_bytes, broadcast_bytes, cores, late_keys)
MESSAGE(Feed, kind, source, fragment, union_inputs, broadcasts, counted)
MESSAGE(PlannedStage, feeds, partitions, may_salt, makes_pairs, enough_rows, hot_keys, scales)
MESSAGE(TableSize, bytes, rows, ranges)
MESSAGE(Stages, version, shapes, sizes, files, tables, lent_types, partitions, broadcast_bytes, publishing, stages,
        fingerprint, extension, warnings)
MESSAGE(Planned, plan, shares)
MESSAGE(Assignment, plan, stage, feed, is_first, share, directory, cores, is_retry, digits)
MESSAGE(Sample, rows, keys)
MESSAGE(Report, error, ends_inside_row, has_late_key, stage, lines, rows_sent, sample, scales, decimals, digits, device,
        threads, counts, stage_seconds, warnings, first_bad_rows, partition_rows)
MESSAGE(Samples, plan, stage, samples)
MESSAGE(Draft, output, partitions)
MESSAGE(Move, own, place, exists)
MESSAGE(Ending, plan, reports, status, error, seconds)
MESSAGE(Outcome, error, warnings, summary, report)

namespace {

Json paths_of(const CommandLine& command, const Job& job) {
  Json inputs = Json::array();
  for (const InputOptions& input : job.inputs) inputs.push_back(input.path);
  return {{"inputs", inputs},
          {"output", publishing_of(job) == Publishing::kPrint ? "" : job.output.path},
          {"report", command.report},
          {"quiet", command.quiet},
          {"max_partitions", job.output.max_partitions},
          {"overwrite", job.output.overwrite}};
}

Planned plan(const CommandLine& command, const Job& job, const Survey& survey, std::istream& answers, Wire& wire) {
  DriverTree tree(wire, answers);
  std::mutex mutex;  // Footers are read side by side.
  const ReaderOf reader_of = [&](const std::string& path) -> ReadAt {
    if (path.starts_with('/')) return nullptr;  // A local file is opened directly.
    return [&, path](std::uint64_t offset, std::span<char> to) {
      const std::lock_guard lock(mutex);
      wire.send(kReadChannel, 0, Json{{"path", path}, {"offset", offset}, {"size", to.size()}}.dump());
      if (!answers.read(to.data(), std::ssize(to))) fail(printable(path) + ": the driver did not read it");
    };
  };
  Planned planned = plan_stages(job, survey, reader_of, tree);
  planned.plan.version = command.version;
  planned.plan.warnings.insert(planned.plan.warnings.begin(), command.warnings.begin(), command.warnings.end());
  return planned;
}

Report work_on(const CommandLine& command, const Job& job, Goal goal, const Assignment& assignment, Wire& wire) {
  if (assignment.plan.version == command.version) return work(job, goal, assignment, wire);
  return {fmt::format("an executor has {}, and the driver {}; install the same on all nodes", command.version,
                      printable(assignment.plan.version))};
}

Json reply_to(const std::string& kind, const Json& request, const CommandLine& command, std::istream& answers,
              Wire& wire) {
  const std::map<std::string, Goal> goals{{"sample", Goal::kSample}, {"send", Goal::kSend}, {"write", Goal::kWrite}};
  if (kind == "read") {
    std::ranges::for_each(command.jobs, check_cluster_job);
    return {{"jobs", command.jobs.size()}, {"script", nullptr}};
  }
  const Job& job = command.jobs.at(request.value("job", std::size_t{0}));
  if (kind == "check") return paths_of(command, job);
  if (kind == "recognise") return is_json_report(request.at("text").get<std::string>());
  if (kind == "plan") return plan(command, job, request, answers, wire);
  if (kind == "choose") return Sealed<std::vector<SaltedKey>>{choose_hot_keys(request)};
  if (DriverTree tree(wire, answers); kind == "place") return plan_moves(job, request, tree);
  if (kind == "finish") return finish(job, request);
  return work_on(command, job, goals.at(kind), request, wire);
}

}  // namespace

void serve(const std::string& kind, const CommandLine& command, std::istream& requests, int standard_output) {
  std::string line;
  std::getline(requests, line);
  Wire wire(standard_output);
  const Json reply = reply_to(kind, Json::parse(line), command, requests, wire);
  wire.send(kReplyChannel, 0, reply.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace cluster
}  // namespace saltjoin
