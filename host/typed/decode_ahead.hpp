// Decodes several row groups at once, each on a thread of its own, and hands out their batches in order. A row group
// can only be decoded from its start, and is far too large for one task, whose output must wait for all earlier ones.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "typed/arrow_module.hpp"

namespace saltjoin {

class DecodeAhead {
 public:
  // Gives null for a row group that need not be read. The threads call it side by side.
  using Open = std::function<std::unique_ptr<BatchReader>(std::size_t group)>;

  struct Piece {
    std::size_t group = 0;
    std::unique_ptr<TypedBatch> batch;  // Null: the row group has ended.
    bool was_skipped = false;
  };

  // Its batches take up to about `bytes` while they wait.
  DecodeAhead(std::size_t groups, unsigned threads, std::uint64_t bytes, Open open);
  ~DecodeAhead();

  // None after the last row group. What a thread has thrown is thrown here, after the batches that came before it.
  std::optional<Piece> next();

 private:
  struct Queue {
    std::deque<std::unique_ptr<TypedBatch>> batches;
    std::uint64_t bytes = 0;
    bool has_ended = false;
    bool was_skipped = false;
    std::exception_ptr failure;
    std::condition_variable has_space;
  };

  void serve();
  void decode(std::size_t group, Queue& queue);

  const std::size_t groups_;
  const std::size_t most_queues_;
  const std::uint64_t queue_bytes_;
  const Open open_;

  std::mutex mutex_;
  std::condition_variable has_batch_;
  std::condition_variable has_free_queue_;
  std::size_t first_group_ = 0;  // That of the first queue.
  std::deque<Queue> queues_;
  bool is_ending_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace saltjoin
