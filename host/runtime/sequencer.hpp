// Puts the effects of tasks that run side by side back into the order of their batch indexes: steps that must run in
// turn, blocks of output, and failures. Of several failures, the one of the lowest index counts, so neither the output
// nor the error depends on timing.
//
// No thread sleeps just to do its own small step. Whichever thread gets there first also does the steps and the writes
// that are due after its own, and wakes only the threads whose wait has ended.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/fs/target.hpp"
#include "runtime/worker.hpp"

namespace saltjoin {

// Ends a task because one with a lower batch index has failed.
struct Overtaken : std::exception {};

// Output text on its way to a target.
struct OutputBlock {
  Buffer text;
  Target* target = nullptr;
  bool keeps_order = true;
  std::span<char> unused;  // While it is being filled, the rest of `text`.
  std::string compressed;
  std::string_view encoded;  // What the target made of the text; it lies in `text` or `compressed`.
  bool is_encoded = false;
  unsigned last_worker = 0;
};

class Sequencer {
 public:
  // At most `most_blocks` blocks exist, and the first `pinned_blocks` of them are pinned.
  Sequencer(Engine& engine, unsigned most_blocks, unsigned pinned_blocks)
      : engine_(engine), most_blocks_(most_blocks), pinned_blocks_(pinned_blocks) {}

  // Starts again from batch index 0. `on_failure` is called with each failure that is the earliest so far.
  void begin_round(std::function<void()> on_failure);
  // Throws the round's failure, if it has one.
  void end_round();

  void fail(std::uint64_t batch_index, std::exception_ptr failure);
  // Lets this task finish and no later one. The reason stands in place of any fault that those have met.
  void stop_after(std::uint64_t batch_index, std::exception_ptr reason);
  [[nodiscard]] bool has_failed() const { return failed_index_ != kNone; }
  // Throws Overtaken if the task is no longer wanted. So does each call that waits.
  void check(std::uint64_t batch_index) const;

  // Runs `step` after those of all lower indexes, perhaps on another thread. All tasks of the round must call it once.
  void in_turn(Worker& worker, std::uint64_t batch_index, const std::function<void()>& step);
  // Waits until all tasks with lower indexes have ended.
  void wait_for_earlier(Worker& worker, std::uint64_t batch_index);

  // Waits for a free block. The earliest task always gets one.
  OutputBlock& take_block(Worker& worker, std::uint64_t batch_index);
  void give_back(OutputBlock& block);
  // enqueue() fixes the block's place in the output, and release() lets it be written once it is encoded.
  void enqueue(std::uint64_t batch_index, OutputBlock& block);
  void release(Worker& worker, OutputBlock& block);
  void end_task(Worker& worker, std::uint64_t batch_index);

 private:
  using Lock = std::unique_lock<std::mutex>;
  static constexpr std::uint64_t kNone = ~std::uint64_t{0};

  // A task that sleeps.
  struct Waiter {
    std::condition_variable wake;
    const std::function<void()>* step = nullptr;  // Set while it waits for its turn.
    bool step_is_running = false;
    bool wants_block = false;
  };
  struct TaskOutput {
    std::vector<OutputBlock*> blocks;
    bool has_ended = false;
  };

  void fail_locked(std::uint64_t batch_index, std::exception_ptr failure);
  void sleep(Lock& lock, Worker& worker, std::uint64_t batch_index, Waiter& waiter, const std::function<bool()>& ready);
  void run_due_steps(Lock& lock);
  TaskOutput& output_of(std::uint64_t batch_index);
  OutputBlock* next_due_block();
  void write_due_blocks(Lock& lock, Worker& worker);
  void free_block(OutputBlock& block);
  void wake_for_block();
  [[nodiscard]] bool may_take_block(std::uint64_t batch_index) const;

  Engine& engine_;
  const unsigned most_blocks_;
  const unsigned pinned_blocks_;

  std::mutex mutex_;
  std::map<std::uint64_t, Waiter*> waiters_;
  std::uint64_t turn_ = 0;
  std::uint64_t earliest_ = 0;      // The lowest index whose output is not all written.
  std::deque<TaskOutput> outputs_;  // From `earliest_` on.
  std::deque<OutputBlock*> unordered_;
  bool is_writing_ = false;
  std::deque<OutputBlock> blocks_;
  std::vector<OutputBlock*> free_blocks_;
  std::atomic<std::uint64_t> failed_index_ = kNone;
  std::exception_ptr failure_;
  std::function<void()> on_failure_;
};

}  // namespace saltjoin
