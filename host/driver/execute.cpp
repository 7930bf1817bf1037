#include "driver/execute.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "diagnose/key_histogram.hpp"
#include "exec/aggregate/aggregate.hpp"
#include "exec/pipeline.hpp"
#include "io/fs/job_outputs.hpp"
#include "job/message.hpp"
#include "runtime/batches.hpp"

namespace saltjoin {
namespace {

char result_delimiter(const Run& run) {
  const OutputOptions& output = run.job.output;
  if (output.delimiter) return *output.delimiter;
  if (const std::optional<char> delimiter = delimiter_of_extension(output.path)) return *delimiter;
  for (const InputCounters& input : run.counters.inputs) {
    if (input.delimiter) return *input.delimiter;
  }
  return ',';
}

// Each part is that of whichever side of the first step has a row.
std::vector<OutputColumn> first_key(const Query& query) {
  std::vector<OutputColumn> key = left_key(query, 0);
  if (!query.steps[0].keeps_unmatched_right()) return key;
  const std::vector<OutputColumn> right = right_key(query, 0);
  for (std::size_t part = 0; part < key.size(); ++part) key[part].push_back(right[part][0]);
  return key;
}

// Those whose positions give the input order. A lookup without repeated keys follows from the inputs before it.
std::vector<std::uint32_t> ordering_inputs(const Run& run) {
  std::vector<std::uint32_t> inputs = run.query.present_inputs(run.query.steps.size());
  std::erase_if(inputs, [&](std::uint32_t input) {
    if (input == 0) return false;
    const StepCounters& counted = run.counters.steps[input - 1];
    return counted.partitions == 0 && counted.duplicate_keys == 0 &&
           !run.query.steps[input - 1].keeps_unmatched_right();
  });
  return inputs;
}

void write_joined(Run& run, Target& target, Format format) {
  const Query& query = run.query;
  RowWriter writer(run, target, true, query.columns, format);
  const std::vector<OutputColumn> key = run.job.order == Order::kKey ? first_key(query) : std::vector<OutputColumn>{};
  std::vector<OutputColumn> wanted = writer.columns();
  wanted.insert(wanted.end(), key.begin(), key.end());
  Pipeline pipeline(run, query.steps.size(), wanted);
  if (!key.empty() || (run.job.order == Order::kInput && !pipeline.joined().is_in_order())) {
    writer.sort_by(key, positions_in(ordering_inputs(run)));
  }
  pipeline.joined().pull(writer.columns(), run.budget.batch_bytes,
                         [&](Task& task, const Rows& rows) { writer.take(task, rows); });
  writer.finish();
}

void count_joined_rows(Run& run, std::uint64_t most) {
  const std::vector<BoundStep>& steps = run.query.steps;
  Pipeline pipeline(run, steps.size(), {});
  // An earlier step may stop the count only if no later one can drop a row.
  for (std::size_t step = steps.size(); step-- > 0;) {
    pipeline.step(step).limit_rows(most, step + 1 == steps.size());
    const bool keeps_all = steps[step].how == How::kLeft || steps[step].how == How::kFull;
    if (!keeps_all || run.job.null_keys == NullKeys::kDrop) break;
  }
  pipeline.joined().pull({}, run.budget.batch_bytes, [](Task& /*task*/, const Rows& /*rows*/) {});
}

[[noreturn]] void refuse_rows(Setup& setup, const Job& job, Engine& engine, const Counters& counted) {
  constexpr std::uint64_t kNamedKeys = 3;
  const auto growth = [](const StepCounters& step) {
    return step.rows_joined - std::min(step.left.rows, step.rows_joined);
  };
  const std::size_t step = std::ranges::max_element(counted.steps, {}, growth) - counted.steps.begin();
  Counters unused;
  Run run(setup, job, engine, unused, nullptr, true);
  std::vector<TopKeys> tops(run.pool.size(), TopKeys(kNamedKeys));
  count_keys(run, step, [&](Worker& worker, const KeyCount& count) {
    const bool is_null = is_null_key(CellsKey{count.key.data()}, run.key_plan(count.key.size()));
    const RowCount rows = joined_rows(job.steps[step].how, count, !is_null);
    if (rows != 0 && !(is_null && job.null_keys == NullKeys::kDrop)) tops[worker.id].offer(count, rows);
  });
  TopKeys top(kNamedKeys);
  for (const TopKeys& share : tops) top.add(share);
  std::string message = fmt::format("the join with {} gives more rows than --max-rows {}; the keys that give the most:",
                                    printable(job.inputs[step + 1].path), job.max_rows.value_or(0));
  for (const KeyRows& key : top.keys()) {
    message += fmt::format("\n  {}: {} from {} on the left and {} on the right", shown_key(key.key),
                           saltjoin::counted(key.weight, "row"), count_text(key.left), count_text(key.right));
  }
  fail(message);
}

}  // namespace

Format result_format(const Run& run) { return format_for(run.job, result_delimiter(run), run.query.names.size()); }

Target& open_result(Run& run) {
  const Format format = result_format(run);
  return run.sinks->result(run.query.has_header ? header_line(run, run.query.names, format) : "", format.delimiter);
}

void write_result(Run& run) {
  (run.query.aggregates ? write_totals : write_joined)(run, open_result(run), result_format(run));
}

void execute(Setup& setup, const Job& job, Engine& engine, Counters& counters, Sinks& sinks) {
  if (job.max_rows) {
    try {
      Run counting(setup, job, engine, counters, nullptr, false);
      count_joined_rows(counting, *job.max_rows);
    } catch (const TooManyRows&) {
      refuse_rows(setup, job, engine, counters);
    }
  }
  Run run(setup, job, engine, counters, &sinks, !job.aggregation.group_by.empty());
  write_result(run);
}

}  // namespace saltjoin
