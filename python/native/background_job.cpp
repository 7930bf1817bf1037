#include "background_job.hpp"

#include <thread>
#include <utility>

#include "preview.hpp"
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
  outcome_ = run_command(std::move(call), options, *this);
  const std::lock_guard lock(mutex_);
  phase_ = Phase::kEnded;
  changed_.notify_all();
}

void BackgroundJob::add_warning(const std::string& text) {
  const std::lock_guard lock(mutex_);
  warnings_.push_back(text);
  changed_.notify_all();
}

void BackgroundJob::begin(ExportSchema export_schema) {
  const std::lock_guard lock(mutex_);
  export_schema_ = std::move(export_schema);
}

bool BackgroundJob::has_begun() const {
  const std::lock_guard lock(mutex_);
  return export_schema_ != nullptr;
}

void BackgroundJob::add(const ArrowArray& array, std::uint64_t bytes) {
  Batch batch(array, bytes);
  std::unique_lock lock(mutex_);
  if (!changed_.wait(lock, stop_.get_token(), [&] { return bytes_ < most_bytes_; })) throw Cancelled();
  bytes_ += bytes;
  batches_.push_back(std::move(batch));
  changed_.notify_all();
}

ArrowArray BackgroundJob::take_batch() {
  const std::lock_guard lock(mutex_);
  if (batches_.empty()) return {};
  Batch batch = std::move(batches_.front());
  batches_.pop_front();
  bytes_ -= batch.bytes;
  changed_.notify_all();
  return std::exchange(batch.array, {});
}

// A short result is about to end, and then its rows can be counted.
Excerpt BackgroundJob::preview(std::size_t most_rows) {
  constexpr std::chrono::milliseconds kPatience(200);
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, kPatience,
                    [&] { return most_rows == 0 || phase_ != Phase::kRunning || bytes_ >= most_bytes_; });
  std::vector<const ArrowArray*> arrays;
  std::uint64_t rows = 0;
  for (const Batch& batch : batches_) rows += arrays.emplace_back(&batch.array)->length;
  Excerpt excerpt = preview_of(export_schema_, arrays, most_rows);
  if (phase_ == Phase::kComplete || (phase_ == Phase::kEnded && !outcome_.failure)) excerpt.rows = rows;
  return excerpt;
}

void BackgroundJob::wait_for_leave_to_publish() {
  std::unique_lock lock(mutex_);
  phase_ = Phase::kComplete;
  changed_.notify_all();
  if (!changed_.wait(lock, stop_.get_token(), [&] { return phase_ != Phase::kComplete; })) throw Cancelled();
}

Phase BackgroundJob::phase_for(Until until) const {
  if (phase_ != Phase::kEnded && stop_.stop_requested()) return Phase::kRunning;
  if (phase_ == Phase::kEnded && outcome_.failure) return phase_;
  if (until == Until::kRows) return batches_.empty() ? phase_ : Phase::kHasRows;
  return phase_ == Phase::kRunning && bytes_ >= most_bytes_ ? Phase::kHasRows : phase_;
}

Phase BackgroundJob::wait(Until until, std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  most_bytes_ = until == Until::kRows ? kAheadBytes : kMostHeldBytes;
  if (until == Until::kEnd) changed_.notify_all();
  changed_.wait_for(lock, patience, [&] { return phase_for(until) != Phase::kRunning || !warnings_.empty(); });
  return phase_for(until);
}

std::vector<std::string> BackgroundJob::take_warnings() {
  const std::lock_guard lock(mutex_);
  return std::exchange(warnings_, {});
}

void BackgroundJob::allow_publishing() {
  const std::lock_guard lock(mutex_);
  if (phase_ == Phase::kComplete && !stop_.stop_requested()) phase_ = Phase::kRunning;
  changed_.notify_all();
}

void BackgroundJob::request_stop() { stop_.request_stop(); }

bool BackgroundJob::wait_for_end(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, patience, [&] { return phase_ == Phase::kEnded; });
}

}  // namespace saltjoin::python
