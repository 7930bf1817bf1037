#include "driver/forecast.hpp"

#include "cpu/engine.hpp"
#include "row/record.hpp"
#include "runtime/machine.hpp"

namespace saltjoin {
namespace {

// Rows that must be compared with their neighbours are sorted on the host.
bool sorts_on_host(const Plan& plan) {
  bool sorts = false;
  for_each_node(plan.root, [&](const PlanNode& node) {
    const auto* sort = std::get_if<SortNode>(&node.op);
    sorts |= sort != nullptr && sort->distinct_keys != 0 && !sort->stops_early;
    sorts |= std::holds_alternative<DeduplicateNode>(node.op);
  });
  return sorts;
}

}  // namespace

JoinStrategy expected_strategy(const PreparedJob& prepared, const PlanNode& join, std::optional<RowCount> build_rows) {
  constexpr std::uint64_t kUsualRowBytes = 40;
  const auto& node = std::get<JoinNode>(join.op);
  const Budget budget =
      make_budget(prepared.job.execution, prepared.workload(), std::nullopt, hooks_of(prepared.options));
  if (join.inputs.size() > 2 && can_filter_by_probe_keys(node, budget.index_bytes)) {
    return {0, "a is small, so its keys first drop the rows of b that cannot match"};
  }
  const std::optional<std::uint64_t> text_bytes = node.sides[kBuild].expected_bytes;
  if (!build_rows) build_rows = node.sides[kBuild].most_rows;
  if (!text_bytes && !build_rows && node.strategy != Strategy::kRepartition) {
    return {0, "unless " + node.sides[kBuild].letters() + ", whose size is unknown, outgrows the memory"};
  }
  // At most, a record holds the row's text, its position and two heads.
  const RowCount rows = build_rows.value_or(text_bytes.value_or(0) / kUsualRowBytes);
  const std::uint64_t bytes =
      text_bytes.value_or(rows * kUsualRowBytes) + rows * (kRecordStartBytes + kPositionBytes + 1);
  return choose_strategy(node, budget, budget.index_bytes, index_need(*make_cpu_engine(), rows, bytes, 3), 1);
}

DeviceChoice choose_device(const PreparedJob& prepared, const Plan& plan) {
  // CUDA takes a large part of a second to start, in which each core joins some hundred megabytes.
  constexpr std::uint64_t kLeastBytesPerThread = 512 << 20;
  const Execution& execution = prepared.job.execution;
  if (execution.device != Device::kAuto) return {execution.device == Device::kGpu, "as asked"};
  if (hooks_of(prepared.options).auto_prefers_gpu) return {true, "as a test asks"};
  const std::optional<std::uint64_t> bytes = prepared.stored_bytes();
  if (!bytes) return {false, "a pipe is slower than either engine"};
  if (*bytes / (execution.threads != 0 ? execution.threads : usable_cores()) < kLeastBytesPerThread) {
    return {false, "the inputs are too small to pay for starting a GPU"};
  }
  if (sorts_on_host(plan)) return {false, "sorting on the host bounds this job"};
  return {true, "the inputs are large"};
}

}  // namespace saltjoin
