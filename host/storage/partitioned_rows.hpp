// Rows that wait for a later phase, as pages of records in one partition or many. They spill if they must.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "row/record.hpp"
#include "runtime/batches.hpp"
#include "storage/spill_store.hpp"

namespace saltjoin {

// On disk a page is only its records. Their offsets are found again when it is read.
struct StoredPage {
  BlobRange range;
  std::uint32_t rows = 0;
  std::uint32_t batch_index = 0;

  // Once it has been fetched.
  [[nodiscard]] std::size_t size() const {
    return range.size + (range.is_on_disk() ? std::size_t{kRecordStartBytes} * rows : 0);
  }
};

// A list of stored pages. It owns none, and is valid as long as the PartitionedRows that they came from.
struct PageList {
  std::uint32_t width = 0;
  RowCount rows = 0;
  std::uint64_t bytes = 0;
  std::vector<StoredPage> pages;

  void add(StoredPage page);
  void add(const PageList& other);
  // Cuts it into consecutive lists that each satisfy `fits`, or have one page.
  [[nodiscard]] std::vector<PageList> cut(const std::function<bool(RowCount rows, std::uint64_t bytes)>& fits) const;
  // Once they have been fetched.
  [[nodiscard]] std::size_t bytes_on_disk() const;
  // Reads what is on disk into `buffer`.
  std::vector<RowPage> fetch(Worker& worker, Buffer& buffer) const;
  // The same for a buffer on the device. The host holds only one page at a time, in the worker's scratch buffer.
  std::vector<RowPage> fetch_to_device(Worker& worker, Buffer& buffer) const;
  // Hands the rows to the consumer, a batch at a time, with batch indexes in the order of the pages.
  void read(const Executor& executor, std::size_t batch_bytes, const Consumer& consumer) const;
};

class PartitionedRows {
 public:
  PartitionedRows(Runtime& runtime, std::uint32_t width, std::uint32_t partitions);

  // Any worker may call these three. With one partition, `routes` may be null.
  void add(Task& task, const Batch& rows, const std::uint32_t* routes = nullptr);
  // Each row goes to its key's home, or anywhere if the key is null.
  void add_by_key(Task& task, const Batch& rows, const KeyPlan& key, std::uint64_t seed);
  [[nodiscard]] PageList size_so_far();

  [[nodiscard]] std::uint32_t partitions() const { return static_cast<std::uint32_t>(page_lists_.size()); }
  [[nodiscard]] const PageList& page_list(std::uint32_t partition = 0) const { return page_lists_[partition]; }
  // Sorts the pages by the batch index of the task that added them.
  void restore_order();
  // Says that a partition's pages will not be read again. Any worker may call this, once for each partition.
  void release(std::uint32_t partition);

 private:
  // These store pages, and set their ranges. The second takes those that the first has left.
  void keep_apart(Worker& worker, const Packed& packed, std::span<BlobRange> ranges);
  void keep_together(Worker& worker, const Packed& packed, std::span<BlobRange> ranges);

  Runtime& runtime_;
  std::uint32_t width_;
  SpillStore store_;
  // With ample host memory each partition has a store of its own, which can be freed before the others.
  std::vector<std::unique_ptr<SpillStore>> own_stores_;
  std::mutex mutex_;
  std::vector<PageList> page_lists_;
  std::atomic<RowCount> routed_rows_ = 0;
};

// Stored rows with an index over their key.
class IndexedRows {
 public:
  IndexedRows(Runtime& runtime, const Executor& executor, const PageList& page_list, const KeyPlan& key,
              const ConditionPlan& conditions = {}, bool may_copy_records = false);

  [[nodiscard]] const Index& index() const { return *index_; }
  // Hands over the rows whose key has no mark, as PageList::read() does. False if the index cannot list them.
  bool read_unmarked(const Executor& executor, std::uint32_t width, const Consumer& consumer) const;

 private:
  Buffer buffer_;  // For the pages that were on disk. It is in the engine's memory, where the index's share counts it.
  std::vector<RowPage> pages_;
  std::unique_ptr<Index> index_;
};

}  // namespace saltjoin
