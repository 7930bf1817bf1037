#include "driver/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "flags/checks.hpp"
#include "job/object_url.hpp"
#include "logical/properties.hpp"
#include "runtime/machine.hpp"

namespace saltjoin {
namespace {

constexpr double kMegabyte = 1e6;

// What a good card would show, with the self-test's own time in its start-up.
constexpr CardRates kHopedRates{2, 25'000, {350, 2000}, {250, 2000}};

// The self-test measures neither of these, which bound both engines alike. They are in megabytes a second.
constexpr double kNetworkRate = 1250;
constexpr double kWriteRate = 2000;

// What a job makes of its rows.
struct ResultShape {
  bool is_total = false;
  bool is_small = false;  // Writing it takes no time.
};

// `text_bytes` gives the size of an input's text. The host decodes a typed file, and that bounds either engine.
template <typename TextBytes>
Demand demand_of_inputs(const PreparedJob& prepared, ResultShape result, TextBytes text_bytes) {
  if (!prepared.stored_bytes()) return {"a pipe is slower than either engine"};
  const Job& job = prepared.job;
  Demand demand{.is_total = result.is_total};
  for (std::size_t input = 0; input < prepared.inputs.size(); ++input) {
    const FileSource& source = *prepared.inputs[input];
    const std::uint64_t text = dynamic_cast<const TextSource*>(&source) != nullptr ? text_bytes(input) : 0;
    demand.text += text;
    if (input != 0) demand.indexed += text;
    if (is_object_url(job.inputs[input].path))
      demand.downloaded += text == 0 ? *source.stored_bytes() : std::min(text, *source.stored_bytes());
  }
  if (!result.is_small && !job.output.path.ends_with('/')) demand.written = demand.text;
  return demand;
}

}  // namespace

Demand demand_of_files(const PreparedJob& prepared) {
  if (prepared.job.query != nullptr) return {"only the plan tells what a query does"};
  if (prepared.job.aggregation.limit) return {"only the plan tells how much --limit reads"};
  const bool is_total = has_aggregation(prepared.job);
  return demand_of_inputs(prepared, {is_total, is_total},
                          [&](std::size_t input) { return *prepared.inputs[input]->stored_bytes(); });
}

Demand demand_of(const PreparedJob& prepared, const Plan& plan) {
  if (prepared.plan.has<logical::Window>()) return {"a window's functions run on the host, and bound this job"};
  const bool is_total = prepared.plan.has<logical::Aggregate>();
  const auto* limit = source_of(prepared.plan.root).as<logical::Limit>();
  return demand_of_inputs(prepared, {is_total, is_total || limit != nullptr}, [&](std::size_t input) {
    constexpr std::uint64_t kBytesPerKeptRow = 1000;  // A filter or a join may drop most of the rows that are read.
    const std::uint64_t bytes = prepared.plan.tables[input].expected_bytes.value_or(0);
    if (input != 0 || limit == nullptr || !plan.stops_early) return bytes;
    return std::min(bytes / kBytesPerKeptRow, limit->rows) * kBytesPerKeptRow;
  });
}

DeviceChoice choose_device(const Execution& execution, const Demand& demand,
                           const std::optional<CardVerdict>& verdict) {
  constexpr double kLeastGain = 1.1;  // The prediction is rough, and the CPU is the safer guess.
  if (execution.device != Device::kAuto) return {execution.device == Device::kGpu, "as asked"};
  if (!demand.why_cpu.empty()) return {false, demand.why_cpu};
  const bool is_measured = verdict && verdict->has_passed();
  const CardRates& rates = is_measured ? verdict->rates : kHopedRates;
  const EngineRates& each = demand.is_total ? rates.total : rates.join;
  const unsigned threads = std::min(execution.threads != 0 ? execution.threads : ~0U, usable_cores());
  const auto seconds = [](std::uint64_t bytes, double rate) {
    return bytes == 0 ? 0 : static_cast<double>(bytes) / kMegabyte / rate;
  };
  const double least = std::max(seconds(demand.downloaded, kNetworkRate), seconds(demand.written, kWriteRate));
  const double on_cpu = std::max(least, seconds(demand.text, each.cpu * threads));
  const double gpu_rate = std::min(each.gpu * std::min(threads, kMostGpuLanes), rates.pcie);
  const double on_gpu = rates.start_seconds + std::max(least, seconds(demand.text, gpu_rate));
  const bool pays = kLeastGain * on_gpu < on_cpu;
  if (is_measured) return {pays, fmt::format("about {:.2f} s on the GPU, and {:.2f} s on the CPU", on_gpu, on_cpu)};
  if (pays) return {true, "the inputs are large"};
  if (least == on_cpu && on_cpu > rates.start_seconds) return {false, "fetching or writing bounds this job"};
  return {false, "too little text is read to pay for starting a GPU"};
}

bool is_too_full(const Demand& demand, std::uint64_t usable_bytes, std::uint64_t total_bytes) {
  constexpr std::uint64_t kLaneBytes = std::uint64_t{2} << 30;
  constexpr std::uint64_t kBytesPerIndexedByte =
      16;  // Indexes get a part of the memory, and are larger than their text.
  return usable_bytes < std::min(total_bytes / 2, kLaneBytes + kBytesPerIndexedByte * demand.indexed);
}

}  // namespace saltjoin
