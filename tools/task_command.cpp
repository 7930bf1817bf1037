#include <iostream>

#include "cluster/serve.hpp"
#include "command.hpp"
#include "command_line.hpp"
#include "job/message.hpp"
#include "job_options.hpp"
#include "values.hpp"

namespace saltjoin {
namespace {

cluster::CommandLine read_command_line(std::span<const std::string> words) {
  if (words.empty() || (words[0] != "join" && words[0] != "aggregate" && words[0] != "select")) {
    fail_usage("a cluster runs select, join or aggregate; 'saltjoin join --help' lists the options");
  }
  const bool joins = words[0] == "join";
  const bool selects = words[0] == "select";
  const Command named = joins ? join_command() : selects ? select_command() : aggregate_command();
  const auto read = joins ? read_join : selects ? read_job : read_aggregate;
  const Arguments arguments = parse_arguments(named, "saltjoin " + words[0], words.subspan(1));
  if (arguments.has("--config")) fail_usage("--config cannot work on a cluster: its tasks do not see the file");
  if (arguments.has("--part-size")) fail_usage("--part-size cannot work on a cluster: each task writes one part");
  cluster::CommandLine command{read(arguments), "", arguments.has("--quiet"), version_line(),
                               repeated_options(named, arguments)};
  if (const auto path = arguments.one("--report")) command.report = parse_text("--report", *path);
  if (!arguments.has("--order")) command.job.order = Order::kAny;
  return command;
}

void run_task(const Arguments& arguments, const RunOptions& options, std::ostream& /*messages*/) {
  const std::string kind = arguments.one("--kind").value_or("");
  parse_choice("--kind", kind, cluster::kKinds);
  cluster::serve(kind, read_command_line(arguments.all("WORD")), std::cin, options.standard_output);
}

}  // namespace

Command task_command() {
  return {"task",
          "Do one part of a job for saltjoin-spark, which calls this; its protocol may change with any version",
          {"echo {} | saltjoin task --kind check -- join orders/ products.tsv --on 2=1 -o joined/"},
          {{"WORD", "", "After --, the whole job: select, join or aggregate, and its arguments", Repeat::kMany},
           {"--kind", cluster::kKinds, "The part to do; standard input has the rest of the request"}},
          run_task};
}

}  // namespace saltjoin
