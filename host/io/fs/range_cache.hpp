// Hides the latency of an object store: fetches large ranges of an input's objects, several at once and before they are
// read, and keeps them in a bounded cache from which the least recently used leaves first.
//
// The objects are laid end to end, so a reader that goes from one to the next finds that one fetched too, however small
// they are. A reader's window grows as it goes on, so a look at the first rows costs one request.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "io/fs/file.hpp"
#include "io/fs/object_store.hpp"
#include "io/fs/transfer_budget.hpp"

namespace saltjoin {

class RangeCache {
 public:
  RangeCache(ObjectStore& store, std::span<const ObjectInfo> objects, const TransferBudget& budget);
  ~RangeCache();

  // Many threads may call these at once.
  void read(std::size_t object, std::uint64_t offset, std::span<char> to, Access access);
  void prefetch(std::size_t object, std::uint64_t offset, std::uint64_t size);

 private:
  struct Range;
  using RangePointer = std::shared_ptr<Range>;

  [[nodiscard]] std::size_t object_at(std::uint64_t position) const;
  [[nodiscard]] RangePointer range_at(std::uint64_t position) const;
  [[nodiscard]] std::uint64_t end_of_gap(std::uint64_t position) const;
  [[nodiscard]] bool has_room_ahead(std::uint64_t own_bytes) const;
  RangePointer request(std::uint64_t begin, std::uint64_t end);
  RangePointer request_around(std::uint64_t position);
  void evict_oldest();
  void note_read(Range& range, Access access);
  std::shared_ptr<char[]> new_buffer(std::size_t bytes);
  void fetch_requested(const std::stop_token& stop);

  ObjectStore& store_;
  std::span<const ObjectInfo> objects_;
  std::vector<std::uint64_t> starts_;  // The position of each object, and then the end of the last.
  std::size_t capacity_;
  std::size_t range_bytes_;

  std::mutex spare_mutex_;
  std::vector<std::unique_ptr<char[]>> spare_;

  std::mutex mutex_;
  std::map<std::uint64_t, RangePointer> ranges_;  // By their ends. They do not overlap.
  std::list<Range*> by_use_;                      // The least recently used first.
  std::uint64_t held_bytes_ = 0;
  std::uint64_t unread_bytes_ = 0;  // Of the ranges that nobody has read from yet.
  std::deque<std::weak_ptr<Range>> requested_;
  std::size_t idle_fetchers_ = 0;
  std::condition_variable_any has_requests_;
  std::vector<std::jthread> fetchers_;
};

}  // namespace saltjoin
