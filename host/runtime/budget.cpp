#include "runtime/budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "job/message.hpp"
#include "runtime/machine.hpp"

namespace saltjoin {
namespace {

constexpr std::uint64_t kKilo = 1024;
constexpr std::uint64_t kMega = kKilo * kKilo;
constexpr std::uint64_t kLeastMemory = 16 * kMega;
constexpr std::uint64_t kLeastWorkerBytes = 2 * kMega;
constexpr unsigned kMostGpuWorkers = 8;  // Each pins buffers, which takes time; more would only queue for the bus.

// A worker's buffers and cells take up to so many times its batch.
constexpr std::uint64_t kHostBytesPerBatchByte = 16;
constexpr std::uint64_t kDeviceBytesPerBatchByte = 48;

void size_batches(Budget& budget, const Execution& execution, std::uint64_t affordable, bool on_gpu) {
  affordable = std::min(affordable, 512 * kMega);
  const std::uint64_t asked = execution.batch_size;
  budget.batch_bytes = std::min(affordable, asked != 0 ? asked : on_gpu ? 8 * kMega : 256 * kKilo);
  budget.wide_batch_bytes = std::min(affordable, asked != 0 ? asked : on_gpu ? 8 * kMega : 2 * kMega);
  budget.slice_bytes =
      std::clamp<std::uint64_t>(4 * budget.batch_bytes, 4 * kKilo, std::max(2 * affordable, 4 * kKilo));
  budget.probe_rows = on_gpu ? std::numeric_limits<std::uint32_t>::max() : 256;
  budget.page_bytes = std::max(2 * budget.wide_batch_bytes, 4 * kKilo);
}

}  // namespace

std::uint32_t Budget::slice_rows(std::size_t width) const {
  return static_cast<std::uint32_t>(std::max<std::size_t>(2 * slice_bytes / (sizeof(Cell) * (width + 1)), 1));
}

std::uint32_t Budget::most_partitions() const {
  return static_cast<std::uint32_t>(std::clamp<std::size_t>(wide_batch_bytes / (4 * kKilo), 16, 256));
}

void check_memory(const Execution& execution) {
  for (const auto& [option, bytes] :
       {std::pair{"--memory", execution.memory}, {"--gpu-memory", execution.gpu_memory}}) {
    if (bytes == 0 || bytes >= kLeastMemory) continue;
    fail(fmt::format("{} {} is too little to work in; the least is {}", option, size_text(bytes),
                     size_text(kLeastMemory)));
  }
}

Budget make_budget(const Job& job, const TestHooks& hooks, std::optional<std::uint64_t> device_bytes, bool has_groups) {
  const Execution& execution = job.execution;
  const std::uint64_t memory = execution.memory != 0 ? execution.memory : std::max(free_memory() / 5 * 4, kLeastMemory);
  const std::uint64_t host_work = memory / 4;
  const std::uint64_t device_work = device_bytes.value_or(0) / 5 * 2;

  Budget budget;
  const unsigned wanted = execution.threads != 0 ? execution.threads
                          : device_bytes         ? std::min(usable_cores(), kMostGpuWorkers)
                                                 : usable_cores();
  const std::uint64_t scarcer_work = device_bytes ? std::min(host_work, device_work) : host_work;
  budget.threads = static_cast<unsigned>(std::clamp<std::uint64_t>(scarcer_work / kLeastWorkerBytes, 1, wanted));
  const std::uint64_t host_batch = host_work / kHostBytesPerBatchByte;
  size_batches(
      budget, execution,
      (device_bytes ? std::min(host_batch, device_work / kDeviceBytesPerBatchByte) : host_batch) / budget.threads,
      device_bytes.has_value());
  budget.block_bytes = std::min<std::uint64_t>(budget.slice_bytes, job.output.part_size);
  budget.sort_run_bytes = std::min(host_work / budget.threads / 4, 16 * kMega);
  budget.sort_index_bytes = memory / 8;
  budget.ahead = {std::min(budget.threads - 1, 32U), std::min(memory / 16 / budget.threads, 256 * kMega)};
  budget.partition_bytes = device_bytes ? 256 * kMega : 4 * kMega;

  // What is left after the workers' own needs goes to indexes, to groups, and to rows that wait.
  const std::uint64_t host_rest = memory / 16 * 11;
  const std::uint64_t rest = device_bytes ? *device_bytes - device_work : host_rest;
  budget.index_bytes = job.steps.empty() ? 0 : rest / 20 * (has_groups ? 8 : 13);
  budget.group_bytes = job.steps.empty() ? rest / 20 * 13 : has_groups ? rest / 20 * 7 : rest / 20;
  const std::uint64_t shelf_bytes = rest - budget.index_bytes - budget.group_bytes;
  budget.host_shelf_bytes = device_bytes ? host_rest : shelf_bytes;
  budget.device_shelf_bytes = device_bytes ? shelf_bytes : 0;

  if (const std::uint64_t bytes = hooks.row_memory; bytes != 0) {
    budget.index_bytes = budget.group_bytes = budget.host_shelf_bytes = budget.sort_run_bytes = bytes;
    budget.sort_index_bytes = bytes;
    budget.device_shelf_bytes = device_bytes ? bytes / 2 : 0;
    budget.page_bytes = std::min(budget.page_bytes, bytes / 2);
  }
  return budget;
}

}  // namespace saltjoin
