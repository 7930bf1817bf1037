#include "cluster/work.hpp"

#include <algorithm>
#include <deque>
#include <filesystem>

#include "cluster/adopted_plan.hpp"
#include "cluster/delta_tables.hpp"
#include "cluster/outcome.hpp"
#include "cluster/salting.hpp"
#include "cluster/shuffle_reader.hpp"
#include "cluster/shuffle_writer.hpp"
#include "cluster/wire_targets.hpp"
#include "cpu/engine.hpp"
#include "driver/gpu_start.hpp"
#include "driver/run.hpp"
#include "engine/breach.hpp"
#include "exec/join/matcher.hpp"
#include "exec/json/json_reader.hpp"
#include "job/message.hpp"

namespace saltjoin::cluster {
namespace {

// Gives a task its share of the machine. The driver checks a share of bad rows on the summed counts.
Job job_for_task(Job job, const Assignment& assignment) {
  constexpr std::uint64_t kBytesPerCore = std::uint64_t{1} << 30;
  Execution& execution = job.execution;
  if (execution.threads == 0) execution.threads = assignment.cores;
  // Spark may limit the address space of its Python workers, and so that of their tasks.
  if (execution.memory == 0) execution.memory = std::min(assignment.cores * kBytesPerCore, default_memory());
  if (execution.temp_dir.empty()) execution.temp_dir = assignment.directory;
  return with_uncounted_bad_rows(std::move(job));
}

std::vector<std::vector<InputFile>> files_of(const Job& job, const Assignment& assignment) {
  std::vector<std::vector<InputFile>> files(job.inputs.size());
  for (std::uint32_t input = 0; input < files.size(); ++input) {
    const Share none;
    const Share& share = assignment.reads(input) ? assignment.share : none;
    for (const FilePortion& file : share) {
      const Portion& portion = file.portion;
      files[input].push_back({portion.begin == 0 ? file.path : unknown_place(input, portion.first_position), file.end,
                              portion,
                              [&file](std::uint64_t offset, std::span<char> to) {
                                if (!to.empty()) File({file.local_path, file.end}).read_at(offset, to);
                              },
                              file.folders});
    }
    add_log_entries(assignment.plan.tables[input], share, files[input]);
  }
  return files;
}

// An input of which this task reads a share, or nothing. Rows from any share may pass through the task.
class SharedTable final : public Source {
 public:
  SharedTable(Source& share, std::uint32_t input) : share_(share), input_(input) {}

  [[nodiscard]] SourceInfo info() const override { return share_.info(); }
  std::unique_ptr<Scan> scan(Runtime& runtime, const ScanNode& node, InputCounters& counters,
                             Target* rejects) override {
    return share_.scan(runtime, node, counters, rejects);
  }
  [[nodiscard]] std::string locate(std::uint64_t position) const override {
    return unknown_place(input_, position) + ":1";
  }

 private:
  Source& share_;
  std::uint32_t input_;
};

// Null unless the fragment's rows are shuffled for a join. Its stage sends the build side, and then the probe side.
const ShuffleSchema* other_side_of(const CutPlan& cut, const Fragment& fragment) {
  const ShuffleSchema& own = fragment.sent;
  if (!own.join || cut.stages[fragment.stage].partitions == 0) return nullptr;
  return &cut.fragments[own.side == kBuild ? own.fragment + 1 : own.fragment - 1].sent;
}

// Rows also arrive through shuffles, and Spark does all the transfers.
Workload task_workload(const PreparedJob& prepared) {
  Workload workload = prepared.workload();
  workload.input_bytes.reset();
  workload.transfer_bytes = 0;
  return workload;
}

// One attempt at a task, on one engine.
class Attempt {
 public:
  Attempt(PreparedJob& prepared, const CutPlan& cut, const Assignment& assignment, Engine& engine, Counters& counters,
          Wire& wire)
      : prepared_(prepared),
        cut_(cut),
        assignment_(assignment),
        stages_(assignment.plan.stages),
        feed_(assignment.own_feed()),
        counters_(counters),
        wire_(wire),
        targets_(prepared, assignment, wire),
        plan_(cut.plan_for(feed_, stages_)),
        run_(with_own_sources(prepared), prepared.job.execution, task_workload(prepared), engine, counters, &targets_) {
    counters.inputs.resize(prepared.sources.size());
  }

  void reach(Goal goal, Report& report) {
    if (goal == Goal::kWrite) {
      run_.operators.write(plan_);
      targets_.complete(report);
    } else {
      pass_on(goal, report);
    }
    if (feed_.kind == Feed::Kind::kTable) note_reading(report);
    for (const CutJoin& join : cut_.joins) {
      const StepCounters& step = counters_.steps[join.node.number];
      if (has_partition_of(join)) report.partition_rows[join.node.number] = step.left.rows + step.right.rows;
      uncount_repeats(join);
    }
  }

 private:
  // After the inputs, there is a source for the rows of each fragment.
  PreparedJob& with_own_sources(PreparedJob& prepared) {
    prepared.sources.clear();
    for (std::uint32_t input = 0; input < prepared.inputs.size(); ++input)
      prepared.sources.push_back(&tables_.emplace_back(*prepared.inputs[input], input));
    for (const Fragment& fragment : cut_.fragments) {
      prepared.sources.push_back(&readers_.emplace_back(assignment_.directory, stages_[fragment.stage], fragment.sent,
                                                        other_side_of(cut_, fragment)));
    }
    return prepared;
  }

  [[nodiscard]] bool has_partition_of(const CutJoin& join) const {
    return feed_.kind == Feed::Kind::kShuffle && feed_.source == join.stage;
  }

  SideCounters& counters_of_receiver(const ShuffleSchema& schema) {
    return counters_of(counters_.steps[*schema.join], cut_.joins[*schema.join].node.sides[schema.side]);
  }

  void note_reading(Report& report) const {
    if (is_typed(assignment_.plan.formats()[feed_.source])) return;
    const TextProgress& read = prepared_.text_input(feed_.source).progress();
    if (!read.file_starts.empty()) report.lines = read.lines - read.file_starts.back();
    report.first_bad_rows[feed_.source] = read.first_bad_row;
  }

  void pass_on(Goal goal, Report& report) {
    const PlannedStage& stage = stages_[assignment_.stage];
    const ShuffleSchema& schema = cut_.fragments[feed_.fragment].sent;
    Operator& rows = run_.operators.build(plan_, plan_.root);
    rows.open();
    if (goal == Goal::kSample) {
      report.sample = sample_keys(run_.runtime, schema, stage.partitions, rows);
      return;
    }
    send_rows(run_.runtime, wire_, stage, schema, rows, report.rows_sent, copied_);
    report.scales = run_.operators.findings().scales;
    if (copied_ == 0) return;
    // The sample met their key on the other side, so these rows have a match. No receiver counts them.
    counters_of_receiver(schema).rows += copied_;
    counters_of_receiver(schema).matched += copied_;
  }

  // Other tasks see the same broadcast rows and copies of hot keys, which the job must count only once.
  void uncount_repeats(const CutJoin& join) {
    const bool has_broadcast = std::ranges::count(feed_.broadcasts, join.stage) != 0;
    if (!has_broadcast && !has_partition_of(join)) return;
    StepCounters& step = counters_.steps[join.node.number];
    step.duplicate_keys -= std::min<std::uint64_t>(step.duplicate_keys, stages_[join.stage].hot_keys.value.size());
    for (const Fragment& fragment : cut_.fragments) {
      if (fragment.stage != join.stage) continue;
      SideCounters& side = counters_of_receiver(fragment.sent);
      side.rows -= readers_[fragment.sent.fragment].copies();
      side.matched -= readers_[fragment.sent.fragment].copies();
    }
    if (!has_broadcast) return;
    SideCounters& indexed = counters_of(step, join.node.sides[kBuild]);
    indexed.matched = indexed.unmatched = 0;
    if (assignment_.is_first && std::ranges::count(feed_.counted, join.stage) != 0) return;
    indexed = {};
    step.duplicate_keys = 0;
    for_each_node(plan_.root, [&](const PlanNode& node) {
      const auto* const own = std::get_if<JoinNode>(&node.op);
      if (own == nullptr || own->number != join.node.number) return;
      if (const auto* const rule = std::get_if<DeduplicateNode>(&node.inputs[kBuild].op))
        counters_.inputs[rule->table].duplicates_dropped = 0;
    });
  }

  PreparedJob& prepared_;
  const CutPlan& cut_;
  const Assignment& assignment_;
  const std::vector<PlannedStage>& stages_;
  const Feed& feed_;
  Counters& counters_;
  Wire& wire_;
  WireTargets targets_;
  const Plan plan_;
  RowCount copied_ = 0;
  std::deque<SharedTable> tables_;
  std::deque<ShuffleReader> readers_;
  Run run_;
};

// A task reads its share of a file, and what the shuffle has brought.
Demand demand_of_task(const PreparedJob& prepared, const Assignment& assignment) {
  if (assignment.is_retry) return {"an earlier attempt has failed, perhaps on its GPU"};
  Demand demand{.is_total = prepared.plan.has<logical::Aggregate>()};
  std::error_code ignored;
  for (const auto& channel : std::filesystem::directory_iterator(assignment.directory, ignored)) {
    if (channel.is_regular_file()) demand.indexed += channel.file_size();
  }
  demand.text = demand.indexed;
  for (const FilePortion& file : assignment.share) {
    if (assignment.plan.formats()[assignment.own_feed().source] == FileFormat::kText)
      demand.text += file.end - file.portion.begin;
  }
  return demand;
}

// Unless the GPU was asked for, a card that is not trusted, busy, full or too old leaves the task to the CPU. Rows that
// have been sent cannot be taken back, so a card that fails later fails the task, and Spark's next attempt takes the
// CPU.
void attempt_on_best_device(PreparedJob& prepared, Goal goal, const Assignment& assignment, Counters& counters,
                            Wire& wire, Report& report) {
  const Execution& execution = prepared.job.execution;
  const CutPlan cut = adopt_plan(prepared, assignment.plan);
  if (cut.fingerprint() != assignment.plan.fingerprint)
    fail("an executor has made another plan than the driver; install the same program on all nodes");
  prepared.reset(counters);
  report.first_bad_rows.resize(prepared.inputs.size());
  report.partition_rows.resize(cut.joins.size());
  GpuStart start(execution, prepared.options);
  try {
    if (const std::unique_ptr<Engine> gpu = start.engine_for(prepared, demand_of_task(prepared, assignment))) {
      counters.device = "gpu";
      return Attempt(prepared, cut, assignment, *gpu, counters, wire).reach(goal, report);
    }
  } catch (const GpuBreach& error) {
    start.distrust(error);
  } catch (const GpuError& error) {
    start.note(error);
    if (execution.device == Device::kGpu || wire.has_sent()) throw;
    prepared.warnings.add(std::string(error.what()) + "; a task runs on the CPU instead");
  }
  counters.device = "cpu";
  const std::unique_ptr<Engine> cpu = make_cpu_engine();
  Attempt(prepared, cut, assignment, *cpu, counters, wire).reach(goal, report);
}

}  // namespace

Report work(const Job& job, Goal goal, const Assignment& assignment, Wire& wire) {
  const Job own = job_for_task(job, assignment);
  const RunOptions options;
  PreparedJob prepared(own, options, files_of(own, assignment), assignment.plan.formats());
  Counters counters;
  Report report{.stage = assignment.stage};
  try {
    attempt_on_best_device(prepared, goal, assignment, counters, wire, report);
  } catch (const SystemError&) {
    throw;
  } catch (const GpuError&) {
    throw;
  } catch (const WrongCut&) {
    report.ends_inside_row = true;
  } catch (const TypeMisfit& misfit) {
    report.error = misfit.what();
    for (const auto& [column, types] : misfit.types()) report.misfits.push_back({column, types});
  } catch (const Error& error) {
    report.error = error.what();
    report.has_late_key = dynamic_cast<const LateKey*>(&error) != nullptr;
  }
  counters.inputs.resize(job.inputs.size());
  add_counters(counters, report);
  report.warnings = prepared.warnings.all();
  return report;
}

}  // namespace saltjoin::cluster
