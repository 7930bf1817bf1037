#include "cluster/work.hpp"

#include <deque>
#include <limits>

#include "cluster/outcome.hpp"
#include "cluster/salting.hpp"
#include "cluster/shuffle_reader.hpp"
#include "cluster/shuffle_writer.hpp"
#include "cpu/engine.hpp"
#include "driver/driver.hpp"
#include "driver/execute.hpp"
#include "exec/aggregate/aggregate.hpp"
#include "exec/pipeline.hpp"
#include "job/message.hpp"

namespace saltjoin::cluster {
namespace {

class WireSinks final : public Sinks, Target {
 public:
  explicit WireSinks(Wire& wire) : wire_(wire) {}

  Target& result(const std::string& header, char /*delimiter*/) override {
    append(header);
    return *this;
  }
  Target& side_file(const std::string& /*path*/, const std::string& /*header*/) override {
    throw std::logic_error("a task has no side files");
  }

 private:
  void append(std::string_view text) override {
    if (!text.empty()) wire_.send(0, 0, text.substr(0, text.size() - 1));
  }

  Wire& wire_;
};

bool runs_step(const Assignment& assignment, std::size_t step) {
  return assignment.input == 0 && step >= assignment.first_step && step < assignment.end_step;
}

// The strategy is the cluster's, and limits are for the sums.
Job job_for_task(Job job, const Assignment& assignment) {
  constexpr std::uint64_t kBytesPerCore = std::uint64_t{1} << 30;
  Execution& execution = job.execution;
  execution.strategy = Strategy::kAuto;
  execution.partitions = execution.salts = 0;
  if (execution.threads == 0) execution.threads = assignment.cores;
  if (execution.memory == 0) execution.memory = assignment.cores * kBytesPerCore;
  if (execution.temp_dir.empty()) execution.temp_dir = assignment.directory;
  for (InputOptions& input : job.inputs) {
    input.max_unmatched.reset();
    if (!input.max_bad_rows || input.max_bad_rows->percent) {
      input.max_bad_rows = RowLimit{std::numeric_limits<std::uint64_t>::max()};
    }
  }
  return job;
}

std::vector<std::vector<InputFile>> files_of(const Job& job, const Assignment& assignment) {
  std::vector<std::vector<InputFile>> files(job.inputs.size());
  for (const FilePortion& file : assignment.share) {
    const Portion& portion = file.portion;
    files[assignment.input].push_back(
        {portion.begin == 0 ? file.path : unknown_place(assignment.input, portion.first_position), file.end, portion,
         [&file](std::uint64_t offset, std::span<char> to) {
           File({file.local_path, file.end}).read_at(offset, to);
         }});
  }
  return files;
}

std::unique_ptr<Engine> start_engine(const Execution& execution, Counters& counters) {
  std::unique_ptr<Engine> gpu = execution.device == Device::kCpu ? nullptr : start_gpu(execution);
  counters.device = gpu != nullptr ? "gpu" : "cpu";
  return gpu != nullptr ? std::move(gpu) : make_cpu_engine();
}

class Work {
 public:
  Work(Run& run, const Assignment& assignment, Wire& wire)
      : run_(run), assignment_(assignment), plan_(assignment.plan), wire_(wire) {
    run.first_step = assignment.first_step;
    for (std::uint32_t input = 0; input < run.job.inputs.size(); ++input) {
      if (input == assignment.input && (!assignment.share.empty() || merges())) {
        run.origins.push_back(&scan_.emplace(run, input, run.counters.inputs[input], nullptr));
      } else {
        const ShuffleSchema schema(run, plan_, input == 0 ? assignment.first_step : input - 1,
                                   input == 0 ? kLeft : kRight);
        run.origins.push_back(&inboxes_.emplace_back(run, assignment, schema));
      }
    }
  }

  void reach(Goal goal, Report& report) {
    if (goal == Goal::kCombine) {
      report.scales = send_partials(run_, wire_, plan_.reducers);
    } else if (goal == Goal::kWrite) {
      merges() ? merge() : write_result(run_);
    } else {
      pass_on(goal, report);
    }
    report.first_bad_rows.resize(run_.job.inputs.size());
    if (!assignment_.share.empty()) {
      report.lines = scan_->lines_of_last_file();
      report.first_bad_rows[assignment_.input] = scan_->first_bad_row();
    }
    report.partition_rows.resize(plan_.steps.size());
    if (assignment_.share.empty() && !merges()) {
      const StepCounters& step = run_.counters.steps[assignment_.first_step];
      report.partition_rows[assignment_.first_step] = step.left.rows + step.right.rows;
    }
    for (const ShuffleReader& inbox : inboxes_) inbox.uncount_copies();
    uncount_repeats();
  }

 private:
  [[nodiscard]] bool merges() const {
    return assignment_.share.empty() && assignment_.first_step == plan_.steps.size();
  }

  void pass_on(Goal goal, Report& report) {
    const ShuffleSchema schema(run_, plan_, assignment_.end_step, assignment_.input == 0 ? kLeft : kRight);
    std::optional<Pipeline> pipeline;
    if (runs_step(assignment_, assignment_.first_step)) {
      pipeline.emplace(run_, assignment_.end_step, goal == Goal::kSample ? schema.key : schema.columns.columns());
    }
    Operator& stream = pipeline ? pipeline->joined() : *scan_;
    if (goal == Goal::kSample) {
      report.sample = sample_keys(run_, schema, stream);
    } else {
      send_rows(run_, wire_, plan_.steps[schema.step], schema, stream);
    }
  }

  void merge() {
    write_partials(run_, open_result(run_), result_format(run_), assignment_.scales, [&](HashAggregate& grouper) {
      read_channel(run_, assignment_.directory, kPartialsChannel, group_plan(run_).width(), run_.budget.batch_bytes,
                   std::bind_front(&HashAggregate::add_partials, &grouper));
    });
  }

  // Other tasks see the same broadcast rows, and the same hot keys.
  void uncount_repeats() {
    for (std::uint32_t number = assignment_.first_step; runs_step(assignment_, number); ++number) {
      StepCounters& step = run_.counters.steps[number];
      const PlannedStep& planned = plan_.steps[number];
      step.duplicate_keys -= std::min<std::uint64_t>(step.duplicate_keys, planned.hot_keys.value.size());
      if (planned.partitions != 0) continue;
      step.right.matched = step.right.unmatched = 0;
      if (assignment_.counts_broadcasts) continue;
      step.right = {};
      step.duplicate_keys = run_.counters.inputs[number + 1].duplicates_dropped = 0;
    }
  }

  Run& run_;
  const Assignment& assignment_;
  const Plan& plan_;
  Wire& wire_;
  std::optional<TextScan> scan_;
  std::deque<ShuffleReader> inboxes_;
};

}  // namespace

Report work(const Job& job, Goal goal, const Assignment& assignment, Wire& wire) {
  const Job own = job_for_task(job, assignment);
  const RunOptions run_options;
  Counters counters;
  Report report;
  try {
    Setup setup(own, run_options, counters, files_of(own, assignment));
    setup.adopt(own, assignment.plan.shapes.value);
    const std::unique_ptr<Engine> engine = start_engine(own.execution, counters);
    WireSinks sinks(wire);
    Run run(setup, own, *engine, counters, &sinks, !own.aggregation.group_by.empty());
    Work(run, assignment, wire).reach(goal, report);
  } catch (const SystemError&) {
    throw;
  } catch (const GpuError&) {
    throw;
  } catch (const WrongCut&) {
    report.ends_inside_row = true;
  } catch (const Error& error) {
    report.error = error.what();
  }
  add_counters(counters, report);
  return report;
}

}  // namespace saltjoin::cluster
