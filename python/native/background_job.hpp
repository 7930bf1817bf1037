// One call of a command, on a thread of its own, so that the caller's thread stays free for signals and warnings.
// Nothing here knows Python, and the job's threads never wait for the GIL.
#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "commands.hpp"

namespace saltjoin::python {

enum class Phase : std::uint8_t {
  kRunning,
  kComplete,  // It publishes nothing before allow_publishing(), so a late Ctrl-C or warning can still stop it.
  kEnded,
};

class BackgroundJob {
 public:
  // The thread shares the ownership, so a job that is stuck in a system call can be left behind.
  static std::shared_ptr<BackgroundJob> start(Call call);

  // Returns early unless the job is running and has no new warning.
  Phase wait(std::chrono::milliseconds patience);
  std::vector<std::string> take_warnings();
  void allow_publishing();

  void request_stop();
  [[nodiscard]] bool is_stopping() const { return stop_.stop_requested(); }
  // False if the patience has run out first.
  bool wait_for_end(std::chrono::milliseconds patience);

  // Only after the end.
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

 private:
  void run(Call call);
  void add_warning(const std::string& text);
  void wait_for_leave_to_publish();

  std::stop_source stop_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  Phase phase_ = Phase::kRunning;
  std::vector<std::string> warnings_;
  Outcome outcome_;
};

}  // namespace saltjoin::python
