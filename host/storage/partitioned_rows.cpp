#include "storage/partitioned_rows.hpp"

#include <algorithm>

#include "runtime/batches.hpp"

namespace saltjoin {

void PageList::add(StoredPage page) {
  rows += page.rows;
  bytes += page.range.size;
  pages.push_back(page);
}

void PageList::add(const PageList& other) {
  for (const StoredPage page : other.pages) add(page);
}

std::vector<PageList> PageList::cut(const std::function<bool(RowCount, std::uint64_t)>& fits) const {
  std::vector<PageList> page_lists;
  for (const StoredPage page : pages) {
    if (page_lists.empty() || !fits(page_lists.back().rows + page.rows, page_lists.back().bytes + page.range.size)) {
      page_lists.push_back({width});
    }
    page_lists.back().add(page);
  }
  return page_lists;
}

std::vector<RowPage> PageList::fetch(Worker& worker, Buffer& buffer) const {
  std::size_t disk_bytes = 0;
  for (const StoredPage& page : pages) disk_bytes += page.range.is_on_disk() ? page.range.size : 0;
  char* next = disk_bytes == 0 ? nullptr : buffer.reserve(disk_bytes);
  std::vector<RowPage> fetched;
  fetched.reserve(pages.size());
  for (const StoredPage& page : pages) {
    fetched.push_back({page.range.fetch(worker, next), page.rows});
    if (page.range.is_on_disk()) next += page.range.size;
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
    : runtime_(runtime), store_(runtime), page_lists_(partitions, PageList{width}) {}

void PartitionedRows::add(Task& task, const Rows& rows, const std::uint32_t* routes) {
  const auto timing = task.time(partitions() == 1 ? Stage::kIndex : Stage::kPartition);
  pack_rows(runtime_.budget, task.lane(), rows, routes, partitions(), [&](const Packed& packed) {
    const Blob& blob = store_.put(task.worker, packed.bytes);
    const std::lock_guard lock(mutex_);
    std::uint32_t start = 0;
    for (std::uint32_t partition = 0; partition < partitions(); ++partition) {
      const auto [end, count] = packed.parts[partition];
      if (count != 0)
        page_lists_[partition].add({{&blob, start, end - start}, count, static_cast<std::uint32_t>(task.batch_index)});
      start = end;
    }
  });
}

void PartitionedRows::add_by_key(Task& task, const Rows& rows, const KeyPlan& key, std::uint64_t seed) {
  if (partitions() == 1) return add(task, rows);
  const auto timing = task.time(Stage::kPartition);
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  const Spread spread{partitions(), 1, seed, routed_rows_.fetch_add(rows.count)};
  add(task, rows, lane.route(lane.probe(rows, key, nullptr, Mark::kNo), spread, {}));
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

}  // namespace saltjoin
