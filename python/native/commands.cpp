#include "commands.hpp"

#include <algorithm>
#include <deque>
#include <sstream>

#include "diagnose/inspect.hpp"
#include "flags/checks.hpp"
#include "flags/declarations.hpp"
#include "job/message.hpp"
#include "job/warnings.hpp"
#include "report/json_report.hpp"
#include "report/skew_text.hpp"
#include "saltjoin/saltjoin.hpp"
#include "sql/script.hpp"
#include "tools/command_line.hpp"
#include "tools/config_file.hpp"
#include "tools/diff_command.hpp"
#include "tools/failure.hpp"
#include "tools/job_options.hpp"
#include "tools/reported_run.hpp"
#include "tools/skew_command.hpp"
#include "tools/sql_command.hpp"

namespace saltjoin::python {
namespace {

void complete_arguments(Call& call, const RunOptions& options) {
  const Command root = root_command();
  const Command& command = *std::ranges::find(root.subcommands, call.command, &Command::name);
  add_config_file(command, call.arguments);
  const std::vector<std::string> warnings = repeated_options(command, call.arguments);
  for (const std::string& warning : warnings) options.warn(warning);
  check_strict(call.arguments.has("--strict"), warnings);
}

Job job_of(Call& call) {
  if (call.command == "diff") return read_diff(call.arguments);
  if (call.command == "join") return read_join(call.arguments);
  return call.command == "aggregate" ? read_aggregate(call.arguments) : read_job(call.arguments);
}

void send_to_stream(Job& job, Streams& streams, ResultStream& result) {
  if (job.output.format || job.output.compress) fail_usage("out_format and compress need an output");
  job.output.format = FileFormat::kArrow;
  streams.result = &result;
}

// A result that is dropped unread stops the script, so nothing may be written after its rows.
void check_one_result(const Call& call, std::span<const Job> jobs) {
  const auto shows_rows = [](const Job& job) { return !job.query->writes_table(); };
  const auto queries = std::ranges::count_if(jobs, shows_rows);
  if (queries > 1 || (jobs.empty() && call.arguments.has("--explain")))
    fail_usage("saltjoin.sql needs exactly one SELECT or none, and the text has " + std::to_string(queries));
  if (queries == 1 && !shows_rows(jobs.back()) && !call.arguments.has("--output"))
    fail_usage("the SELECT of saltjoin.sql must come after all statements that write a table, unless it has an output");
}

// The counters are those of the SELECT, or else of the last job.
void run_sql(Call& call, const RunOptions& options, ResultStream& result, std::ostream& messages, Outcome& outcome,
             std::optional<Counters>& counters) {
  const std::vector<std::string> tables = call.arguments.all("--table");
  std::map<std::string, std::shared_ptr<InputStream>> by_path;
  std::set<std::string> paths;
  for (const auto& [number, stream] : call.streams.inputs) {
    const std::string& table = tables.at(number);
    by_path[*paths.insert(table.substr(table.find('=') + 1)).first] = stream;
  }
  const std::vector<Job> jobs = read_queries(call.arguments, std::move(paths));
  check_one_result(call, jobs);
  std::optional<Counters> of_select;
  std::deque<Counters> of_tables;  // The jobs of a multi-insert run inside each other.
  const auto run_query = [&](Job job, const Arguments& arguments, RunOptions own) {
    Streams streams;
    for (std::size_t input = 0; input < job.inputs.size(); ++input) {
      if (by_path.contains(job.inputs[input].path)) streams.inputs[input] = by_path[job.inputs[input].path];
    }
    own.streams = &streams;
    if (!job.query->insertion && !arguments.has("--output")) send_to_stream(job, streams, result);
    if (is_explained(job, arguments)) {
      outcome.text = outcome.text.value_or("") + explain(job, own);
    } else {
      run_and_report(job, arguments, own, messages,
                     job.query->insertion ? of_tables.emplace_back() : of_select.emplace());
    }
  };
  const auto keep_counters = [&] { counters = of_select || of_tables.empty() ? of_select : of_tables.back(); };
  try {
    run_queries(jobs, call.arguments, options, run_query);
  } catch (...) {
    keep_counters();
    throw;
  }
  keep_counters();
}

void run_other(Call& call, const RunOptions& options, ResultStream& result, std::ostream& messages, Outcome& outcome,
               std::optional<Counters>& counters) {
  Job job = job_of(call);
  const bool has_rows = call.command != "skew" && call.command != "inspect";
  if (has_rows && !call.arguments.has("--output")) send_to_stream(job, call.streams, result);
  if (call.command == "skew") {
    const Skew& skew = outcome.skew.emplace(measure_and_draw_skew(call.arguments, options, messages));
    outcome.text = skew_table(skew, Reader::kTerminal) + skew_summary(skew);
    if (!call.arguments.has("--quiet")) messages << skew_summary(skew);
  } else if (call.command == "inspect") {
    check_job(job);
    outcome.text = call.streams.inputs.empty()
                       ? inspect(job.inputs[0], value_rules_of(job.inputs[0], job.aggregation.decimal))
                       : inspect_typed({job.inputs[0].path, call.streams.inputs.at(0)});
  } else if (is_explained(job, call.arguments)) {
    outcome.text = explain(job, options);
  } else if (job.diff) {
    run_and_draw_diff(job, call.arguments, options, messages, counters.emplace());
  } else {
    run_and_report(job, call.arguments, options, messages, counters.emplace());
  }
}

}  // namespace

Outcome run_command(Call call, RunOptions options, ResultStream& result) {
  options.streams = &call.streams;
  Outcome outcome;
  std::ostringstream messages;
  std::optional<Counters> counters;
  try {
    complete_arguments(call, options);
    (call.command == "sql" ? run_sql : run_other)(call, options, result, messages, outcome, counters);
  } catch (...) {
    outcome.failure = current_failure();
  }
  if (counters) outcome.report = json_report(*counters, outcome.failure ? &*outcome.failure : nullptr);
  outcome.messages = messages.str();
  return outcome;
}

}  // namespace saltjoin::python
