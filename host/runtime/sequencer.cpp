#include "runtime/sequencer.hpp"

#include <algorithm>
#include <utility>

namespace saltjoin {

void Sequencer::begin_round(std::function<void()> on_failure) {
  const Lock lock(mutex_);
  turn_ = earliest_ = 0;
  failed_index_ = kNone;
  outputs_.clear();
  unordered_.clear();
  free_blocks_.clear();
  for (OutputBlock& block : blocks_) free_blocks_.push_back(&block);
  on_failure_ = std::move(on_failure);
}

void Sequencer::end_round() {
  const Lock lock(mutex_);
  on_failure_ = nullptr;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void Sequencer::fail(std::uint64_t batch_index, std::exception_ptr failure) {
  const Lock lock(mutex_);
  fail_locked(batch_index, std::move(failure));
}

void Sequencer::stop_after(std::uint64_t batch_index, std::exception_ptr reason) {
  const Lock lock(mutex_);
  if (failed_index_ == batch_index + 1) failure_ = reason;
  fail_locked(batch_index + 1, std::move(reason));
}

void Sequencer::fail_locked(std::uint64_t batch_index, std::exception_ptr failure) {
  if (batch_index >= failed_index_) return;
  failed_index_ = batch_index;
  failure_ = std::move(failure);
  if (on_failure_) on_failure_();
  for (auto waiter = waiters_.lower_bound(batch_index); waiter != waiters_.end(); ++waiter) {
    waiter->second->wake.notify_one();
  }
}

void Sequencer::check(std::uint64_t batch_index) const {
  if (batch_index >= failed_index_) throw Overtaken();
}

// A task cannot leave while another thread runs its step, which uses what lies on its stack.
void Sequencer::sleep(Lock& lock, Worker& worker, std::uint64_t batch_index, Waiter& waiter,
                      const std::function<bool()>& ready) {
  if (!ready()) {
    const Worker::Timing timing(worker, Stage::kWait);
    waiters_.emplace(batch_index, &waiter);
    waiter.wake.wait(lock, [&] { return !waiter.step_is_running && (batch_index >= failed_index_ || ready()); });
    waiters_.erase(batch_index);
  }
  check(batch_index);
}

void Sequencer::in_turn(Worker& worker, std::uint64_t batch_index, const std::function<void()>& step) {
  Lock lock(mutex_);
  if (turn_ != batch_index) {
    Waiter waiter{.step = &step};
    return sleep(lock, worker, batch_index, waiter, [&] { return turn_ > batch_index; });
  }
  check(batch_index);
  lock.unlock();
  const SerialSection serial(worker);
  step();
  lock.lock();
  ++turn_;
  run_due_steps(lock);
}

void Sequencer::run_due_steps(Lock& lock) {
  for (auto next = waiters_.find(turn_); next != waiters_.end() && turn_ < failed_index_; next = waiters_.find(turn_)) {
    Waiter& waiter = *next->second;
    if (waiter.step == nullptr) return;
    waiter.step_is_running = true;
    lock.unlock();
    std::exception_ptr failure;
    try {
      (*waiter.step)();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    waiter.step_is_running = false;
    waiter.wake.notify_one();
    if (failure) return fail_locked(turn_, failure);
    ++turn_;
  }
}

void Sequencer::wait_for_earlier(Worker& worker, std::uint64_t batch_index) {
  Lock lock(mutex_);
  Waiter waiter;
  sleep(lock, worker, batch_index, waiter, [&] { return earliest_ == batch_index; });
}

// The last block is kept for the earliest task, whose blocks never wait to be written.
bool Sequencer::may_take_block(std::uint64_t batch_index) const {
  const std::size_t available = free_blocks_.size() + most_blocks_ - blocks_.size();
  return available > (batch_index == earliest_ ? 0 : 1);
}

OutputBlock& Sequencer::take_block(Worker& worker, std::uint64_t batch_index) {
  Lock lock(mutex_);
  Waiter waiter{.wants_block = true};
  sleep(lock, worker, batch_index, waiter, [&] { return may_take_block(batch_index); });
  if (free_blocks_.empty()) {
    const MemorySpace space = blocks_.size() < pinned_blocks_ ? MemorySpace::kPinned : MemorySpace::kHost;
    free_blocks_.push_back(&blocks_.emplace_back(OutputBlock{Buffer(engine_, space)}));
  }
  // The block that this worker filled last may still be in its cache.
  const auto own = std::ranges::find(free_blocks_, worker.id, &OutputBlock::last_worker);
  if (own != free_blocks_.end()) std::iter_swap(own, free_blocks_.end() - 1);
  OutputBlock& block = *free_blocks_.back();
  free_blocks_.pop_back();
  block.last_worker = worker.id;
  block.is_encoded = false;
  wake_for_block();
  return block;
}

void Sequencer::wake_for_block() {
  const auto first = std::ranges::find_if(waiters_, [](const auto& entry) { return entry.second->wants_block; });
  if (first != waiters_.end() && may_take_block(first->first)) first->second->wake.notify_one();
}

void Sequencer::free_block(OutputBlock& block) {
  free_blocks_.push_back(&block);
  wake_for_block();
}

void Sequencer::give_back(OutputBlock& block) {
  const Lock lock(mutex_);
  free_block(block);
}

Sequencer::TaskOutput& Sequencer::output_of(std::uint64_t batch_index) {
  if (batch_index - earliest_ >= outputs_.size()) outputs_.resize(batch_index - earliest_ + 1);
  return outputs_[batch_index - earliest_];
}

void Sequencer::enqueue(std::uint64_t batch_index, OutputBlock& block) {
  const Lock lock(mutex_);
  block.keeps_order ? output_of(batch_index).blocks.push_back(&block) : unordered_.push_back(&block);
}

void Sequencer::release(Worker& worker, OutputBlock& block) {
  Lock lock(mutex_);
  block.is_encoded = true;
  write_due_blocks(lock, worker);
}

void Sequencer::end_task(Worker& worker, std::uint64_t batch_index) {
  Lock lock(mutex_);
  output_of(batch_index).has_ended = true;
  write_due_blocks(lock, worker);
}

// Takes the next block that can be written out of its queue, and passes over the tasks that have no more.
OutputBlock* Sequencer::next_due_block() {
  while (!outputs_.empty() && earliest_ < failed_index_) {
    std::vector<OutputBlock*>& blocks = outputs_.front().blocks;
    if (!blocks.empty() && blocks.front()->is_encoded) {
      OutputBlock* block = blocks.front();
      blocks.erase(blocks.begin());
      return block;
    }
    if (!blocks.empty() || !outputs_.front().has_ended) break;
    outputs_.pop_front();
    const auto next = waiters_.find(++earliest_);
    if (next != waiters_.end() && next->second->step == nullptr) next->second->wake.notify_one();
  }
  const auto ready = std::ranges::find_if(unordered_, &OutputBlock::is_encoded);
  if (ready == unordered_.end() || earliest_ >= failed_index_) return nullptr;
  OutputBlock* block = *ready;
  unordered_.erase(ready);
  return block;
}

// One thread writes at a time, since a file system takes only one write to a file at a time anyway.
void Sequencer::write_due_blocks(Lock& lock, Worker& worker) {
  if (std::exchange(is_writing_, true)) return;
  while (OutputBlock* block = next_due_block()) {
    lock.unlock();
    try {
      const Worker::Timing timing(worker, Stage::kWrite);
      const SerialSection serial(worker);
      block->target->append(block->encoded);
      lock.lock();
    } catch (...) {
      lock.lock();
      fail_locked(earliest_, std::current_exception());
    }
    free_block(*block);
  }
  is_writing_ = false;
}

}  // namespace saltjoin
