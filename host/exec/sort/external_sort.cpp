#include "exec/sort/external_sort.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace saltjoin {

namespace {

// Under a small limit a small buffer stays in cache, and gives an early cutoff.
std::size_t run_bytes_for(const Budget& budget, std::optional<std::uint64_t> limit) {
  constexpr std::uint64_t kSmallLimit = 1024;
  constexpr std::size_t kSmallRunBytes = 1 << 20;
  return limit && *limit <= kSmallLimit ? std::min(budget.sort_run_bytes, kSmallRunBytes) : budget.sort_run_bytes;
}

}  // namespace

ExternalSort::ExternalSort(Runtime& runtime, std::optional<std::uint64_t> limit)
    : runtime_(runtime),
      limit_(limit),
      run_bytes_(run_bytes_for(runtime.budget, limit)),
      block_bytes_(std::max<std::size_t>(runtime.budget.sort_run_bytes / 1024, 128)),
      blob_bytes_(32 * block_bytes_),
      buffers_(runtime.pool.threads(), WorkerBuffer{Buffer(runtime.engine, MemorySpace::kHost)}),
      store_(std::make_unique<SpillStore>(runtime)) {}

std::span<char> ExternalSort::entry_space(Task& task, std::size_t least) {
  constexpr std::size_t kFirstBytes = 64 << 10;
  WorkerBuffer& buffer = buffers_[task.worker.id];
  if (buffer.used + least > run_bytes_ &&
      !(shrink_to_limit(task.worker, buffer) && buffer.used + least <= run_bytes_)) {
    if (task.pool.lanes() == task.pool.threads()) {
      end_run(task.worker, buffer);
    } else {
      // The lane goes on with a new buffer while a worker without one sorts this.
      auto full = std::make_shared<WorkerBuffer>(WorkerBuffer{buffer.entries, std::exchange(buffer.used, 0)});
      buffer.entries.release();
      task.pool.hand_over(task, [this, full](Worker& worker) { end_run(worker, *full); });
    }
  }
  const std::size_t size =
      std::max(buffer.used + least <= kFirstBytes ? std::min(kFirstBytes, run_bytes_) : run_bytes_, least);
  return {buffer.entries.reserve(size, buffer.used) + buffer.used, size - buffer.used};
}

void ExternalSort::commit(Worker& worker, std::size_t bytes) {
  WorkerBuffer& buffer = buffers_[worker.id];
  if (!buffer.cutoff) {
    buffer.used += bytes;
    return;
  }
  char* const start = buffer.entries.data();
  for (std::size_t next = buffer.used, end = next + bytes; next < end;) {
    const Entry entry(start + next);
    const std::size_t size = entry.bytes().size();
    if (entry.key() < *buffer.cutoff) {
      memmove(start + buffer.used, start + next, size);
      buffer.used += size;
    }
    next += size;
  }
}

void ExternalSort::add(Task& task, std::string_view key, std::string_view payload) {
  const std::size_t size = kEntryHeadBytes + key.size() + payload.size();
  check_record_size(size);
  char* to = write_entry_head(entry_space(task, size).data(), static_cast<std::uint32_t>(key.size()),
                              static_cast<std::uint32_t>(payload.size()));
  std::ranges::copy(payload, std::ranges::copy(key, to).out);
  commit(task.worker, size);
}

// Gives the buffer's entries in order, up to the limit.
SortedRange ExternalSort::sort_buffer(Worker& worker, WorkerBuffer& buffer) const {
  constexpr std::size_t kBytesAhead = 2048;
  const Worker::Timing timing(worker, Stage::kSort);
  const std::string_view entries(buffer.entries.data(), buffer.used);
  buffer.offsets.clear();
  for (std::size_t offset = 0; offset < entries.size(); offset += Entry(&entries[offset]).bytes().size()) {
    prefetch(entries.data() + offset + kBytesAhead);
    buffer.offsets.push_back(offset);
  }
  sort_entries(entries, buffer.offsets);
  if (limit_ && buffer.offsets.size() > *limit_) {
    buffer.cutoff = Entry(&entries[buffer.offsets[*limit_]]).key();
    buffer.offsets.resize(*limit_);
  }
  return {entries.data(), buffer.offsets};
}

// Top-N: drops the entries beyond the limit. False if that does not free half of the buffer.
bool ExternalSort::shrink_to_limit(Worker& worker, WorkerBuffer& buffer) const {
  if (!limit_ || *limit_ > buffer.used / (2 * kEntryHeadBytes)) return false;
  sort_buffer(worker, buffer);
  std::ranges::sort(buffer.offsets);
  buffer.used = 0;
  for (const std::uint64_t offset : buffer.offsets) {
    const std::string_view entry = Entry(buffer.entries.data() + offset).bytes();
    memmove(buffer.entries.data() + buffer.used, entry.data(), entry.size());
    buffer.used += entry.size();
  }
  return buffer.used <= run_bytes_ / 2;
}

void ExternalSort::end_run(Worker& worker, WorkerBuffer& buffer) {
  if (buffer.used == 0) return;
  const Worker::Timing timing(worker, Stage::kSort);
  SortedRun run = store_run(worker, sort_buffer(worker, buffer), *store_);
  const std::lock_guard lock(mutex_);
  bytes_ += std::exchange(buffer.used, 0);
  if (run.empty()) return;
  index_bytes_ += index_bytes(run);
  runs_.push_back(std::move(run));
  while (index_bytes_ > runtime_.budget.sort_index_bytes && block_bytes_ < runtime_.budget.sort_run_bytes)
    double_blocks();
}

void ExternalSort::RunBlock::append(BlobRange piece) {
  size += piece.size;
  if (!pieces.empty() && pieces.back().blob == piece.blob) {
    pieces.back().size += piece.size;
  } else {
    pieces.push_back(piece);
  }
}

std::size_t ExternalSort::index_bytes(const SortedRun& run) {
  std::size_t bytes = run.capacity() * sizeof(RunBlock);
  for (const RunBlock& block : run) bytes += block.first_key.capacity() + 2 * sizeof(BlobRange) * block.pieces.size();
  return bytes;
}

// Doubles the size of the runs' blocks. Fewer first keys then stay in memory, but fewer runs can be merged at once.
void ExternalSort::double_blocks() {
  block_bytes_ = 2 * block_bytes_;
  index_bytes_ = 0;
  for (SortedRun& run : runs_) {
    SortedRun doubled;
    for (RunBlock& block : run) {
      if (!doubled.empty() && doubled.back().size < block_bytes_ / 4 * 3) {
        for (const BlobRange piece : block.pieces) doubled.back().append(piece);
      } else {
        doubled.push_back(std::move(block));
      }
    }
    doubled.shrink_to_fit();
    run = std::move(doubled);
    index_bytes_ += index_bytes(run);
  }
}

ExternalSort::SortedRun ExternalSort::store_run(Worker& worker, const SortedRange& range, SpillStore& store) const {
  SortedRun run;
  Block blob;
  std::size_t capacity = 0;
  std::size_t block_left = 0;
  for (std::size_t next = 0; next < range.size();) {
    if (const std::size_t wanted = std::max(blob_bytes_, range[next].bytes().size()); wanted > capacity) {
      blob = allocate_host(capacity = wanted);
    }
    // A block may go on from one blob into the next. These are the offsets at which this blob's pieces begin.
    std::vector<std::uint32_t> starts;
    if (block_left != 0) starts.push_back(0);
    std::size_t size = 0;
    for (; next < range.size() && size + range[next].bytes().size() <= capacity; ++next) {
      range.prefetch_after(next);
      const Entry entry = range[next];
      if (block_left == 0) {
        run.push_back({std::string(entry.key())});
        starts.push_back(static_cast<std::uint32_t>(size));
        block_left = block_bytes_;
      }
      block_left -= std::min(block_left, entry.bytes().size());
      size = copy_over(blob.get() + size, cell_of(entry.bytes())) - blob.get();
    }
    const Blob& kept = store.put(worker, {blob.get(), size});
    const std::span blocks = std::span(run).last(starts.size());
    starts.push_back(static_cast<std::uint32_t>(size));
    for (std::size_t at = 0; at < blocks.size(); ++at)
      blocks[at].append({&kept, starts[at], starts[at + 1] - starts[at]});
  }
  run.shrink_to_fit();
  return run;
}

// Cuts the keys into ranges to merge. Each reads up to one extra block of every run, so it holds several times that.
std::vector<ExternalSort::Bound> ExternalSort::bounds_of(std::span<const SortedRun> runs) const {
  std::vector<const RunBlock*> blocks;
  for (const SortedRun& run : runs) {
    for (const RunBlock& block : run) blocks.push_back(&block);
  }
  std::ranges::sort(blocks, {}, &RunBlock::first_key);
  const std::size_t range_bytes =
      std::min(std::max<std::size_t>(4 * runs.size(), 32) * block_bytes_, 2 * runtime_.budget.sort_run_bytes);
  std::vector<Bound> bounds{nullptr};
  std::size_t bytes = 0;
  for (const RunBlock* block : blocks) {
    if (bytes >= range_bytes) {
      bounds.push_back(&block->first_key);
      bytes = 0;
    }
    bytes += block->size;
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
    for (const RunBlock& block : parts.back()) bytes += block.size;
  }

  WorkerBuffer& buffer = buffers_[worker.id];
  SortedRange range{buffer.entries.reserve(bytes)};
  buffer.offsets.clear();
  std::size_t size = 0;
  for (const std::span<const RunBlock> part : parts) {
    if (part.empty()) continue;
    std::size_t offset = size;
    RunBlock whole;
    for (const RunBlock& block : part) {
      for (const BlobRange piece : block.pieces) whole.append(piece);
    }
    for (const BlobRange piece : whole.pieces) {
      char* to = buffer.entries.data() + size;
      if (const Bytes fetched = piece.fetch(worker, to); fetched.data != to)
        std::copy_n(fetched.data, fetched.size, to);
      size += piece.size;
    }
    // Only the first block can hold entries below the range, and only the last entries above it.
    std::optional<Entry> below;
    for (; low != nullptr && offset < size && Entry(range.buffer + offset).key() < *low;
         offset += below->bytes().size()) {
      below = Entry(range.buffer + offset);
    }
    if (below && (!range.previous || range.previous->key() < below->key())) range.previous = below;
    const std::size_t last_block = high == nullptr ? size : size - part.back().size;
    for (; offset < size; offset += Entry(range.buffer + offset).bytes().size()) {
      if (offset >= last_block && Entry(range.buffer + offset).key() >= *high) break;
      buffer.offsets.push_back(offset);
    }
  }
  if (runs.size() > 1) sort_entries({range.buffer, size}, buffer.offsets);
  range.offsets = buffer.offsets;
  return range;
}

void ExternalSort::reduce_runs() {
  const std::size_t fan_in = std::max<std::size_t>(2 * runtime_.budget.sort_run_bytes / block_bytes_, 2);
  while (runs_.size() > fan_in) {
    auto store = std::make_unique<SpillStore>(runtime_);
    std::vector<SortedRun> longer;
    for (std::size_t first = 0; first < runs_.size(); first += fan_in) {
      const auto runs = std::span(runs_).subspan(first, std::min(fan_in, runs_.size() - first));
      const std::vector<Bound> bounds = bounds_of(runs);
      std::vector<SortedRun> parts(bounds.size() - 1);
      Executor(runtime_.pool).for_each_on_host(parts.size(), [&](Task& task, std::size_t part) {
        parts[part] = store_run(task.worker, merge_range(task.worker, runs, bounds[part], bounds[part + 1]), *store);
      });
      SortedRun& run = longer.emplace_back();
      for (SortedRun& part : parts) std::ranges::move(part, std::back_inserter(run));
    }
    runs_ = std::move(longer);
    store_ = std::move(store);
  }
}

void ExternalSort::close() {
  std::vector<WorkerBuffer*> unsorted;
  for (WorkerBuffer& buffer : buffers_) {
    if (buffer.used != 0) unsorted.push_back(&buffer);
  }
  Executor(runtime_.pool).for_each_on_host(unsorted.size(), [&](Task& task, std::size_t item) {
    end_run(task.worker, *unsorted[item]);
    unsorted[item]->entries.release();
  });
  reduce_runs();
  bounds_ = bounds_of(runs_);
}

void ExternalSort::merge_share(Task& task, std::size_t share, std::size_t shares, const Take& take) {
  const std::size_t ranges = bounds_.size() - 1;
  std::uint64_t wanted = limit_.value_or(~std::uint64_t{0});
  for (std::size_t at = share * ranges / shares; at < (share + 1) * ranges / shares && wanted != 0; ++at) {
    task.check();
    SortedRange range = merge_range(task.worker, runs_, bounds_[at], bounds_[at + 1]);
    range.offsets = range.offsets.first(std::min(range.size(), wanted));
    wanted -= range.size();
    if (range.size() != 0) take(task, range);
  }
}

// Only one task knows how many entries come before its own, so it takes them all if there is a limit.
void ExternalSort::merge(Workers workers, const Take& take) {
  const std::size_t shares = limit_ ? 1 : bounds_.size() - 1;
  const auto work = [&](Task& task, std::size_t share) { merge_share(task, share, shares, take); };
  const Executor pool(runtime_.pool);
  workers == Workers::kAll ? pool.for_each_on_host(shares, work) : pool.for_each(shares, work);
}

}  // namespace saltjoin
