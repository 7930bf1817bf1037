#include "cluster/adopted_plan.hpp"

#include <limits>

#include "cluster/delta_tables.hpp"

namespace saltjoin::cluster {

Job with_uncounted_bad_rows(Job job) {
  for (InputOptions& input : job.inputs) {
    const bool skips = input.skip_bad_rows || input.max_bad_rows;
    if (skips && (!input.max_bad_rows || input.max_bad_rows->percent))
      input.max_bad_rows = RowLimit{std::numeric_limits<std::uint64_t>::max()};
  }
  return job;
}

PreparedJob job_without_files(const Job& job, const RunOptions& options, const Stages* settled) {
  std::vector<std::vector<InputFile>> files(job.inputs.size());
  if (settled == nullptr) return {job, options, files, std::vector(files.size(), FileFormat::kText)};
  for (std::size_t input = 0; input < files.size(); ++input) add_log_entries(settled->tables[input], {}, files[input]);
  return {job, options, files, settled->formats()};
}

CutPlan adopt_plan(PreparedJob& prepared, const Stages& settled) {
  std::vector<SourceInfo> tables;
  for (const SniffedFormat& shape : settled.shapes.value) {
    const TableSize& size = settled.sizes.value[tables.size()];
    tables.push_back({.schema = shape.schema,
                      .delimiter = is_typed(shape.schema.format) ? std::nullopt : shape.plain_delimiter(),
                      .expected_bytes = size.bytes,
                      .can_read_twice = true,
                      .rows = size.rows < 0 ? std::nullopt : std::optional<std::uint64_t>(size.rows),
                      .ranges = size.ranges});
  }
  prepared.adopt(settled.shapes.value, std::move(tables));
  for (const auto& [column, types] : settled.refits) prepared.plan.columns.refit(static_cast<ColumnId>(column), types);
  return cut_plan(prepared.plan, prepared.job.execution, settled);
}

}  // namespace saltjoin::cluster
