#include "storage/partitioned_rows.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/batches.hpp"

namespace saltjoin {
namespace {

RowPage read_page(Worker& worker, const StoredPage& page, std::uint32_t width, char* to) {
  const char* record = page.range.fetch(worker, to + std::size_t{kRecordStartBytes} * page.rows).data;
  for (std::size_t row = 0, rows = page.rows; row < rows; ++row) {
    store_unaligned(to + kRecordStartBytes * row, static_cast<std::uint32_t>(record - to));
    for (std::uint32_t cell = 0; cell < width; ++cell) read_cell(record);
  }
  return {{to, page.size(), MemorySpace::kHost}, page.rows};
}

}  // namespace

void PageList::add(StoredPage page) {
  rows += page.rows;
  bytes += page.size();
  pages.push_back(page);
}

void PageList::add(const PageList& other) {
  for (const StoredPage page : other.pages) add(page);
}

std::vector<PageList> PageList::cut(const std::function<bool(RowCount, std::uint64_t)>& fits) const {
  std::vector<PageList> page_lists;
  for (const StoredPage page : pages) {
    if (page_lists.empty() || !fits(page_lists.back().rows + page.rows, page_lists.back().bytes + page.size())) {
      page_lists.push_back({width});
    }
    page_lists.back().add(page);
  }
  return page_lists;
}

std::size_t PageList::bytes_on_disk() const {
  std::size_t total = 0;
  for (const StoredPage& page : pages) total += page.range.is_on_disk() ? page.size() : 0;
  return total;
}

std::vector<RowPage> PageList::fetch(Worker& worker, Buffer& buffer) const {
  char* next = bytes_on_disk() == 0 ? nullptr : buffer.reserve(bytes_on_disk());
  std::vector<RowPage> fetched;
  fetched.reserve(pages.size());
  for (const StoredPage& page : pages) {
    if (page.range.is_on_disk()) {
      fetched.push_back(read_page(worker, page, width, std::exchange(next, next + page.size())));
    } else {
      fetched.push_back({page.range.fetch(worker, nullptr), page.rows});
    }
  }
  return fetched;
}

std::vector<RowPage> PageList::fetch_to_device(Worker& worker, Buffer& buffer) const {
  char* next = bytes_on_disk() == 0 ? nullptr : buffer.reserve(bytes_on_disk());
  std::vector<RowPage> fetched;
  fetched.reserve(pages.size());
  for (const StoredPage& page : pages) {
    RowPage own = PageList{width, page.rows, page.size(), {page}}.fetch(worker, worker.scratch)[0];
    if (page.range.is_on_disk()) {
      worker.lane().copy(own.bytes, next, MemorySpace::kDevice);
      own.bytes = {std::exchange(next, next + page.size()), page.size(), MemorySpace::kDevice};
    }
    fetched.push_back(own);
  }
  return fetched;
}

void PageList::read(const Executor& executor, std::size_t batch_bytes, const Consumer& consumer) const {
  const std::vector<PageList> batches = cut([&](RowCount /*rows*/, std::uint64_t size) { return size <= batch_bytes; });
  executor.for_each(batches.size(), [&](Task& task, std::size_t batch) {
    const auto timing = task.time(Stage::kPartition);
    consumer(task, task.lane().load(batches[batch].fetch(task.worker, task.worker.input), width));
  });
}

PartitionedRows::PartitionedRows(Runtime& runtime, std::uint32_t width, std::uint32_t partitions)
    : runtime_(runtime), width_(width), store_(runtime), page_lists_(partitions, PageList{width}) {
  if (partitions == 1 || runtime.engine.device_bytes() || !Slabs::are_reused(runtime, partitions)) return;
  while (own_stores_.size() < partitions) own_stores_.push_back(std::make_unique<SpillStore>(runtime, partitions));
}

void PartitionedRows::keep_apart(Worker& worker, const Packed& packed, std::span<BlobRange> ranges) {
  for (std::uint32_t partition = 0; partition < own_stores_.size(); ++partition) {
    const RowPage page = packed.page(partition);
    if (page.rows == 0) continue;
    ranges[partition] = {own_stores_[partition]->put_in_memory(worker, page.bytes), 0,
                         static_cast<std::uint32_t>(page.bytes.size)};
  }
}

void PartitionedRows::keep_together(Worker& worker, const Packed& packed, std::span<BlobRange> ranges) {
  std::vector<std::uint32_t> left;
  for (std::uint32_t partition = 0; partition < partitions(); ++partition) {
    if (packed.parts[partition].rows != 0 && ranges[partition].blob == nullptr) left.push_back(partition);
  }
  if (left.empty()) return;
  const Blob* blob = store_.put_in_memory(worker, packed.bytes);
  for (const std::uint32_t partition : left) {
    const Bytes page = packed.page(partition).bytes;
    ranges[partition] = {blob, static_cast<std::uint32_t>(page.data - packed.bytes.data),
                         static_cast<std::uint32_t>(page.size)};
  }
  if (blob != nullptr) return;

  // The pages may lie in this buffer already.
  char* const records = worker.scratch.reserve(packed.bytes.size);
  const char* const pages = pages_on_host(worker, packed, width_);
  std::uint32_t size = 0;
  for (const std::uint32_t partition : left) {
    BlobRange& range = ranges[partition];
    const std::uint32_t offsets = kRecordStartBytes * packed.parts[partition].rows;
    memmove(records + size, pages + range.offset + offsets, range.size -= offsets);
    range.offset = std::exchange(size, size + range.size);
  }
  blob = &store_.put_on_disk(worker, {records, size});
  for (const std::uint32_t partition : left) ranges[partition].blob = blob;
}

void PartitionedRows::add(Task& task, const Batch& rows, const std::uint32_t* routes) {
  const auto timing = task.time(partitions() == 1 ? Stage::kIndex : Stage::kPartition);
  pack_rows(runtime_.budget, task.lane(), rows, routes, partitions(), [&](const Packed& packed) {
    std::vector<BlobRange> ranges(partitions());
    keep_apart(task.worker, packed, ranges);
    keep_together(task.worker, packed, ranges);
    const std::lock_guard lock(mutex_);
    for (std::uint32_t partition = 0; partition < partitions(); ++partition) {
      if (const std::uint32_t count = packed.parts[partition].rows; count != 0) {
        page_lists_[partition].add({ranges[partition], count, static_cast<std::uint32_t>(task.batch_index)});
      }
    }
  });
}

void PartitionedRows::release(std::uint32_t partition) {
  if (!own_stores_.empty()) own_stores_[partition].reset();
}

void PartitionedRows::add_by_key(Task& task, const Batch& rows, const KeyPlan& key, std::uint64_t seed) {
  if (partitions() == 1) return add(task, rows);
  const auto timing = task.time(Stage::kPartition);
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  const Spread spread{partitions(), 1, seed, routed_rows_.fetch_add(rows.count)};
  add(task, rows, lane.route(rows, key, nullptr, spread, {}));
}

PageList PartitionedRows::size_so_far() {
  const std::lock_guard lock(mutex_);
  PageList size{page_lists_[0].width};
  for (const PageList& page_list : page_lists_) {
    size.rows += page_list.rows;
    size.bytes += page_list.bytes;
  }
  return size;
}

void PartitionedRows::restore_order() {
  for (PageList& page_list : page_lists_) std::ranges::stable_sort(page_list.pages, {}, &StoredPage::batch_index);
}

IndexedRows::IndexedRows(Runtime& runtime, const Executor& executor, const PageList& page_list, const KeyPlan& key,
                         const ConditionPlan& conditions, bool may_copy_records)
    : buffer_(runtime.engine, runtime.engine.device_bytes() ? MemorySpace::kDevice : MemorySpace::kHost) {
  pages_ = runtime.engine.device_bytes() ? page_list.fetch_to_device(executor.leader(), buffer_)
                                         : page_list.fetch(executor.leader(), buffer_);
  index_ = executor.index(runtime.engine, pages_,
                          {.width = page_list.width, .key = key, .may_copy_records = may_copy_records}, conditions);
}

bool IndexedRows::read_unmarked(const Executor& executor, std::uint32_t width, const Consumer& consumer) const {
  std::optional<std::vector<const char*>> records = index_->unmarked_records();
  if (!records) return false;
  std::ranges::sort(*records, std::less());
  executor.for_each(pages_.size(), [&](Task& task, std::size_t page) {
    const Bytes bytes = pages_[page].bytes;
    const std::span own(std::ranges::lower_bound(*records, bytes.data, std::less()),
                        std::ranges::lower_bound(*records, bytes.data + bytes.size, std::less()));
    if (own.empty()) return;
    Batch rows{static_cast<std::uint32_t>(own.size()), {}};
    std::vector<const char*> places(own.begin(), own.end());
    while (rows.width() < width) {
      Cell* const cells = task.lane().arena().take<Cell>(rows.count);
      std::ranges::transform(places, cells, [](const char*& at) { return read_cell(at); });
      rows.columns.push_back(cells);
    }
    consumer(task, rows);
  });
  return true;
}

}  // namespace saltjoin
