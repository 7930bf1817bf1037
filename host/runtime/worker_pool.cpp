#include "runtime/worker_pool.hpp"

#include <algorithm>
#include <limits>
#include <thread>

namespace saltjoin {
namespace {

constexpr std::uint64_t kNoBatchIndex = std::numeric_limits<std::uint64_t>::max();

struct Overtaken : std::exception {};

}  // namespace

void Task::check() const {
  if (batch_index >= pool.failed_batch_index_) throw Overtaken();
}

void Task::in_turn(const std::function<void()>& action) const {
  WorkerPool::Lock lock(pool.mutex_);
  pool.wait(lock, *this, [&] { return pool.turn_ == batch_index; });
  lock.unlock();
  action();
  lock.lock();
  ++pool.turn_;
  pool.changed_.notify_all();
}

std::span<char> Task::room(Target& target, std::size_t least, std::size_t block_bytes) const {
  if (const OutBlock* block = worker.filling; block != nullptr) {
    if (block->target == &target && block->room.size() >= least) return block->room;
    send();
  }
  {
    // The oldest task's blocks never wait to be written, so this ends.
    const auto find = [&] { return std::ranges::find(worker.out, false, &OutBlock::is_queued); };
    WorkerPool::Lock lock(pool.mutex_);
    pool.wait(lock, *this, [&] { return find() != worker.out.end(); });
    worker.filling = find();
  }
  const std::size_t size = std::max(least, block_bytes);
  worker.filling->target = &target;
  return worker.filling->room = {worker.filling->text.reserve(size), size};
}

void Task::send() const {
  OutBlock* block = std::exchange(worker.filling, nullptr);
  if (block == nullptr || block->room.data() == block->text.data()) return;
  const auto timing = time(Stage::kCompress);
  const std::string_view bytes = block->target->encode({block->text.data(), block->room.data()}, block->encoded);
  WorkerPool::Lock lock(pool.mutex_);
  block->is_queued = true;
  pool.outbox(batch_index).writes.push_back({block->target, bytes, block});
  pool.write_what_is_due(lock, worker);
}

WorkerPool::WorkerPool(Engine& engine, unsigned threads, std::size_t batch_bytes) {
  for (unsigned id = 0; id < threads; ++id) workers_.emplace_back(engine, batch_bytes, id);
}

void WorkerPool::run(const Round& round) {
  round_ = &round;
  next_batch_index_ = turn_ = oldest_ = 0;
  failed_batch_index_ = kNoBatchIndex;
  outboxes_.clear();
  {
    std::vector<std::jthread> threads;
    for (unsigned id = 1; id < std::min(round.width, size()); ++id) {
      threads.emplace_back([this, id] { serve(workers_[id]); });
    }
    serve(workers_[0]);
  }
  for (Worker& worker : workers_) worker.settle_counts();
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void WorkerPool::on_each_worker(const std::function<void(Task&)>& work) {
  std::vector<char> has_run(size());
  run({size(), [&](Worker& worker) { return std::exchange(has_run[worker.id], 1) == 0; }, work});
}

void WorkerPool::serve(Worker& worker) {
  for (OutBlock& block : worker.out) block.is_queued = false;
  worker.filling = nullptr;
  Task task{*this, worker, 0};
  try {
    for (;;) {
      {
        const auto timing = task.time(Stage::kWait);
        const std::lock_guard lock(claim_mutex_);
        task.batch_index = next_batch_index_++;
        if (failed_batch_index_ != kNoBatchIndex || !round_->claim(worker)) {
          --next_batch_index_;
          return;
        }
      }
      const Arena::Scope scope(worker.lane().arena());
      round_->work(task);
      task.send();
      Lock lock(mutex_);
      outbox(task.batch_index).has_ended = true;
      write_what_is_due(lock, worker);
    }
  } catch (...) {
    const Lock lock(mutex_);
    fail(task.batch_index);
  }
}

void WorkerPool::fail(std::uint64_t batch_index) {
  if (batch_index >= failed_batch_index_) return;
  failed_batch_index_ = batch_index;
  failure_ = std::current_exception();
  if (round_->on_failure) round_->on_failure();
  changed_.notify_all();
}

void WorkerPool::wait(Lock& lock, const Task& task, const std::function<bool()>& is_ready) {
  if (!is_ready()) {
    const auto timing = task.time(Stage::kWait);
    changed_.wait(lock, [&] { return task.batch_index >= failed_batch_index_ || is_ready(); });
  }
  task.check();
}

WorkerPool::Outbox& WorkerPool::outbox(std::uint64_t batch_index) {
  if (batch_index - oldest_ >= outboxes_.size()) outboxes_.resize(batch_index - oldest_ + 1);
  return outboxes_[batch_index - oldest_];
}

// Whoever comes first writes for all, so that no worker sleeps just to write its own block.
void WorkerPool::write_what_is_due(Lock& lock, Worker& worker) {
  if (std::exchange(is_writing_, true)) return;
  while (!outboxes_.empty() && oldest_ < failed_batch_index_) {
    Outbox& due = outboxes_.front();
    if (due.writes.empty()) {
      if (!due.has_ended) break;
      outboxes_.pop_front();
      ++oldest_;
      continue;
    }
    const Write write = due.writes.front();
    due.writes.erase(due.writes.begin());
    lock.unlock();
    try {
      const Worker::Timing timing(worker, Stage::kWrite);
      write.target->append(write.bytes);
      lock.lock();
    } catch (...) {
      lock.lock();
      fail(oldest_);
    }
    write.block->is_queued = false;
    changed_.notify_all();
  }
  is_writing_ = false;
}

void Executor::for_each(std::size_t count, const std::function<void(Task&, std::size_t)>& work) const {
  if (solo_ != nullptr) {
    for (std::size_t item = 0; item < count; ++item) {
      solo_->check();
      const Arena::Scope scope(solo_->lane().arena());
      work(*solo_, item);
    }
    return;
  }
  std::size_t claimed = 0;
  pool_.run({static_cast<unsigned>(std::min<std::size_t>(count, pool_.size())),
             [&](Worker& /*worker*/) { return claimed++ < count; }, [&](Task& task) { work(task, task.batch_index); }});
}

std::unique_ptr<Index> Executor::index(Engine& engine, std::span<const RowPage> pages, std::uint32_t width,
                                       const KeyPlan& key) const {
  const Parallel parallel{solo_ != nullptr ? 1 : pool_.size(), [&](std::size_t count, const auto& work) {
                            for_each(count, [&](Task& task, std::size_t item) {
                              const auto timing = task.time(Stage::kIndex);
                              work(item);
                            });
                          }};
  const Worker::Timing timing(leader(), Stage::kIndex);
  const Arena::Scope scope(leader().lane().arena());
  return engine.index(leader().lane(), pages, width, key, parallel);
}

}  // namespace saltjoin
