#include "background_job.hpp"

#include <thread>
#include <utility>

#include "runtime/worker_pool.hpp"

namespace saltjoin::python {

std::shared_ptr<BackgroundJob> BackgroundJob::start(Call call) {
  auto job = std::make_shared<BackgroundJob>();
  std::thread(&BackgroundJob::run, job, std::move(call)).detach();
  return job;
}

void BackgroundJob::run(Call call) {
  const RunOptions options{.warn = [this](const std::string& text) { add_warning(text); },
                           .before_publishing = [this](const Counters& /*counted*/) { wait_for_leave_to_publish(); },
                           .stop = stop_.get_token()};
  outcome_ = run_command(std::move(call), options);
  const std::lock_guard lock(mutex_);
  phase_ = Phase::kEnded;
  changed_.notify_all();
}

void BackgroundJob::add_warning(const std::string& text) {
  const std::lock_guard lock(mutex_);
  warnings_.push_back(text);
  changed_.notify_all();
}

void BackgroundJob::wait_for_leave_to_publish() {
  std::unique_lock lock(mutex_);
  phase_ = Phase::kComplete;
  changed_.notify_all();
  if (!changed_.wait(lock, stop_.get_token(), [&] { return phase_ != Phase::kComplete; })) throw Cancelled();
}

Phase BackgroundJob::wait(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  const auto phase = [&] { return phase_ == Phase::kComplete && is_stopping() ? Phase::kRunning : phase_; };
  changed_.wait_for(lock, patience, [&] { return phase() != Phase::kRunning || !warnings_.empty(); });
  return phase();
}

std::vector<std::string> BackgroundJob::take_warnings() {
  const std::lock_guard lock(mutex_);
  return std::exchange(warnings_, {});
}

void BackgroundJob::allow_publishing() {
  const std::lock_guard lock(mutex_);
  if (phase_ == Phase::kComplete && !is_stopping()) phase_ = Phase::kRunning;
  changed_.notify_all();
}

void BackgroundJob::request_stop() { stop_.request_stop(); }

bool BackgroundJob::wait_for_end(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [&] { return phase_ == Phase::kEnded; });
}

}  // namespace saltjoin::python
