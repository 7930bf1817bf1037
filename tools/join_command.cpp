#include <utility>

#include "command.hpp"
#include "input_options.hpp"
#include "job_options.hpp"
#include "reported_run.hpp"

namespace saltjoin {
namespace {

void run_join(const Arguments& arguments, RunOptions options, std::ostream& messages) {
  run_and_report(read_join(arguments), arguments, std::move(options), messages);
}

}  // namespace

Command join_command() {
  return {"join",
          "Join two or more inputs by key",
          {"saltjoin join orders.tsv products.tsv --on 2=1 --select a.1,b.2,a.3 -o joined.tsv",
           "saltjoin join orders.csv products.csv --on product_id=id --how left",
           "saltjoin join orders/ products.csv users.csv.gz --on product_id=id --on user_id=id -o out/",
           "saltjoin join orders.csv products.csv --on product_id=id --group-by name --agg 'sum(amount)'"},
          concatenate({{{"INPUT", "", "A file, a directory, a quoted glob, or - for standard input; lettered from a",
                         Repeat::kMany}},
                       step_options(),
                       {{"--select", "COLS", "Pick, compute and rename columns: a.1,b.2:product,b.*,qty * price:net",
                         Repeat::kMany},
                        {"--max-rows", "N", "Refuse more joined rows than this, and name the keys that cause them"}},
                       key_options(),
                       side_options(),
                       row_options(),
                       aggregation_options(),
                       input_options(),
                       output_options(),
                       execution_options()}),
          run_join};
}

}  // namespace saltjoin
