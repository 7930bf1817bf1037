// Sees a job through: prepares it, chooses the device, runs it, and publishes its outputs.
#include "driver/driver.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "cpu/engine.hpp"
#include "diagnose/skew.hpp"
#include "driver/execute.hpp"
#include "driver/forecast.hpp"
#include "driver/gpu_start.hpp"
#include "driver/older_table.hpp"
#include "driver/output_targets.hpp"
#include "driver/run.hpp"
#include "driver/viewed_targets.hpp"
#include "engine/breach.hpp"
#include "exec/json/json_reader.hpp"
#include "job/message.hpp"
#include "output/job_outputs.hpp"
#include "plan/counting_plans.hpp"

namespace saltjoin {
namespace {

bool has_shown_rows(const PreparedJob& prepared, const JobOutputs& outputs) {
  const ResultStream* const stream = prepared.result_stream();
  return outputs.has_shown_rows() || (stream != nullptr && stream->has_begun());
}

// Under `auto`, a job whose GPU fails starts again on the CPU, unless that would lose or repeat rows. A GPU that has
// given a wrong result fails the job.
void execute_on_best_device(PreparedJob& prepared, GpuStart& start, const JobOutputs& outputs, Targets& targets,
                            Counters& counters) {
  bool has_begun = false;
  try {
    if (const std::unique_ptr<Engine> gpu = start.engine_for(prepared, demand_of(prepared, prepared.physical_plan()))) {
      has_begun = true;
      counters.device = "gpu";
      return execute(prepared, *gpu, counters, targets);
    }
  } catch (const GpuBreach& error) {
    start.distrust(error);
  } catch (const GpuError& error) {
    start.note(error);
    if (prepared.job.execution.device == Device::kGpu ||
        (has_begun && (!prepared.stored_bytes() || has_shown_rows(prepared, outputs))))
      throw;
    prepared.warnings.add(fmt::format("{}; the job {} on the CPU", error.what(), has_begun ? "starts again" : "runs"));
  } catch (const Error& error) {
    if (error.status() == Status::kNotVerified) start.distrust(error);
    throw;
  }
  counters.device = "cpu";
  execute(prepared, *make_cpu_engine(), counters, targets);
}

// If a value does not fit the type that the start of its input suggested, the job starts again with one that holds it.
// If that happens again, the run goes on to its end to see all values, so many such columns cost no more runs than two.
// It also starts again if it takes all columns of JSON Lines, and meets a new key.
void write_outputs(PreparedJob& prepared, GpuStart& gpu, JobOutputs& outputs, Counters& counters) {
  const auto can_start_again = [&] {
    return std::ranges::all_of(prepared.plan.tables, &SourceInfo::can_read_twice) && !has_shown_rows(prepared, outputs);
  };
  const OlderTable older(prepared.job);
  older.lend_types(prepared.plan);
  for (bool is_first_run = true;; is_first_run = false) {
    try {
      older.check_types(prepared.plan);
      OutputTargets targets(prepared, outputs, !is_first_run);
      ViewedTargets viewed(prepared, targets);
      execute_on_best_device(prepared, gpu, outputs, viewed, counters);
      viewed.finish();
      return targets.finish();
    } catch (const TypeMisfit& misfit) {
      if (!can_start_again()) throw;
      for (const auto& [column, types] : misfit.types())
        prepared.plan.columns.refit(static_cast<ColumnId>(column), types);
    } catch (const LateKey& late) {
      if (!can_start_again() || !prepared.add_late_keys(late.table)) throw;
      older.lend_types(prepared.plan);
    }
  }
}

void run_to_the_end(PreparedJob& prepared, GpuStart& gpu, Counters& counters,
                    const std::function<void()>& complete_counters) {
  const Job& job = prepared.job;
  prepared.reset(counters);
  const std::stop_callback cancel(prepared.options.stop, [&] { prepared.abandon_reading(); });
  JobOutputs outputs(job, prepared.files(), prepared.options.standard_output, transfer_budget(job));
  if (job.execution.verify || job.max_rows || job.diff) prepared.spool_pipes();
  gpu.anticipate(demand_of_files(prepared));
  try {
    prepared.sniff();
    complete_counters();
    check_strict(job.strict, counters.warnings);
    write_outputs(prepared, gpu, outputs, counters);
  } catch (const Error&) {
    // A file that has changed is the cause of whatever seemed wrong in it.
    for (const auto& source : prepared.inputs) source->check_unchanged([](const std::string& /*warning*/) {});
    throw;
  }
  prepared.check_inputs_at_end(counters);
  outputs.complete();
  complete_counters();
  if (prepared.options.before_publishing) prepared.options.before_publishing(counters);
  check_strict(job.strict, counters.warnings);
  if (prepared.options.stop.stop_requested()) throw Cancelled();
  outputs.publish();
}

}  // namespace

void run(const Job& job, const RunOptions& options, Counters& counters) {
  const auto start = std::chrono::steady_clock::now();
  counters = {.device = job.execution.device == Device::kGpu ? "gpu" : "cpu"};
  std::optional<PreparedJob> prepared;
  const auto complete_counters = [&] {
    counters.warnings.clear();
    for (const Warning& warning : prepared ? prepared->warnings.all() : std::vector<Warning>{}) {
      counters.warnings.push_back(warning.text);
    }
    counters.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  try {
    GpuStart gpu(job.execution, options);
    run_to_the_end(prepared.emplace(job, options), gpu, counters, complete_counters);
  } catch (...) {
    complete_counters();
    // A cancelled job may first notice something else, such as that its pipe was given up.
    if (options.stop.stop_requested()) throw Cancelled();
    throw;
  }
}

Counters run(const Job& job) {
  Counters counters;
  run(job, {}, counters);
  return counters;
}

Skew measure_skew(const Job& job, const std::string& key, std::uint64_t top, const RunOptions& options) {
  if (job.inputs.size() == 1 && key.empty()) fail_usage("one input needs --key");
  Job counting = job;
  counting.aggregation.group_by = job.steps.empty() ? key : "";
  counting.aggregation.agg = "count";
  PreparedJob prepared(counting, options);
  prepared.sniff();
  const std::unique_ptr<Engine> engine = make_cpu_engine();
  Workload workload = prepared.workload();
  workload.has_groups = true;
  Counters counters;
  Run run(prepared, job.execution, workload, *engine, counters, nullptr);
  Skew skew = find_skew(run.runtime, run.operators, prepared.plan, {job.execution}, counters, top);
  if (job.steps.empty()) return skew;
  const Plan joins = plan_join(prepared.plan, prepared.plan.joins - 1, {job.execution});
  const JoinStrategy strategy = expected_strategy(prepared, joins.root, counters.inputs[1].rows_read);
  skew.strategy = strategy.name();
  skew.reason = strategy.reason;
  return skew;
}

}  // namespace saltjoin
