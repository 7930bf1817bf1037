// Rows that wait, as records, in one partition or many.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "exec/operator.hpp"
#include "storage/spill_store.hpp"

namespace saltjoin {

struct StoredPage {
  BlobRange range;
  std::uint32_t rows = 0;
  std::uint32_t batch_index = 0;
};

// A view of pages, which lasts as long as their stores.
struct PageList {
  std::uint32_t width = 0;
  RowCount rows = 0;
  std::uint64_t bytes = 0;
  std::vector<StoredPage> pages;

  void add(StoredPage page);
  void add(const PageList& other);
  // Consecutive page_lists that each satisfy `fits`, or have one page.
  [[nodiscard]] std::vector<PageList> cut(const std::function<bool(RowCount rows, std::uint64_t bytes)>& fits) const;
  // Reads what is on disk into `room`.
  std::vector<RowPage> fetch(Worker& worker, Buffer& room) const;
  // Batch by batch, in order.
  void read(const Executor& executor, std::size_t batch_bytes, const Consumer& consumer) const;
};

class PartitionedRows {
 public:
  PartitionedRows(Run& run, std::uint32_t width, std::uint32_t partitions);

  // Any worker may call these three. With one partition, `routes` may be null.
  void add(Task& task, const Rows& rows, const std::uint32_t* routes = nullptr);
  // Each row goes to its key's home, or anywhere if the key is null.
  void add_by_key(Task& task, const Rows& rows, const KeyPlan& key, std::uint64_t seed);
  [[nodiscard]] PageList size_so_far();

  [[nodiscard]] std::uint32_t partitions() const { return static_cast<std::uint32_t>(page_lists_.size()); }
  [[nodiscard]] const PageList& page_list(std::uint32_t partition = 0) const { return page_lists_[partition]; }
  // Puts the rows of a stream that was in order back into that order.
  void restore_order();

 private:
  Run& run_;
  SpillStore shelf_;
  std::mutex mutex_;
  std::vector<PageList> page_lists_;
  std::atomic<RowCount> routed_rows_ = 0;
};

// A page_list with an index over its key.
class IndexedRows {
 public:
  IndexedRows(Run& run, const Executor& executor, const PageList& page_list, const KeyPlan& key)
      : room_(run.engine),
        index_(executor.index(run.engine, page_list.fetch(executor.leader(), room_), page_list.width, key)) {}

  [[nodiscard]] const Index& index() const { return *index_; }

 private:
  Buffer room_;
  std::unique_ptr<Index> index_;
};

}  // namespace saltjoin
