#include "cluster/shuffle_schema.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "driver/execute.hpp"
#include "exec/aggregate/aggregate.hpp"
#include "exec/text_sink.hpp"
#include "job/message.hpp"

namespace saltjoin::cluster {

ShuffleSchema::ShuffleSchema(Run& run, const Plan& plan, std::uint32_t step_number, Side of_side)
    : step(step_number),
      side(of_side),
      key(side == kLeft ? left_key(run.query, step) : right_key(run.query, step)),
      positions(positions_in(side == kLeft ? run.query.present_inputs(step) : std::vector{step + 1})),
      columns(key) {
  const Query& query = run.query;
  std::vector<OutputColumn> wanted =
      query.aggregates ? grouped_columns(run) : written_columns(query.columns, result_format(run));
  bool needs_positions = run.job.inputs[input()].duplicates != Duplicates::kAll;
  for (std::size_t later = step; later < query.steps.size(); ++later) {
    std::ranges::copy(left_key(query, later), std::back_inserter(wanted));
    needs_positions |= later > step && plan.steps[later].partitions != 0;
  }
  for (const OutputColumn& column : wanted) {
    for (const ColumnRef& slot : column) {
      if (side == kLeft ? slot.input <= step : slot.input == input()) columns.add(OutputColumn{slot});
    }
  }
  if (needs_positions) columns.add(positions);
}

std::string unknown_place(std::uint32_t input, std::uint64_t position) {
  return fmt::format("<{}@{}>", input_letter(input), position);
}

}  // namespace saltjoin::cluster
