#include "reported_run.hpp"

#include <unistd.h>

#include <optional>

#include "console.hpp"
#include "failure.hpp"
#include "io/fs/document.hpp"
#include "report/json_report.hpp"
#include "report/summary.hpp"
#include "saltjoin/saltjoin.hpp"
#include "values.hpp"

namespace saltjoin {
namespace {

// The job's own failure decides the status, so this one is only said.
void report_failure(Document& report, const Counters& counters, const Error& failure, std::ostream& messages) {
  try {
    report.publish(json_report(counters, &failure));
  } catch (const Error& error) {
    say_failure(error, messages);
  }
}

}  // namespace

void run_and_report(const Job& job, const Arguments& arguments, RunOptions options, std::ostream& messages) {
  if (arguments.has("--explain")) {
    const Console console(options, messages, Progress::kHidden);
    return print(options.standard_output, explain(job, options));
  }
  std::optional<Document> report;
  if (const auto path = arguments.one("--report"))
    report.emplace(parse_text("--report", *path), job, options.standard_output);

  const bool quiet = arguments.has("--quiet");
  const bool rows_on_terminal = job.output.path.empty() && ::isatty(options.standard_output) != 0;
  Counters counters;
  try {
    const Console console(options, messages, quiet || rows_on_terminal ? Progress::kHidden : Progress::kOnTerminal);
    run(job, options, counters);
  } catch (...) {
    if (report) report_failure(*report, counters, current_failure(), messages);
    throw;
  }
  if (!quiet) messages << summary(counters);
  if (report) report->publish(json_report(counters, nullptr));
}

}  // namespace saltjoin
