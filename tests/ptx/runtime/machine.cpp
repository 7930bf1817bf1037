#include "ptx/runtime/machine.hpp"

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>

#include "ptx/interpreter/fault.hpp"

namespace saltjoin::ptx {
namespace {

// Any other fault happens again when this returns, and then ends the process in the usual way.
void explain_segmentation_fault(int /*number*/, siginfo_t* info, void* /*context*/) {
  if (!machine().memory.contains(reinterpret_cast<Address>(info->si_addr))) return;
  const char* kernel = machine().last_kernel;
  stop(kernel == nullptr ? "the host, before any kernel" : "the host, after kernel " + kernel_title(kernel),
       fmt::format("a device pointer is used on the host: {}", info->si_addr));
}

std::uint64_t nanoseconds_of(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * std::uint64_t{1'000'000'000} + time.tv_nsec;
}

void write_counts() {
  Counts all = counts();
  all.host_nanoseconds = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID) - all.device_nanoseconds;
  if (const std::string& path = machine().settings.counts_path; !path.empty()) {
    std::ofstream(path, std::ios::app) << counts_as_json(all) + "\n";
  }
}

Machine* start_machine() {
  auto* started = new Machine;
  struct sigaction action {};
  action.sa_sigaction = explain_segmentation_fault;
  action.sa_flags = SA_SIGINFO | SA_RESETHAND;
  sigaction(SIGSEGV, &action, nullptr);
  std::atexit(write_counts);
  return started;
}

}  // namespace

Machine& machine() {
  static Machine* const kOnly = start_machine();
  return *kOnly;
}

cudaError_t Machine::start_context() {
  if (!has_card(current_card)) return cudaErrorNoDevice;
  if (settings.cards[current_card] == Card::kBusy) return cudaErrorDevicesUnavailable;
  if (settings.cards[current_card] == Card::kFull) return cudaErrorMemoryAllocation;
  if (started_cards.insert(current_card).second) ++counts.contexts;
  return cudaSuccess;
}

bool& Machine::has_work(cudaStream_t stream) {
  if (stream == nullptr) throw Fault("the default stream is used, which makes lanes wait for each other");
  const auto found = streams.find(stream);
  if (found == streams.end()) throw Fault("a stream is used that is not live");
  return found->second;
}

cudaError_t serve(const char* name, CallKind kind, const std::function<cudaError_t(Machine&)>& body) {
  Machine& state = machine();
  const std::lock_guard lock(state.mutex);
  const std::uint64_t start = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
  ++state.counts.calls;
  if (state.settings.traces) fmt::print(stderr, "{} {}\n", state.counts.calls, name);
  const bool fails = state.settings.failing_call != 0 && state.counts.calls >= state.settings.failing_call;
  cudaError_t status = kind == CallKind::kOnCard && !fails ? state.start_context() : cudaSuccess;
  try {
    if (status == cudaSuccess && (!fails || kind == CallKind::kRelease)) status = body(state);
  } catch (const Fault& fault) {
    stop(name, fault.what());
  }
  state.counts.device_nanoseconds += nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - start;
  if (fails) status = cudaErrorLaunchFailure;
  if (status != cudaSuccess) Machine::last_error = status;
  return status;
}

void stop(std::string_view where, std::string_view cause) {
  fmt::print(stderr, "The PTX build stops: {}\n  in {}\n", cause, where);
  std::abort();
}

}  // namespace saltjoin::ptx
