#include <utility>

#include "command.hpp"
#include "function_lists.hpp"
#include "input_options.hpp"
#include "job_options.hpp"
#include "reported_run.hpp"

namespace saltjoin {
namespace {

void run_select(const Arguments& arguments, RunOptions options, std::ostream& messages) {
  run_and_report(read_job(arguments), arguments, std::move(options), messages);
}

}  // namespace

Command select_command() {
  return {"select",
          "Filter, compute, order and convert the rows of one input",
          {"saltjoin select orders.csv --where \"status = 'paid'\" --select 'id,qty * price:net'",
           "saltjoin select history.csv --order-by updated:desc --distinct-on id -o latest.csv"},
          concatenate({{{"INPUT", "", "A file, a directory, a quoted glob, or - for standard input"},
                        {"--select", "COLS", "Pick, compute and rename columns: id,qty * price:net", Repeat::kMany}},
                       row_options(),
                       aggregation_options(),
                       input_options(),
                       output_options(),
                       execution_options()}),
          run_select,
          {},
          function_lists(Language::kOptions)};
}

}  // namespace saltjoin
