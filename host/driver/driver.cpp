// Chooses the device, and sees a job through to its published outputs.
#include "driver/driver.hpp"

#include <chrono>
#include <future>

#include "cpu/engine.hpp"
#include "diagnose/verify.hpp"
#include "driver/execute.hpp"
#include "engine/gpu.hpp"
#include "io/fs/job_outputs.hpp"
#include "job/message.hpp"
#include "runtime/machine.hpp"
#include "saltjoin/saltjoin.hpp"

namespace saltjoin {
namespace {

class OutputSinks final : public Sinks {
 public:
  explicit OutputSinks(JobOutputs& outputs) : outputs_(outputs) {}

  Target& result(const std::string& header, char delimiter) override { return outputs_.open_result(header, delimiter); }
  Target& side_file(const std::string& path, const std::string& header) override {
    return outputs_.open_side_file(path, header);
  }

 private:
  JobOutputs& outputs_;
};

// CUDA takes a large part of a second to start, in which each core joins some hundred megabytes. A pipe is slower than
// either engine.
bool gpu_may_pay(const Job& job, const Setup& setup) {
  constexpr std::uint64_t kLeastBytesPerThread = 512 << 20;
  const unsigned threads = job.execution.threads != 0 ? job.execution.threads : usable_cores();
  return setup.hooks.auto_prefers_gpu || setup.stored_bytes().value_or(0) / threads >= kLeastBytesPerThread;
}

void run_to_the_end(const Job& job, const RunOptions& run_options, Counters& counters) {
  const Device device = job.execution.device;
  counters.device = device == Device::kGpu ? "gpu" : "cpu";
  Setup setup(job, run_options, counters);
  JobOutputs outputs(job, setup.files(), run_options.standard_output);
  std::future<std::unique_ptr<Engine>> gpu;
  if (device == Device::kGpu || (device == Device::kAuto && gpu_may_pay(job, setup))) {
    gpu = std::async(std::launch::async, start_gpu, job.execution);
  }
  setup.sniff(job);

  OutputSinks sinks(outputs);
  const auto run_on = [&](Engine& engine, const char* name) {
    counters.device = name;
    (job.execution.verify ? execute_and_verify : execute)(setup, job, engine, counters, sinks);
    outputs.publish();
  };
  bool has_begun = false;
  try {
    if (const std::unique_ptr<Engine> engine = gpu.valid() ? gpu.get() : nullptr) {
      has_begun = true;
      return run_on(*engine, "gpu");
    }
  } catch (const GpuError& error) {
    if (device == Device::kGpu || (has_begun && (!setup.stored_bytes() || outputs.has_shown_rows()))) throw;
    setup.warn(std::string(error.what()) + "; the job starts again on the CPU");
  }
  run_on(*make_cpu_engine(), "cpu");
}

}  // namespace

std::unique_ptr<Engine> start_gpu(const Execution& execution) {
  const GpuSurvey survey = survey_gpus();
  if (!survey.cards.empty()) return make_gpu_engine(execution.gpu_memory);
  if (execution.device == Device::kGpu) fail("--device gpu: no GPU can be used: " + survey.why_none);
  return nullptr;
}

void run_job(const Job& job, const RunOptions& run_options, Counters& counters) {
  const auto start = std::chrono::steady_clock::now();
  const auto note_time = [&] {
    counters.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  try {
    run_to_the_end(job, run_options, counters);
  } catch (...) {
    note_time();
    throw;
  }
  note_time();
}

Counters run(const Job& job) {
  Counters counters;
  run_job(job, {}, counters);
  return counters;
}

}  // namespace saltjoin
