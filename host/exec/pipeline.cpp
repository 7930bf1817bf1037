#include "exec/pipeline.hpp"

#include <algorithm>

namespace saltjoin {

Pipeline::Pipeline(Run& run, std::size_t steps, std::vector<OutputColumn> wanted) : origins_(run.origins) {
  std::map<std::string, Target*> rejects;
  for (std::uint32_t number = 0; number < run.job.inputs.size(); ++number) {
    const InputOptions& options = run.job.inputs[number];
    Target*& target = rejects[options.rejects];
    if (target == nullptr && !options.rejects.empty() && run.sinks != nullptr) {
      target = &run.sinks->side_file(options.rejects, TextScan::kRejectsHeader);
    }
    if (run.origins.empty()) origins_.push_back(&scans_.emplace_back(run, number, run.counters.inputs[number], target));
    RowSource& scan = *origins_[number];
    inputs_.push_back(&scan);
    const bool is_settled = number == 0 && run.first_step != 0;
    if (options.duplicates != Duplicates::kAll && !is_settled)
      inputs_.back() = &thinned_.emplace_back(run, scan, number);
  }
  for (std::size_t number = run.first_step; number < steps; ++number) {
    std::ranges::copy(left_key(run.query, number), std::back_inserter(wanted));
  }
  for (std::size_t number = run.first_step; number < steps; ++number) {
    steps_.emplace_back(run, number, joined(), input(number + 1), scan(number + 1), wanted);
  }
}

}  // namespace saltjoin
