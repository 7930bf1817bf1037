#include "typed/decode_ahead.hpp"

#include <algorithm>

namespace saltjoin {

DecodeAhead::DecodeAhead(std::size_t groups, unsigned threads, std::uint64_t bytes, Open open)
    : groups_(groups), most_queues_(threads + 1), queue_bytes_(bytes / most_queues_), open_(std::move(open)) {
  while (threads_.size() < std::min<std::size_t>(threads, groups)) threads_.emplace_back([this] { serve(); });
}

DecodeAhead::~DecodeAhead() {
  const std::lock_guard lock(mutex_);
  is_ending_ = true;
  has_free_queue_.notify_all();
  for (Queue& queue : queues_) queue.has_space.notify_one();
}

void DecodeAhead::serve() {
  for (std::unique_lock lock(mutex_);;) {
    has_free_queue_.wait(lock, [&] { return is_ending_ || queues_.size() < most_queues_; });
    const std::size_t group = first_group_ + queues_.size();
    if (is_ending_ || group == groups_) return;
    Queue& queue = queues_.emplace_back();
    lock.unlock();
    try {
      decode(group, queue);
    } catch (...) {
      queue.failure = std::current_exception();
    }
    lock.lock();
    queue.has_ended = true;
    has_batch_.notify_one();
  }
}

void DecodeAhead::decode(std::size_t group, Queue& queue) {
  const std::unique_ptr<BatchReader> reader = open_(group);
  queue.was_skipped = reader == nullptr;
  while (std::unique_ptr<TypedBatch> batch = reader == nullptr ? nullptr : reader->next()) {
    std::unique_lock lock(mutex_);
    queue.bytes += batch->bytes;
    queue.batches.push_back(std::move(batch));
    if (group == first_group_) has_batch_.notify_one();
    // Once the queue is full, the thread sleeps until half of it is free, so that it seldom changes places with a
    // worker.
    if (queue.bytes > queue_bytes_)
      queue.has_space.wait(lock, [&] { return is_ending_ || queue.bytes <= queue_bytes_ / 2; });
    if (is_ending_) return;
  }
}

std::optional<DecodeAhead::Piece> DecodeAhead::next() {
  std::unique_lock lock(mutex_);
  if (first_group_ == groups_) return std::nullopt;
  has_batch_.wait(lock,
                  [&] { return !queues_.empty() && (queues_.front().has_ended || !queues_.front().batches.empty()); });
  Queue& queue = queues_.front();
  Piece piece{first_group_};
  if (!queue.batches.empty()) {
    piece.batch = std::move(queue.batches.front());
    queue.batches.pop_front();
    queue.bytes -= piece.batch->bytes;
    if (queue.bytes <= queue_bytes_ / 2) queue.has_space.notify_one();
    return piece;
  }
  if (queue.failure) std::rethrow_exception(queue.failure);
  piece.was_skipped = queue.was_skipped;
  queues_.pop_front();
  ++first_group_;
  has_free_queue_.notify_one();
  return piece;
}

}  // namespace saltjoin
