#include <utility>

#include "command.hpp"
#include "input_options.hpp"
#include "job_options.hpp"
#include "reported_run.hpp"

namespace saltjoin {
namespace {

void run_aggregate(const Arguments& arguments, RunOptions options, std::ostream& messages) {
  run_and_report(read_aggregate(arguments), arguments, std::move(options), messages);
}

}  // namespace

Command aggregate_command() {
  return {"aggregate",
          "Count and total the rows of one input by group",
          {"saltjoin aggregate visits.tsv --group-by 2 --agg count:n --order-by n:desc --limit 10",
           "saltjoin aggregate orders.csv --agg 'count,sum(amount):total,avg(amount)'"},
          concatenate({{{"INPUT", "", "A file, a directory, a quoted glob, or - for standard input"}},
                       aggregation_options(),
                       row_options(),
                       {{"--null-keys", "keep|drop", "Keep the group of nulls (default), or remove it"}},
                       input_options(),
                       output_options(),
                       execution_options()}),
          run_aggregate};
}

}  // namespace saltjoin
