#include <algorithm>
#include <iostream>

#include "cluster/serve.hpp"
#include "command.hpp"
#include "command_line.hpp"
#include "job/message.hpp"
#include "job_options.hpp"
#include "sql_command.hpp"
#include "values.hpp"

namespace saltjoin {
namespace {

cluster::CommandLine read_command_line(std::span<const std::string> words, const sql::ScriptSource& source) {
  const std::vector<Command> commands{join_command(), aggregate_command(), select_command(), sql_command()};
  const auto found = std::ranges::find(commands, words.empty() ? "" : words[0], &Command::name);
  if (found == commands.end())
    fail_usage("a cluster runs sql, select, join or aggregate; 'saltjoin join --help' lists the options");
  const Command& named = *found;
  const Arguments arguments = parse_arguments(named, "saltjoin " + words[0], words.subspan(1));
  if (arguments.has("--config")) fail_usage("--config cannot work on a cluster: its tasks do not see the file");
  if (arguments.has("--part-size")) fail_usage("--part-size cannot work on a cluster: each task writes one part");
  if (arguments.one("--out-format") == "table") fail_usage("--out-format table cannot work on a cluster: give text");
  if (arguments.one("--file") == "-") fail_usage("-f - cannot work on a cluster: name a file of the driver's machine");
  if (arguments.has("--explain")) fail_usage("--explain cannot work on a cluster: one machine shows the plan");
  const auto read = named.name == "join" ? read_join : named.name == "select" ? read_job : read_aggregate;
  cluster::CommandLine command{named.name == "sql" ? read_queries(arguments, {}, source) : std::vector{read(arguments)},
                               arguments.has("--order"),
                               "",
                               arguments.has("--quiet"),
                               version_line(),
                               repeated_options(named, arguments)};
  if (const auto path = arguments.one("--report")) command.report = parse_text("--report", *path);
  return command;
}

void run_task(const Arguments& arguments, const RunOptions& options, std::ostream& /*messages*/) {
  const std::string kind = arguments.one("--kind").value_or("");
  parse_choice("--kind", kind, cluster::kKinds);
  const auto read = [&](const sql::ScriptSource& source) { return read_command_line(arguments.all("WORD"), source); };
  cluster::serve(kind, read, std::cin, options.standard_output);
}

}  // namespace

Command task_command() {
  return {"task",
          "Do one part of a job for saltjoin-spark, which calls this; its protocol may change with any version",
          {"echo {} | saltjoin task --kind read -- join orders/ products.tsv --on 2=1 -o joined/"},
          {{"WORD", "", "After --, the whole job: sql, select, join or aggregate, and its arguments", Repeat::kMany},
           {"--kind", cluster::kKinds, "The part to do; standard input has the rest of the request"}},
          run_task};
}

}  // namespace saltjoin
