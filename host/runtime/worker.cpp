#include "runtime/worker.hpp"

#include <algorithm>

namespace saltjoin {

char* Buffer::reserve(std::size_t bytes, std::size_t kept) {
  if (block_ != nullptr && bytes <= capacity_) return data();
  if (kept == 0) release();
  const std::size_t capacity = bytes + bytes / 8;
  Block block = engine_->allocate(space_, capacity);
  std::copy_n(data(), kept, block.get());
  block_ = std::move(block);
  capacity_ = capacity;
  return data();
}

Lane& Worker::lane() {
  if (lane_ == nullptr) lane_ = engine_.lane(batch_bytes_);
  return *lane_;
}

void Worker::count_later(std::uint64_t& counter, std::uint64_t more) {
  for (auto& [owed, part] : counts_) {
    if (owed != &counter) continue;
    part += more;
    return;
  }
  counts_.emplace_back(&counter, more);
}

void Worker::settle_counts() {
  for (const auto& [counter, part] : counts_) *counter += part;
  counts_.clear();
}

Stage Worker::enter(Stage stage) {
  const Clock::time_point now = Clock::now();
  times_[static_cast<std::size_t>(stage_)] += now - std::exchange(since_, now);
  return std::exchange(stage_, stage);
}

void Worker::add_times(std::map<std::string, double>& stage_seconds) const {
  constexpr std::array kNames{"",     "read",      "parse", "evaluate", "partition", "spill", "index",
                              "join", "aggregate", "sort",  "format",   "compress",  "write", "wait"};
  static_assert(kNames.size() == std::tuple_size_v<decltype(times_)>);
  for (std::size_t stage = 1; stage < kNames.size(); ++stage) {
    if (times_[stage].count() != 0)
      stage_seconds[kNames[stage]] += std::chrono::duration<double>(times_[stage]).count();
  }
}

}  // namespace saltjoin
