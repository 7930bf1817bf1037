#include "cluster/serve.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cluster/driver_files.hpp"
#include "cluster/outcome.hpp"
#include "cluster/placement.hpp"
#include "cluster/salting.hpp"
#include "cluster/script_state.hpp"
#include "cluster/stages.hpp"
#include "cluster/work.hpp"
#include "job/message.hpp"
#include "report/json_report.hpp"

// A member that a request leaves out keeps its default. If a type has one that is not listed here, tasks would go
// without it, so this does not compile.
#define MESSAGE(Type, ...)                                           \
  NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Type, __VA_ARGS__) \
  inline void lists_all_members(const Type& message) { [[maybe_unused]] const auto& [__VA_ARGS__] = message; }

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& written, const std::optional<Value>& value) { written = value ? json(*value) : json(); }
  static void from_json(const json& written, std::optional<Value>& value) {
    value = written.is_null() ? std::nullopt : std::optional(written.get<Value>());
  }
};

namespace saltjoin {

MESSAGE(ShortText, low, high, size)
MESSAGE(Dialect, delimiter, quotes, cr_ends_rows, max_row_bytes, quote, escapes, is_aligned, trims, keeps_empty_text,
        ends_in_delimiter, long_delimiter, comment, pads_short_rows, keeps_blank_rows, is_declared, drops_extra_fields,
        is_hives)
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
MESSAGE(FolderEntry, name, is_folder)
MESSAGE(NamedColumn, name, type)
MESSAGE(TextLayout, kind, delimiter, quote, escape, null, has_header, skipped_lines, footer_lines, comment, encoding,
        trims, needs_all_fields)
MESSAGE(DeclaredTable, name, path, format, text, compression, columns, partitions, hides_files, may_be_missing)
MESSAGE(TableWrite, replaces, has_typed_files, makes_anew, replaces_only_parts, columns, partitions, named_partitions,
        parts_have_extension, older_file, warehouse)

namespace delta {

MESSAGE(Metadata, version, schema, partition_columns, mapping)
MESSAGE(VectorPlace, storage, text, offset, size, rows)
MESSAGE(AddedFile, path, partition_values, statistics, vector, modified)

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
MESSAGE(TableOutput, path, header, format, compress, partition_by, write)
MESSAGE(ScriptState::Table, declared, awaits_model)
MESSAGE(ScriptState, file_text, folders, scratch_name, scratch_folder, tables, output, present)
MESSAGE(Refit, column, types)
MESSAGE(Survey, output, output_exists, split_bytes, broadcast_bytes, cores, late_keys, misfits)
MESSAGE(Feed, kind, source, fragment, union_inputs, broadcasts, counted)
MESSAGE(PlannedStage, feeds, partitions, may_salt, makes_pairs, enough_rows, hot_keys, scales)
MESSAGE(TableSize, bytes, rows, ranges)
MESSAGE(Stages, version, shapes, sizes, files, tables, refits, partitions, broadcast_bytes, publishing,
        names_partitions, stages, fingerprint, extension, warnings)
MESSAGE(Planned, plan, shares)
MESSAGE(Assignment, plan, stage, feed, is_first, share, directory, cores, is_retry, digits)
MESSAGE(Sample, rows, keys)
MESSAGE(Report, error, ends_inside_row, has_late_key, misfits, stage, lines, rows_sent, sample, scales, decimals,
        digits, device, threads, counts, stage_seconds, warnings, first_bad_rows, partition_rows)
MESSAGE(Samples, plan, stage, samples)
MESSAGE(Draft, output, parts)
MESSAGE(Move, own, place, replaces, kept)
MESSAGE(Ending, plan, reports, status, error, seconds)
MESSAGE(Outcome, error, warnings, summary, report)

namespace {

// One call of the program.
class Call {
 public:
  Call(const std::string& kind, const ReadCommandLine& read_command_line, const Json& request, std::istream& answers,
       Wire& wire)
      : kind_(kind),
        request_(request),
        wire_(wire),
        files_(wire, answers),
        state_(kind == "read" ? ScriptState{.scratch_name = request.value("scratch_name", "")}
                              : request.at("script").get<Sealed<ScriptState>>().value),
        command_(read_command_line(
            {state_.file_text,
             [this](sql::Script& script) { connect_script(script, state_, files_, kind_ == "read"); }})),
        tables_(command_.jobs, state_) {}

  Json reply() {
    const std::map<std::string, Goal> goals{{"sample", Goal::kSample}, {"send", Goal::kSend}, {"write", Goal::kWrite}};
    if (kind_ == "read") return with_script(describe_script());
    if (kind_ == "settle") return with_script(settle_job(asked_job(), state_) ? describe(job()) : Json::object());
    if (kind_ == "recognise") return is_json_report(request_.at("text").get<std::string>());
    if (kind_ == "plan") return with_script(plan());
    if (kind_ == "choose") return Sealed<std::vector<SaltedKey>>{choose_hot_keys(request_)};
    if (kind_ == "finish") return finish(job(), request_);
    if (kind_ == "place") return plan_moves(job(), request_, files_);
    return work_on(goals.at(kind_), request_);
  }

 private:
  [[nodiscard]] const Job& asked_job() const { return command_.jobs.at(request_.at("job")); }

  // A plain select of one table keeps its order at no cost, unless its rows must move to their partitions.
  [[nodiscard]] Job job() const {
    Job own = settled_job(asked_job(), state_);
    const bool moves_rows = !own.output.partition_by.empty() && !writes_named_partitions(own);
    if (!command_.asks_for_order && (own.query == nullptr || moves_rows)) own.order = Order::kAny;
    return own;
  }

  // For the kinds that change what later calls must know.
  Json with_script(Json reply) {
    tables_.save(state_);
    reply["script"] = Sealed<ScriptState>{state_};
    return reply;
  }

  // Each statement is a list of jobs, which are published together.
  [[nodiscard]] Json describe_script() const {
    std::vector<std::vector<std::size_t>> statements(1);
    std::vector<std::string> written;
    std::string warehouse;
    for (std::size_t number = 0; number < command_.jobs.size(); ++number) {
      const Job& own = command_.jobs[number];
      check_cluster_job(own);
      statements.back().push_back(number);
      const bool inserts = own.query != nullptr && own.query->insertion;
      if (inserts) written.push_back(own.query->insertion->table->declared.path);
      if (inserts) warehouse = own.query->script->warehouse;
      if (!inserts || !own.query->insertion->goes_with_next) statements.emplace_back();
    }
    statements.pop_back();
    return {
        {"statements", statements}, {"tables", written}, {"warehouse", warehouse}, {"scratch", state_.scratch_folder}};
  }

  // The report is that of a script's one SELECT, if it has more jobs.
  [[nodiscard]] Json describe(const Job& own) const {
    Json inputs = Json::array();
    for (const InputOptions& input : own.inputs) inputs.push_back(input.path);
    const auto& table = own.output.table;
    return {{"inputs", inputs},
            {"output", own.output.path},
            {"writes_table", table != nullptr},
            {"older_file", table != nullptr ? table->older_file : ""},
            {"report", table == nullptr || command_.jobs.size() == 1 ? command_.report : ""},
            {"quiet", command_.quiet},
            {"max_partitions", own.output.max_partitions},
            {"overwrite", asked_job().output.overwrite}};
  }

  Planned plan() {
    Planned planned = plan_stages(job(), request_, files_);
    planned.plan.version = command_.version;
    if (&asked_job() == command_.jobs.data())
      planned.plan.warnings.insert(planned.plan.warnings.begin(), command_.warnings.begin(), command_.warnings.end());
    return planned;
  }

  Report work_on(Goal goal, const Assignment& assignment) {
    if (assignment.plan.version == command_.version) return work(job(), goal, assignment, wire_);
    return {fmt::format("an executor has {}, and the driver {}; install the same on all nodes", command_.version,
                        printable(assignment.plan.version))};
  }

  const std::string& kind_;
  const Json& request_;
  Wire& wire_;
  DriverFiles files_;
  ScriptState state_;
  const CommandLine command_;
  const ScriptTables tables_;
};

}  // namespace

void serve(const std::string& kind, const ReadCommandLine& read_command_line, std::istream& requests,
           int standard_output) {
  std::string line;
  std::getline(requests, line);
  Wire wire(standard_output);
  const Json request = Json::parse(line);
  const Json reply = Call(kind, read_command_line, request, requests, wire).reply();
  wire.send(kReplyChannel, 0, reply.dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace cluster
}  // namespace saltjoin
