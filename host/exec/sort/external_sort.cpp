#include "exec/sort/external_sort.hpp"

#include <algorithm>

namespace saltjoin {

constexpr std::size_t kBytesAhead = 2048;  // For a walk from one entry to the next.

ExternalSort::ExternalSort(Run& run)
    : run_(run),
      block_bytes_(std::max<std::size_t>(run.budget.sort_run_bytes / 1024, 128)),
      blob_bytes_(32 * block_bytes_),
      desks_(run.pool.size(), Desk{Buffer(run.engine)}),
      shelf_(std::make_unique<SpillStore>(run)) {}

std::span<char> ExternalSort::room(Worker& worker, std::size_t least) {
  constexpr std::size_t kFirstBytes = 64 << 10;
  Desk& desk = desks_[worker.id];
  const std::size_t run_bytes = run_.budget.sort_run_bytes;
  if (desk.used + least > run_bytes) end_run(worker);
  const std::size_t size =
      std::max(desk.used + least <= kFirstBytes ? std::min(kFirstBytes, run_bytes) : run_bytes, least);
  return {desk.entries.reserve(size, desk.used) + desk.used, size - desk.used};
}

void ExternalSort::add(Worker& worker, std::string_view key, std::string_view payload) {
  const std::size_t size = kEntryHeadBytes + key.size() + payload.size();
  check_record_size(size);
  char* to = write_entry_head(room(worker, size).data(), static_cast<std::uint32_t>(key.size()),
                              static_cast<std::uint32_t>(payload.size()));
  std::ranges::copy(payload, std::ranges::copy(key, to).out);
  commit(worker, size);
}

void ExternalSort::end_run(Worker& worker) {
  Desk& desk = desks_[worker.id];
  if (desk.used == 0) return;
  const Worker::Timing timing(worker, Stage::kSort);
  const std::string_view entries(desk.entries.data(), std::exchange(desk.used, 0));
  desk.offsets.clear();
  for (std::size_t offset = 0; offset < entries.size(); offset += Entry(&entries[offset]).bytes().size()) {
    prefetch(entries.data() + offset + kBytesAhead);
    desk.offsets.push_back(offset);
  }
  sort_entries(entries, desk.offsets);
  SortedRun run = shelve(worker, {entries.data(), desk.offsets}, *shelf_);
  const std::lock_guard lock(mutex_);
  index_bytes_ += index_bytes(run);
  runs_.push_back(std::move(run));
  if (index_bytes_ > run_.budget.sort_index_bytes && block_bytes_ < blob_bytes_) double_blocks();
}

std::size_t ExternalSort::index_bytes(const SortedRun& run) {
  std::size_t bytes = run.capacity() * sizeof(RunBlock);
  for (const RunBlock& block : run) bytes += block.first_key.capacity();
  return bytes;
}

// Fewer keys stay in memory, and fewer runs can be merged at once.
void ExternalSort::double_blocks() {
  block_bytes_ = 2 * block_bytes_;
  index_bytes_ = 0;
  for (SortedRun& run : runs_) {
    SortedRun doubled;
    for (RunBlock& block : run) {
      BlobRange* last = doubled.empty() ? nullptr : &doubled.back().range;
      if (last != nullptr && last->blob == block.range.blob && last->size < block_bytes_ / 4 * 3) {
        last->size += block.range.size;
      } else {
        doubled.push_back(std::move(block));
      }
    }
    doubled.shrink_to_fit();
    run = std::move(doubled);
    index_bytes_ += index_bytes(run);
  }
}

ExternalSort::SortedRun ExternalSort::shelve(Worker& worker, const SortedRange& range, SpillStore& shelf) const {
  constexpr std::size_t kLeastKeysPerBlock = 8;  // So that long keys do not all stay in memory.
  SortedRun run;
  Block blob;
  std::size_t capacity = 0;
  for (std::size_t next = 0; next < range.size();) {
    if (const std::size_t wanted =
            std::max(blob_bytes_, kLeastKeysPerBlock * range[next].key().size() + range[next].bytes().size());
        wanted > capacity) {
      blob = allocate_host(capacity = wanted);
    }
    const std::size_t first_block = run.size();
    std::size_t size = 0;
    for (std::size_t block_end = 0; next < range.size() && size + range[next].bytes().size() <= capacity; ++next) {
      range.prefetch_after(next);
      const Entry entry = range[next];
      if (size >= block_end) {
        run.push_back({std::string(entry.key()), {nullptr, static_cast<std::uint32_t>(size)}});
        block_end = size + std::max(block_bytes_.load(), kLeastKeysPerBlock * entry.key().size());
      }
      size = copy_over(blob.get() + size, cell_of(entry.bytes())) - blob.get();
      run.back().range.size = static_cast<std::uint32_t>(size) - run.back().range.offset;
    }
    const Blob& kept = shelf.put(worker, {blob.get(), size});
    for (RunBlock& block : std::span(run).subspan(first_block)) block.range.blob = &kept;
  }
  run.shrink_to_fit();
  return run;
}

// A range reads one block too many of each run, so it should hold several times as many.
std::vector<ExternalSort::Bound> ExternalSort::bounds_of(std::span<const SortedRun> runs) const {
  std::vector<const RunBlock*> blocks;
  for (const SortedRun& run : runs) {
    for (const RunBlock& block : run) blocks.push_back(&block);
  }
  std::ranges::sort(blocks, {}, &RunBlock::first_key);
  const std::size_t range_bytes =
      std::min(std::max<std::size_t>(4 * runs.size(), 32) * block_bytes_, 2 * run_.budget.sort_run_bytes);
  std::vector<Bound> bounds{nullptr};
  std::size_t bytes = 0;
  for (const RunBlock* block : blocks) {
    if (bytes >= range_bytes) {
      bounds.push_back(&block->first_key);
      bytes = 0;
    }
    bytes += block->range.size;
  }
  bounds.push_back(nullptr);
  return bounds;
}

SortedRange ExternalSort::merge_range(Worker& worker, std::span<const SortedRun> runs, Bound low, Bound high) {
  const Worker::Timing timing(worker, Stage::kSort);
  std::vector<std::span<const RunBlock>> parts;
  std::size_t bytes = 0;
  for (const SortedRun& run : runs) {
    const auto first_from = [&](const std::string& key) {
      return std::ranges::lower_bound(run, key, {}, &RunBlock::first_key);
    };
    auto first = low == nullptr ? run.begin() : first_from(*low);
    if (first != run.begin()) --first;
    parts.emplace_back(first, high == nullptr ? run.end() : first_from(*high));
    for (const RunBlock& block : parts.back()) bytes += block.range.size;
  }

  Desk& desk = desks_[worker.id];
  SortedRange range{desk.entries.reserve(bytes)};
  desk.offsets.clear();
  std::size_t size = 0;
  for (const std::span<const RunBlock> part : parts) {
    if (part.empty()) continue;
    std::size_t offset = size;
    for (auto block = part.begin(); block != part.end();) {
      BlobRange bytes_of_run = block->range;
      while (++block != part.end() && block->range.blob == bytes_of_run.blob) bytes_of_run.size += block->range.size;
      char* to = desk.entries.data() + size;
      if (const Bytes fetched = bytes_of_run.fetch(worker, to); fetched.data != to)
        std::copy_n(fetched.data, fetched.size, to);
      size += bytes_of_run.size;
    }
    // Only the first block can hold entries below the range, and only the last entries above it.
    std::optional<Entry> below;
    for (; low != nullptr && offset < size && Entry(range.buffer + offset).key() < *low;
         offset += below->bytes().size()) {
      below = Entry(range.buffer + offset);
    }
    if (below && (!range.previous || range.previous->key() < below->key())) range.previous = below;
    const std::size_t last_block = high == nullptr ? size : size - part.back().range.size;
    for (; offset < size; offset += Entry(range.buffer + offset).bytes().size()) {
      if (offset >= last_block && Entry(range.buffer + offset).key() >= *high) break;
      desk.offsets.push_back(offset);
    }
  }
  if (runs.size() > 1) sort_entries({range.buffer, size}, desk.offsets);
  range.offsets = desk.offsets;
  return range;
}

void ExternalSort::reduce_runs() {
  const std::size_t fan_in = std::max<std::size_t>(4 * run_.budget.sort_run_bytes / block_bytes_, 2);
  while (runs_.size() > fan_in) {
    auto shelf = std::make_unique<SpillStore>(run_);
    std::vector<SortedRun> longer;
    for (std::size_t first = 0; first < runs_.size(); first += fan_in) {
      const auto runs = std::span(runs_).subspan(first, std::min(fan_in, runs_.size() - first));
      const std::vector<Bound> bounds = bounds_of(runs);
      std::vector<SortedRun> parts(bounds.size() - 1);
      Executor(run_.pool).for_each(parts.size(), [&](Task& task, std::size_t part) {
        parts[part] = shelve(task.worker, merge_range(task.worker, runs, bounds[part], bounds[part + 1]), *shelf);
      });
      SortedRun& run = longer.emplace_back();
      for (SortedRun& part : parts) std::ranges::move(part, std::back_inserter(run));
    }
    runs_ = std::move(longer);
    shelf_ = std::move(shelf);
  }
}

void ExternalSort::close() {
  run_.pool.on_each_worker([&](Task& task) { end_run(task.worker); });
  reduce_runs();
}

void ExternalSort::merge(const Executor& executor, const Take& take, const std::function<bool()>& wanted) {
  const std::vector<Bound> bounds = bounds_of(runs_);
  executor.for_each(bounds.size() - 1, [&](Task& task, std::size_t part) {
    if (wanted && !wanted()) return;
    const SortedRange range = merge_range(task.worker, runs_, bounds[part], bounds[part + 1]);
    if (range.size() != 0) take(task, range);
  });
}

}  // namespace saltjoin
