#include "commands.hpp"

#include <algorithm>
#include <sstream>

#include "diagnose/inspect.hpp"
#include "flags/checks.hpp"
#include "flags/declarations.hpp"
#include "job/message.hpp"
#include "job/warnings.hpp"
#include "report/json_report.hpp"
#include "report/skew_text.hpp"
#include "saltjoin/saltjoin.hpp"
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

// The streams then have the numbers of the job's inputs.
Job query_of(Call& call) {
  const std::vector<std::string> tables = call.arguments.all("--table");
  std::map<std::string, std::shared_ptr<InputStream>> by_path;
  std::set<std::string> paths;
  for (const auto& [number, stream] : std::exchange(call.streams.inputs, {})) {
    const std::string& table = tables.at(number);
    by_path[*paths.insert(table.substr(table.find('=') + 1)).first] = stream;
  }
  std::vector<Job> jobs = read_queries(call.arguments, std::move(paths));
  if (jobs.size() != 1)
    fail_usage("saltjoin.sql needs exactly one SELECT, and the text has " + std::to_string(jobs.size()));
  for (std::size_t input = 0; input < jobs[0].inputs.size(); ++input) {
    if (const auto stream = by_path.find(jobs[0].inputs[input].path); stream != by_path.end())
      call.streams.inputs[input] = stream->second;
  }
  return std::move(jobs[0]);
}

Job job_of(Call& call) {
  if (call.command == "sql") return query_of(call);
  if (call.command == "diff") return read_diff(call.arguments);
  if (call.command == "join") return read_join(call.arguments);
  return call.command == "aggregate" ? read_aggregate(call.arguments) : read_job(call.arguments);
}

void send_to_stream(Job& job, Call& call, ResultStream& result) {
  if (call.arguments.has("--out-format") || job.output.compress) fail_usage("out_format and compress need an output");
  job.output.format = FileFormat::kArrow;
  call.streams.result = &result;
}

}  // namespace

Outcome run_command(Call call, RunOptions options, ResultStream& result) {
  options.streams = &call.streams;
  Outcome outcome;
  std::ostringstream messages;
  std::optional<Counters> counters;
  try {
    complete_arguments(call, options);
    Job job = job_of(call);
    const bool has_rows = call.command != "skew" && call.command != "inspect";
    if (has_rows && !call.arguments.has("--output")) send_to_stream(job, call, result);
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
  } catch (...) {
    outcome.failure = current_failure();
  }
  if (counters) outcome.report = json_report(*counters, outcome.failure ? &*outcome.failure : nullptr);
  outcome.messages = messages.str();
  return outcome;
}

}  // namespace saltjoin::python
