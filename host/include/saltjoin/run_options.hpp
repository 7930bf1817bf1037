// How a caller watches and steers a job while it runs. Nothing here changes the result.
#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>
#include <string>

#include "saltjoin/counters.hpp"

namespace saltjoin {

class ResultViewer;
struct Streams;
struct TestHooks;

struct RunOptions {
  // The file descriptor that gets the result of a job without an output path.
  int standard_output = 1;
  // Gets each distinct warning once. The job's threads call it, one at a time.
  std::function<void(const std::string&)> warn;
  // Gets the input bytes read so far, and their total, which is 0 if unknown. It is called like `warn`.
  std::function<void(std::uint64_t done, std::uint64_t total)> progress;
  // Called when all outputs are complete, and before any is published. If it throws, the job fails.
  std::function<void(const Counters&)> before_publishing;
  // Once a stop is requested, the job ends with an Error after the batches at hand, and publishes nothing.
  std::stop_token stop;
  // Only saltjoin's own tests set this.
  const TestHooks* test_hooks = nullptr;
  // Only the Python module sets this, for inputs and a result that are Arrow streams.
  const Streams* streams = nullptr;
  // Only the command line sets this, for a result that a person reads.
  ResultViewer* viewer = nullptr;
};

}  // namespace saltjoin
