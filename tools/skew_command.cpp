#include <unistd.h>

#include <optional>

#include "command.hpp"
#include "console.hpp"
#include "driver/driver.hpp"
#include "input_options.hpp"
#include "io/fs/document.hpp"
#include "job/message.hpp"
#include "job_options.hpp"
#include "report/skew_page.hpp"
#include "report/skew_text.hpp"
#include "values.hpp"

namespace saltjoin {
namespace {

void check_shape(const Job& job, const std::string& key) {
  const bool one_input = job.inputs.size() == 1 && job.steps.empty() && !key.empty();
  const bool two_inputs = job.inputs.size() == 2 && job.steps.size() == 1 && key.empty();
  if (!one_input && !two_inputs) fail_usage("skew takes one input and --key COLS, or two inputs and --on L=R");
}

void run_skew(const Arguments& arguments, RunOptions options, std::ostream& messages) {
  const Job job = read_job(arguments);
  const std::string key = read_list(arguments, "--key");
  check_shape(job, key);
  const std::uint64_t top = parse_count("--top", arguments.one("--top").value_or("10"));
  std::optional<Document> page;
  if (const auto path = arguments.one("--html"))
    page.emplace(parse_text("--html", *path), job, options.standard_output);

  const bool quiet = arguments.has("--quiet");
  const Skew skew = [&] {
    const Console console(options, messages, quiet ? Progress::kHidden : Progress::kOnTerminal);
    return measure_skew(job, key, top, options);
  }();
  if (page) page->publish(skew_page(skew));  // First, because the reader of the table may leave early.
  print(options.standard_output,
        skew_table(skew, ::isatty(options.standard_output) != 0 ? Reader::kTerminal : Reader::kProgram));
  if (!quiet) messages << skew_summary(skew);
}

}  // namespace

Command skew_command() {
  return {
      "skew",
      "Show the heaviest keys of an input or of a join, without doing the join",
      {"saltjoin skew visits.tsv --key 2 --top 20", "saltjoin skew orders.tsv products.tsv --on 2=1 --html skew.html"},
      concatenate({{{"INPUT", "", "One input with --key, or two with --on", Repeat::kMany},
                    {"--key", "COLS", "The key of a single input", Repeat::kMany},
                    {"--top", "N", "How many keys to print (default 10)"},
                    {"--html", "FILE", "Draw it all in one self-contained page"},
                    {"--overwrite", "", "Replace an existing --rejects file"}},
                   step_options(),
                   key_options(),
                   input_options(),
                   execution_options()}),
      run_skew};
}

}  // namespace saltjoin
