// Runs tasks on all workers. Each task has a batch_index: its output leaves in the order of batch_indexs, and of
// several failures, that of the lowest batch_index is the one that is thrown.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <string_view>

#include "runtime/worker.hpp"

namespace saltjoin {

class WorkerPool;

struct Task {
  WorkerPool& pool;
  Worker& worker;
  std::uint64_t batch_index;

  [[nodiscard]] Lane& lane() const { return worker.lane(); }
  [[nodiscard]] Worker::Timing time(Stage stage) const { return {worker, stage}; }

  // Ends the task, by an exception, if an earlier one has failed. So do the calls that wait.
  void check() const;
  // Runs `action` after those of all lower batch_indexs. If one task of a round calls it, all must.
  void in_turn(const std::function<void()>& action) const;
  // Room for at least `least` bytes of the target's text; commit() says how many were written. They are sent when
  // their block is full, or the task ends.
  [[nodiscard]] std::span<char> room(Target& target, std::size_t least, std::size_t block_bytes) const;
  void commit(std::size_t bytes) const { worker.filling->room = worker.filling->room.subspan(bytes); }
  void send() const;
};

struct Round {
  unsigned width = 1;
  std::function<bool(Worker&)> claim;  // One call at a time; false if there is no task for that worker.
  std::function<void(Task&)> work;     // Runs in a scope of the lane's arena.
  std::function<void()> on_failure;    // Ends a claim that may be waiting.
};

class WorkerPool {
 public:
  WorkerPool(Engine& engine, unsigned threads, std::size_t batch_bytes);

  [[nodiscard]] unsigned size() const { return static_cast<unsigned>(workers_.size()); }
  Worker& worker(unsigned id) { return workers_[id]; }

  // Returns when all tasks have ended and their output is written.
  void run(const Round& round);
  void on_each_worker(const std::function<void(Task&)>& work);

 private:
  friend struct Task;
  using Lock = std::unique_lock<std::mutex>;

  struct Write {
    Target* target;
    std::string_view bytes;
    OutBlock* block;
  };
  struct Outbox {
    std::vector<Write> writes;
    bool has_ended = false;
  };

  void serve(Worker& worker);
  void fail(std::uint64_t batch_index);
  void wait(Lock& lock, const Task& task, const std::function<bool()>& is_ready);
  Outbox& outbox(std::uint64_t batch_index);
  void write_what_is_due(Lock& lock, Worker& worker);

  std::deque<Worker> workers_;
  const Round* round_ = nullptr;

  std::mutex claim_mutex_;
  std::uint64_t next_batch_index_ = 0;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t turn_ = 0;
  std::uint64_t oldest_ = 0;
  std::deque<Outbox> outboxes_;  // From the oldest batch_index on.
  bool is_writing_ = false;
  std::atomic<std::uint64_t> failed_batch_index_ = 0;
  std::exception_ptr failure_;
};

// Who works through a list: the whole pool, or one task on its own.
class Executor {
 public:
  explicit Executor(WorkerPool& pool) : pool_(pool) {}
  explicit Executor(Task& task) : pool_(task.pool), solo_(&task) {}

  // For work between lists.
  [[nodiscard]] Worker& leader() const { return solo_ != nullptr ? solo_->worker : pool_.worker(0); }
  void for_each(std::size_t count, const std::function<void(Task&, std::size_t)>& work) const;
  [[nodiscard]] std::unique_ptr<Index> index(Engine& engine, std::span<const RowPage> pages, std::uint32_t width,
                                             const KeyPlan& key) const;

 private:
  WorkerPool& pool_;
  Task* solo_ = nullptr;
};

}  // namespace saltjoin
