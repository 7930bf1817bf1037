#include "reported_run.hpp"

#include <fmt/format.h>

#include <iostream>
#include <optional>
#include <utility>

#include "console.hpp"
#include "failure.hpp"
#include "job/message.hpp"
#include "output/document.hpp"
#include "report/json_report.hpp"
#include "report/summary.hpp"
#include "runtime/machine.hpp"
#include "saltjoin/saltjoin.hpp"
#include "sql/script.hpp"
#include "terminal.hpp"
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

// Empty unless the process has taken over a quarter more than --memory allows.
std::string memory_warning(std::uint64_t limit) {
  const std::uint64_t peak = peak_memory();
  if (limit == 0 || peak <= limit + limit / 4) return "";
  return fmt::format(
      "the job took {} of memory, {} more than --memory allows; a very long row, a decompressor's window, a GPU's "
      "driver or the list of what was spilled needs that much",
      size_text(peak), size_text(peak - limit));
}

}  // namespace

bool is_explained(const Job& job, const Arguments& arguments) {
  return arguments.has("--explain") || (job.query != nullptr && job.query->explain != sql::Explain::kNo);
}

void run_and_report(const Job& job, const Arguments& arguments, RunOptions options, std::ostream& messages) {
  if (is_explained(job, arguments)) {
    const Console console(options, messages, Progress::kHidden);
    return print(options.standard_output, explain(job, options));
  }
  Counters counters;
  run_and_report(job, arguments, std::move(options), messages, counters);
}

void run_and_report(const Job& asked, const Arguments& arguments, RunOptions options, std::ostream& messages,
                    Counters& counters) {
  Job job = asked;
  Terminal terminal(job, arguments, options);
  if (terminal.views_result()) options.viewer = &terminal;
  std::optional<Document> report;
  if (const auto path = arguments.one("--report")) {
    report.emplace(parse_text("--report", *path), DocumentKind{"a report", is_json_report}, job,
                   options.standard_output);
  }

  const bool quiet = arguments.has("--quiet");
  const auto callers_check = options.before_publishing;
  bool can_report = true;  // False if it is the report that has failed.
  try {
    Console console(options, messages, quiet ? Progress::kHidden : Progress::kOnTerminal);
    terminal.on_output = [&console] { console.end_progress(); };
    options.before_publishing = [&](const Counters& /*counted*/) {
      // Only where the job is the whole process does the process's memory tell the job's.
      const std::string excess = &messages == &std::cerr ? memory_warning(job.execution.memory) : "";
      if (!excess.empty()) options.warn(counters.warnings.emplace_back(excess));
      if (callers_check) callers_check(counters);
      if (!report) return;
      can_report = false;
      report->prepare(json_report(counters, nullptr));
      can_report = true;
    };
    run(job, options, counters);
  } catch (...) {
    if (report && can_report) report_failure(*report, counters, current_failure(), messages);
    throw;
  }
  terminal.print_table();
  if (!quiet) messages << summary(counters);
  if (report) report->publish();
}

}  // namespace saltjoin
