// The threads of a run. They last as long as the run does, and work in rounds: each claims the next task until there
// are no more. A task's batch index is its number in that order, and the Sequencer orders its effects by it.
//
// A GPU has fewer lanes than a large machine has cores. Only the workers with a lane then take tasks that use the
// engine, and the others take the host work that those tasks hand over, such as compressing and sorting.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <stop_token>
#include <thread>
#include <vector>

#include "runtime/sequencer.hpp"
#include "runtime/worker.hpp"

namespace saltjoin {

class WorkerPool;

class Cancelled : public Error {
 public:
  Cancelled() : Error(Status::kFailed, "the job was cancelled") {}
};

// A task throws this when no later row is wanted. Its own output is still written, and the round then throws it too.
struct EnoughRows : std::exception {};

// How a task's text reaches its target.
enum class Delivery : std::uint8_t {
  kInOrder,   // In the order of batch indexes.
  kAnyOrder,  // As soon as the target is free.
  kDirect,    // At once, since no other task writes to that target meanwhile.
};

class Task {
 public:
  Task(WorkerPool& its_pool, Worker& its_worker) : pool(its_pool), worker(its_worker) {}

  [[nodiscard]] Lane& lane() const { return worker.lane(); }
  [[nodiscard]] Worker::Timing time(Stage stage) const { return {worker, stage}; }

  // Ends the task, by an exception, if an earlier one has failed. So do the calls that wait.
  void check() const;
  // Runs `step` after those of all earlier tasks. If one task of a round calls it, all must, once.
  void in_turn(const std::function<void()>& step) const;
  void wait_for_earlier_tasks() const;

  // Space for at least `least` bytes of the target's text; commit() says how many were written. They are sent when
  // their block is full, or the task ends.
  [[nodiscard]] std::span<char> output_space(Target& target, Delivery delivery, std::size_t least,
                                             std::size_t block_bytes);
  void commit(std::size_t bytes) { block_->unused = block_->unused.subspan(bytes); }
  void send();

  WorkerPool& pool;
  Worker& worker;
  std::uint64_t batch_index = 0;

 private:
  OutputBlock* block_ = nullptr;
  Delivery delivery_ = Delivery::kInOrder;
};

struct Round {
  std::size_t width = 1;               // The most workers that are of use.
  std::function<bool(Worker&)> claim;  // Called by one worker at a time; false if there is no task for that worker.
  std::function<void(Task&)> work;     // Runs in a scope of the lane's arena.
  std::function<void()> on_failure;    // Ends a claim that may be waiting.
  bool uses_engine = true;
};

struct PoolSize {
  unsigned threads = 1;
  unsigned lanes = 1;  // Workers 0 to lanes - 1 have one.
  unsigned output_blocks = 2;
  unsigned pinned_output_blocks = 2;
};

class WorkerPool {
 public:
  WorkerPool(Engine& engine, PoolSize size, std::size_t batch_bytes, std::stop_token stop);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  [[nodiscard]] unsigned threads() const { return size_.threads; }
  [[nodiscard]] unsigned lanes() const { return size_.lanes; }
  Worker& worker(unsigned id) { return workers_[id]; }

  // Returns when all tasks have ended and their output is written. The calling thread is worker 0.
  void run(const Round& round);
  void on_each_lane(const std::function<void(Task&)>& work);
  // For a task: lets a worker without a lane do `work` before the round ends. If none is free, the task does it now.
  void hand_over(Task& task, std::function<void(Worker&)> work);

  // The time in which several workers ran, less what each did while the others could not.
  [[nodiscard]] Worker::Clock::duration parallel_time() const { return parallel_time_; }

 private:
  friend class Task;
  using Lock = std::unique_lock<std::mutex>;

  struct HostWork {
    std::uint64_t batch_index;
    std::function<void(Worker&)> work;
  };

  void start_thread(unsigned id);
  void serve(Worker& worker);
  void take_tasks(Worker& worker);
  void run_task(Task& task);

  const PoolSize size_;
  const std::stop_token stop_;
  std::deque<Worker> workers_;
  Sequencer sequencer_;
  Worker::Clock::duration parallel_time_{};

  std::mutex claim_mutex_;
  std::uint64_t next_batch_index_ = 0;

  std::mutex mutex_;
  std::deque<std::condition_variable> wake_;  // For each worker.
  std::vector<std::thread> threads_;          // For each worker but the first, once it has been needed.
  const Round* round_ = nullptr;
  std::vector<char> has_round_;
  std::vector<HostWork> host_work_;  // For each worker, what it has been handed.
  std::vector<unsigned> spare_;      // Idle workers without a lane.
  unsigned busy_ = 0;
  bool is_ending_ = false;
};

// Works through lists of items: with the whole pool, or within one task that is already running.
class Executor {
 public:
  using Work = std::function<void(Task&, std::size_t item)>;

  explicit Executor(WorkerPool& pool) : pool_(pool) {}
  explicit Executor(Task& task) : pool_(task.pool), task_(&task) {}

  // The worker that runs between lists.
  [[nodiscard]] Worker& leader() const { return task_ != nullptr ? task_->worker : pool_.worker(0); }
  void for_each(std::size_t count, const Work& work) const { run(count, work, true); }
  // For work that does not use the engine, and so can have all threads.
  void for_each_on_host(std::size_t count, const Work& work) const { run(count, work, false); }
  [[nodiscard]] std::unique_ptr<Index> index(Engine& engine, std::span<const RowPage> pages, IndexPlan plan,
                                             const ConditionPlan& conditions = {}) const;

 private:
  void run(std::size_t count, const Work& work, bool uses_engine) const;

  WorkerPool& pool_;
  Task* task_ = nullptr;
};

}  // namespace saltjoin
