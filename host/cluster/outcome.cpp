#include "cluster/outcome.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "cluster/adopted_plan.hpp"
#include "driver/run.hpp"
#include "exec/join/join.hpp"
#include "flags/multiplied_totals.hpp"
#include "plan/output_planner.hpp"
#include "report/json_report.hpp"
#include "report/summary.hpp"

namespace saltjoin::cluster {
namespace {

// Lists the counters that are summed over tasks, always in the same order, and the groups first.
std::vector<std::uint64_t*> summands(Counters& all) {
  std::vector<std::uint64_t*> counts{&all.groups, &all.bad_numbers, &all.rows_written, &all.bytes_written,
                                     &all.spilled_bytes};
  for (InputCounters& input : all.inputs) {
    counts.insert(counts.end(),
                  {&input.bytes_read, &input.rows_read, &input.blank_rows, &input.bad_rows, &input.duplicates_dropped,
                   &input.comment_lines, &input.filtered_rows, &input.pruned_rows, &input.null_words});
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

void describe_steps(const Ending& ending, const CutPlan& cut, Counters& counters) {
  for (const CutJoin& join : cut.joins) {
    const std::uint32_t number = join.node.number;
    const JoinStrategy& planned = join.strategy;
    StepCounters& step = counters.steps[number];
    step.strategy = planned.name();
    step.reason = planned.reason;
    step.partitions = planned.partitions;
    step.indexes_left = join.node.left_side() == kBuild;
    if (planned.partitions == 0) continue;
    counters.strategy = step.strategy;
    report_salted_keys(ending.plan.stages[join.stage].hot_keys.value, join.node, planned.partitions, step);
    counters.salted_keys += step.salted_keys;
    for (const Report& report : ending.reports) {
      step.largest_partition_rows = std::max(step.largest_partition_rows, report.partition_rows[number]);
      step.mean_partition_rows += static_cast<double>(report.partition_rows[number]) / planned.partitions;
    }
  }
}

// Each task has its own keys to show, and may have no match where others do. One warning of each kind is enough.
std::vector<std::string> warnings_of(const Ending& ending, const Counters& counters) {
  std::set<WarningKind> said;
  if (ending.status != 0 ||
      std::ranges::none_of(counters.steps, [](const StepCounters& step) { return step.left.matched == 0; })) {
    said.insert(WarningKind::kNoRowMatches);
  }
  std::vector<std::string> texts = ending.plan.warnings;
  for (const Report& report : ending.reports) {
    for (const Warning& warning : report.warnings) {
      const bool is_new = warning.kind == WarningKind::kOther ? std::ranges::count(texts, warning.text) == 0
                                                              : said.insert(warning.kind).second;
      if (is_new) texts.push_back(warning.text);
    }
  }
  return texts;
}

void sum_up(const Ending& ending, const CutPlan& cut, Counters& counters) {
  for (std::size_t input = 0; input < counters.inputs.size(); ++input)
    counters.inputs[input].files = ending.plan.files[input];
  const std::vector<std::uint64_t*> sums = summands(counters);
  std::optional<std::uint32_t> grouping_stage;  // As on one machine, only the groups of the last aggregation count.
  for (const Report& report : ending.reports) {
    if (report.counts[0] != 0 && std::exchange(grouping_stage, report.stage) != report.stage) counters.groups = 0;
    for (std::size_t at = 0; at < sums.size(); ++at) *sums[at] += report.counts[at];
    for (const auto& [stage, seconds] : report.stage_seconds) counters.stage_seconds[stage] += seconds;
    if (report.device == "gpu") counters.device = report.device;
    counters.threads = std::max(counters.threads, report.threads);
  }
  describe_steps(ending, cut, counters);
  counters.warnings = warnings_of(ending, counters);
}

void check_limits(const Job& job, const CutPlan& cut, const Ending& ending, Counters& counters) {
  std::vector<std::string> first_bad_rows(job.inputs.size());
  for (std::size_t input = 0; input < job.inputs.size(); ++input) {
    const auto first = std::ranges::find_if(
        ending.reports, [&](const Report& report) { return !report.first_bad_rows[input].empty(); });
    if (first != ending.reports.end()) {
      check_bad_rows(job.inputs[input], counters.inputs[input], first_bad_rows[input] = first->first_bad_rows[input],
                     true);
    }
  }
  std::ranges::copy(dropped_data_warnings(job, counters, first_bad_rows), std::back_inserter(counters.warnings));
  for (const CutJoin& join : cut.joins) {
    for (const JoinSide& side : join.node.sides)
      check_unmatched(side, counters_of(counters.steps[join.node.number], side));
  }
}

}  // namespace

void add_counters(Counters counters, Report& report) {
  for (const std::uint64_t* count : summands(counters)) report.counts.push_back(*count);
  report.device = counters.device;
  report.threads = counters.threads;
  report.stage_seconds = counters.stage_seconds;
}

Outcome finish(const Job& job, const Ending& ending) {
  const RunOptions options;
  const bool was_planned = !ending.plan.stages.empty();
  const Job planned_job = with_uncounted_bad_rows(job);
  PreparedJob prepared = job_without_files(planned_job, options, was_planned ? &ending.plan : nullptr);
  const CutPlan cut = was_planned ? adopt_plan(prepared, ending.plan) : CutPlan{};
  Counters counters{.device = "cpu"};
  prepared.reset(counters);
  if (was_planned) {
    counters.strategy = least_strategy(prepared.plan);
    counters.given_types = given_types(cut.plan.result);
    sum_up(ending, cut, counters);
  }
  counters.seconds = ending.seconds;
  if (ending.status != 0) {
    const Error failure(static_cast<Status>(ending.status), ending.error);
    return {"", counters.warnings, "", json_report(counters, &failure)};
  }
  try {
    check_limits(job, cut, ending, counters);
    std::ranges::copy(multiplied_total_warnings(job, prepared.plan, counters), std::back_inserter(counters.warnings));
    check_strict(job.strict, counters.warnings);
  } catch (const Error& error) {
    return {error.what()};
  }
  return {"", counters.warnings, summary(counters), json_report(counters, nullptr)};
}

}  // namespace saltjoin::cluster
