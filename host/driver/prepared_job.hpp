// What all runs of a job share: its sources, its logical plan, its warnings and its progress.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "exec/text/text_source.hpp"
#include "exec/typed/typed_source.hpp"
#include "job/warnings.hpp"
#include "logical/diff.hpp"
#include "plan/planner.hpp"
#include "runtime/budget.hpp"
#include "saltjoin/run_options.hpp"
#include "typed/inferred_types.hpp"
#include "typed/streams.hpp"

namespace saltjoin {

class PreparedJob {
 public:
  // Checks the job, and lists the files of its inputs unless they are given, and finds their formats unless those are.
  PreparedJob(const Job& its_job, const RunOptions& its_options, const std::vector<std::vector<InputFile>>& listed = {},
              const std::vector<FileFormat>& formats = {});

  // Copies the inputs that are pipes to temporary files, so that they can be read twice.
  void spool_pipes();
  // Reads each input's first rows or footers, and makes the job's logical plan.
  void sniff();
  // Instead of sniff(), if another machine has done that. The plan is made from `tables`, and not from the files.
  void adopt(const std::vector<SniffedFormat>& formats, std::vector<SourceInfo> tables);

  // For a job that starts again: makes its plan anew, with all keys of an input of JSON Lines. False if it has no
  // more, as when it has changed.
  bool add_late_keys(std::size_t input);

  // These are for after sniff() or adopt().
  [[nodiscard]] Plan physical_plan(BuildSides build_sides = BuildSides::kBest) const {
    return make_plan(plan, {job.execution, build_sides});
  }
  [[nodiscard]] Workload workload() const;
  [[nodiscard]] Locate locator_for(const OutputPlan& output) const;

  // Null unless the result goes to the Python module.
  [[nodiscard]] ResultStream* result_stream() const {
    return options.streams == nullptr ? nullptr : options.streams->result;
  }

  // Each of these is only for an input of its kind.
  [[nodiscard]] TypedSource& typed_input(std::size_t input) const { return dynamic_cast<TypedSource&>(*inputs[input]); }
  [[nodiscard]] TextSource& text_input(std::size_t input) const { return dynamic_cast<TextSource&>(*inputs[input]); }

  // Sets the counters to those of a run that has not begun.
  void reset(Counters& counters);
  // Throws if an input has changed, and warns of what the job has left out.
  void check_inputs_at_end(const Counters& counters);
  // Ends any wait for a pipe.
  void abandon_reading();
  [[nodiscard]] std::vector<std::vector<InputFile>> files() const;  // Of each input.
  // The size of all input files; none if one is a pipe.
  [[nodiscard]] std::optional<std::uint64_t> stored_bytes() const;

  const Job& job;
  const RunOptions& options;
  const std::string temp_dir;
  Warnings warnings;
  std::vector<std::unique_ptr<FileSource>> inputs;
  std::vector<Source*> sources;  // The inputs, unless a cluster's task replaces some.
  logical::Plan plan;
  std::optional<logical::Diff> diff;

 private:
  std::unique_ptr<FileSource> source_for(std::size_t input, const HeaderRequest& request, std::vector<InputFile> files,
                                         FileFormat format);
  void prune_partitions(const std::map<std::uint32_t, SourceInfo>& outlines);
  void lower();
  void lower_with_late_columns();
  [[nodiscard]] ValueRules rules_of(std::size_t input) const;
  void show_progress();

  std::mutex inputs_mutex_;  // Another thread may abandon the inputs while pruning replaces one.
  std::vector<SourceInfo> adopted_tables_;
  std::mutex callback_mutex_;
  std::uint64_t total_bytes_ = 0;
};

// Where the job spills.
std::string temp_dir_of(const Execution& execution);

// Tells of skipped rows and ignored values. `first_bad_rows` has the place and cause of each input's first.
std::vector<std::string> dropped_data_warnings(const Job& job, const Counters& counters,
                                               const std::vector<std::string>& first_bad_rows);

}  // namespace saltjoin
