#include "exec/join/strategy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"

namespace saltjoin {
namespace {

bool asks_for_partitions(const Execution& execution) {
  if (execution.strategy != Strategy::kAuto) return execution.strategy == Strategy::kRepartition;
  return execution.partitions != 0 || execution.salts > 1;
}

// In a chain, each step leaves room for one that may have to repartition.
std::uint64_t broadcast_room(const Run& run) {
  const std::uint64_t reserve = run.job.steps.size() > 1 ? run.budget.index_bytes / 4 : 0;
  return run.index_room - std::min(reserve, run.index_room);
}

std::uint32_t partitions_for(const Run& run, std::optional<double> need) {
  const Execution& execution = run.job.execution;
  const Budget& budget = run.budget;
  if (execution.partitions != 0) return execution.partitions;
  if (!need) return budget.most_partitions();
  const std::uint64_t each = std::min(budget.partition_bytes, run.index_room / budget.threads / 2) + 1;
  const double wanted = std::max({*need / static_cast<double>(each), 4.0 * budget.threads, 1.0 * execution.salts});
  return static_cast<std::uint32_t>(std::min<double>(wanted, budget.most_partitions()));
}

}  // namespace

std::uint64_t index_need(const Engine& engine, RowCount rows, std::uint64_t record_bytes, std::uint32_t width) {
  return rows < Engine::kMostIndexRows ? engine.index_bytes(rows, record_bytes, width) : std::uint64_t{1} << 50;
}

StepPlan plan_step(const Run& run, std::size_t step, std::uint64_t need, std::optional<double> growth) {
  constexpr double kDoubt = 2;  // A guess from the first rows must be this clear before the rest is not even tried.
  const std::optional<double> expected = growth ? std::optional(static_cast<double>(need) * *growth) : std::nullopt;
  if (asks_for_partitions(run.job.execution)) return {partitions_for(run, expected), "as asked"};
  const std::uint64_t room = broadcast_room(run);
  const char letter = input_letter(step + 1);
  if (need <= room && expected.value_or(0) <= kDoubt * static_cast<double>(room)) {
    return {0, fmt::format("the index of {} needs at most {}, and {} is free for it", letter, size_text(need),
                           size_text(room))};
  }
  return {partitions_for(run, expected),
          fmt::format("the index of {} needs more than the {} that is free for it", letter, size_text(room))};
}

bool filters_right(const Run& run, std::size_t step) {
  constexpr std::uint64_t kLeastRatio = 8;  // The left is read twice, so it must be much the smaller.
  constexpr std::uint64_t kLeastRightBytes = 256 << 10;
  if (step != 0 || asks_for_partitions(run.job.execution) || run.query.steps[0].keeps_unmatched_right() ||
      !run.job.inputs[1].unmatched.empty()) {
    return false;
  }
  const TextInput& left = run.setup.inputs[0];
  const TextInput& right = run.setup.inputs[1];
  const std::optional<std::uint64_t> left_bytes = left.expected_bytes();
  return left_bytes && *left_bytes <= run.index_room / 8 &&
         right.expected_bytes().value_or(~std::uint64_t{0}) >= std::max(kLeastRatio * *left_bytes, kLeastRightBytes);
}

}  // namespace saltjoin
