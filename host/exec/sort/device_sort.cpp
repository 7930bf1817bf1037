#include "exec/sort/device_sort.hpp"

#include <algorithm>
#include <utility>

#include "row/record.hpp"

namespace saltjoin {

DeviceSort::DeviceSort(Runtime& runtime, SortKey key, std::uint32_t width, std::optional<std::uint64_t> limit,
                       Consumer overflow)
    : runtime_(runtime),
      key_(key),
      width_(width),
      limit_(limit.value_or(~RowCount{0})),
      overflow_(std::move(overflow)),
      piles_(runtime.pool.lanes()) {}

void DeviceSort::add(Task& task, const Batch& rows) {
  const auto timing = task.time(Stage::kSort);
  store(task, rows);
  // A sort takes many calls of the device, so a small pile is left to grow.
  if (const Pile& pile = piles_[task.worker.id]; pile.rows / 4 > limit_ && pile.bytes > runtime_.budget.page_bytes) {
    drain(task, std::bind_front(&DeviceSort::store, this));
  }
}

// These pages stay on the device, so they may be larger than others.
void DeviceSort::store(Task& task, const Batch& rows) {
  for (std::uint32_t first = 0; first < rows.count;) {
    const Arena::Scope scope(task.lane().arena());
    const Packed packed = task.lane().pack(rows.slice(first, rows.count), nullptr, 1, 2 * runtime_.budget.page_bytes);
    first += packed.rows;
    keep(task, packed.page(0));
  }
}

void DeviceSort::keep(Task& task, RowPage page) {
  Pile& pile = piles_[task.worker.id];
  if (pile.memory == nullptr) pile.memory = std::make_unique<Slabs>(runtime_, MemorySpace::kDevice, piles_.size());
  pile.pages.push_back(page);
  pile.rows += page.rows;
  pile.bytes += page.bytes.size;
  const bool may_grow = pile.rows < Engine::kMostIndexRows / 2 / piles_.size() &&
                        pile.memory->reserve(page.rows * Engine::kSortBytesPerRow);
  char* const copy = may_grow ? pile.memory->take(page.bytes.size) : nullptr;
  if (copy == nullptr) return overflow(task);
  task.lane().copy(page.bytes, copy, MemorySpace::kDevice);
  pile.pages.back().bytes.data = copy;
}

void DeviceSort::overflow(Task& task) {
  has_overflowed_ = true;
  drain(task, overflow_);
}

DeviceSort::Sorted DeviceSort::sort(Task& task, const Pile& pile) const {
  if (pile.rows == 0) return {};
  const auto timing = task.time(Stage::kSort);
  const Budget& budget = runtime_.budget;
  // A line is no longer than its record without the key, so a batch of usual rows fits one block of output.
  const std::uint64_t line_bytes =
      divide_up(pile.bytes, pile.rows) - kRecordStartBytes - key_.texts - key_.positions + 1;
  const RowCount batch_rows = std::clamp<RowCount>(budget.block_bytes / line_bytes, 1, budget.slice_rows(width_));
  return {runtime_.engine.sort(task.lane(), pile.pages, width_, key_), std::min(pile.rows, limit_),
          static_cast<std::uint32_t>(batch_rows)};
}

void DeviceSort::drain(Task& task, const Consumer& consumer) {
  const Pile pile = std::exchange(piles_[task.worker.id], {});
  const Sorted sorted = sort(task, pile);
  hand_over(task, sorted, 0, sorted.rows, consumer);
}

void DeviceSort::hand_over(Task& task, const Sorted& sorted, RowCount first, RowCount end, const Consumer& consumer) {
  for (; first < end; first += sorted.batch_rows) {
    task.check();
    const Arena::Scope scope(task.lane().arena());
    const auto count = static_cast<std::uint32_t>(std::min<RowCount>(sorted.batch_rows, end - first));
    consumer(task, sorted.records->read(task.lane(), first, count));
  }
}

bool DeviceSort::close() {
  if (has_overflowed_) {
    runtime_.pool.on_each_lane([&](Task& task) { overflow(task); });
    return false;
  }
  for (const Pile& pile : piles_) {
    whole_.pages.insert(whole_.pages.end(), pile.pages.begin(), pile.pages.end());
    whole_.rows += pile.rows;
    whole_.bytes += pile.bytes;
  }
  Executor(runtime_.pool).for_each(1, [&](Task& task, std::size_t /*item*/) { sorted_ = all_ = sort(task, whole_); });
  return true;
}

RowCount DeviceSort::keep_distinct(DistinctRule rule) {
  if (all_.rows == 0) return 0;
  Executor(runtime_.pool).for_each(1, [&](Task& task, std::size_t /*item*/) {
    const auto timing = task.time(Stage::kSort);
    sorted_.records = all_.records->distinct(task.lane(), rule);
  });
  sorted_.rows = sorted_.records->rows();
  return all_.rows - sorted_.rows;
}

void DeviceSort::keep_all() { sorted_ = all_; }

Consumer DeviceSort::without_key(const Consumer& consumer) const {
  return [this, &consumer](Task& task, const Batch& rows) {
    consumer(task, {rows.count, {rows.columns.begin() + key_.texts + key_.positions, rows.columns.end()}});
  };
}

void DeviceSort::read_with_key(const Consumer& consumer, bool overlaps) const {
  const std::size_t batches = divide_up(sorted_.rows, sorted_.batch_rows);
  Executor(runtime_.pool).for_each(batches, [&](Task& task, std::size_t batch) {
    const RowCount first = batch * sorted_.rows / batches - (overlaps && batch != 0 ? 1 : 0);
    const auto count = static_cast<std::uint32_t>((batch + 1) * sorted_.rows / batches - first);
    const Arena::Scope scope(task.lane().arena());
    consumer(task, sorted_.records->read(task.lane(), first, count));
  });
}

void DeviceSort::read(const Consumer& consumer) const { read_with_key(without_key(consumer)); }

void DeviceSort::read_share(Task& task, std::size_t share, std::size_t shares, const Consumer& consumer) const {
  hand_over(task, sorted_, share * sorted_.rows / shares, (share + 1) * sorted_.rows / shares, without_key(consumer));
}

}  // namespace saltjoin
