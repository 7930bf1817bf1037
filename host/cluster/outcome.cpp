#include "cluster/outcome.hpp"

#include <algorithm>
#include <set>

#include "exec/join/join.hpp"
#include "exec/text_scan.hpp"
#include "report/json_report.hpp"
#include "report/summary.hpp"

namespace saltjoin::cluster {
namespace {

// The counters that add up, always in the same order.
std::vector<std::uint64_t*> summands(Counters& all) {
  std::vector<std::uint64_t*> counts{&all.groups, &all.bad_numbers, &all.rows_written, &all.bytes_written,
                                     &all.spilled_bytes};
  for (InputCounters& input : all.inputs) {
    counts.insert(counts.end(),
                  {&input.bytes_read, &input.rows_read, &input.blank_rows, &input.bad_rows, &input.duplicates_dropped});
  }
  for (StepCounters& step : all.steps) {
    counts.insert(counts.end(),
                  {&step.rows_joined, &step.duplicate_keys, &step.split_partitions, &step.chunked_partitions});
    for (SideCounters* side : {&step.left, &step.right}) {
      counts.insert(counts.end(), {&side->rows, &side->matched, &side->unmatched, &side->null_keys});
    }
  }
  return counts;
}

void describe_steps(const Ending& ending, Counters& counters) {
  constexpr std::size_t kMostNamedKeys = 10;
  counters.strategy = counters.steps.empty() ? "aggregate" : "broadcast";
  for (std::size_t number = 0; number < ending.plan.steps.size(); ++number) {
    const PlannedStep& planned = ending.plan.steps[number];
    StepCounters& step = counters.steps[number];
    step.strategy = StepPlan{planned.partitions}.strategy();
    step.reason = planned.reason;
    step.partitions = planned.partitions;
    if (planned.partitions == 0) continue;
    counters.strategy = step.strategy;
    step.hot_keys = planned.hot_keys.value;
    counters.salted_keys += step.salted_keys = step.hot_keys.size();
    step.hot_keys.resize(std::min(step.hot_keys.size(), kMostNamedKeys));
    for (const Report& report : ending.reports) {
      step.largest_partition_rows = std::max(step.largest_partition_rows, report.partition_rows[number]);
      step.mean_partition_rows += static_cast<double>(report.partition_rows[number]) / planned.partitions;
    }
  }
}

// Each task has its own keys to show, and may have no match where others do. One warning of each kind is enough.
std::vector<std::string> warnings_of(const Ending& ending, const Counters& counters) {
  const std::string no_match = "no row matches";
  const std::string near_match = "unmatched keys would match";
  std::set<std::string> said;
  if (ending.status != 0 ||
      std::ranges::none_of(counters.steps, [](const StepCounters& step) { return step.left.matched == 0; })) {
    said.insert(no_match);
  }
  std::vector<std::string> warnings;
  const auto add = [&](const std::string& warning) {
    const std::string& kind = warning.starts_with(no_match)     ? no_match
                              : warning.starts_with(near_match) ? near_match
                                                                : warning;
    if (said.insert(kind).second) warnings.push_back(warning);
  };
  std::ranges::for_each(ending.plan.warnings, add);
  for (const Report& report : ending.reports) std::ranges::for_each(report.warnings, add);
  return warnings;
}

Counters sum_up(const Job& job, const Ending& ending) {
  const RunOptions run_options;
  Counters counters{.device = "cpu"};
  Setup setup(job, run_options, counters, std::vector<std::vector<InputFile>>(job.inputs.size()));
  if (ending.plan.files.empty()) return counters;
  setup.adopt(job, ending.plan.shapes.value);
  setup.reset(counters);
  for (std::size_t input = 0; input < job.inputs.size(); ++input)
    counters.inputs[input].files = ending.plan.files[input];
  const std::vector<std::uint64_t*> sums = summands(counters);
  for (const Report& report : ending.reports) {
    for (std::size_t at = 0; at < sums.size(); ++at) *sums[at] += report.counts[at];
    for (const auto& [stage, seconds] : report.stage_seconds) counters.stage_seconds[stage] += seconds;
    if (report.device == "gpu") counters.device = report.device;
    counters.threads = std::max(counters.threads, report.threads);
  }
  describe_steps(ending, counters);
  counters.warnings = warnings_of(ending, counters);
  return counters;
}

void check_limits(const Job& job, const Ending& ending, const Counters& counters) {
  for (std::size_t input = 0; input < job.inputs.size(); ++input) {
    const auto first = std::ranges::find_if(
        ending.reports, [&](const Report& report) { return !report.first_bad_rows[input].empty(); });
    if (first != ending.reports.end()) {
      check_bad_rows(job.inputs[input], counters.inputs[input], first->first_bad_rows[input], true);
    }
  }
  for (std::size_t step = 0; step < job.steps.size(); ++step) {
    if (step == 0) check_unmatched(job.inputs[0], counters.steps[0].left);
    check_unmatched(job.inputs[step + 1], counters.steps[step].right);
  }
}

}  // namespace

void add_counters(Counters counters, Report& report) {
  for (const std::uint64_t* count : summands(counters)) report.counts.push_back(*count);
  report.device = counters.device;
  report.threads = counters.threads;
  report.stage_seconds = counters.stage_seconds;
  report.warnings = counters.warnings;
}

Outcome finish(const Job& job, const Ending& ending) {
  Counters counters = sum_up(job, ending);
  counters.seconds = ending.seconds;
  if (ending.status != 0) {
    const Error failure(static_cast<Status>(ending.status), ending.error);
    return {"", counters.warnings, "", json_report(counters, &failure)};
  }
  try {
    check_limits(job, ending, counters);
  } catch (const Error& error) {
    return {error.what()};
  }
  return {"", counters.warnings, summary(counters), json_report(counters, nullptr)};
}

}  // namespace saltjoin::cluster
