#include "exec/window/sorted_blocks.hpp"

#include <algorithm>
#include <map>

#include "row/record.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kRowHeadBytes = 5;
constexpr std::size_t kMostBlockBytes = 64 << 10;
constexpr std::size_t kRecentBlocks = 6;  // The task's own, those at both ends of a frame, and their neighbours.

void note_start(std::optional<RowSpan>& starts, RowIndex row) { starts = {starts ? starts->begin : row, row}; }

}  // namespace

LoadedBlock::LoadedBlock(std::string bytes, RowIndex its_first, std::size_t operands)
    : first(its_first), bytes_(std::move(bytes)), operands_(operands) {
  for (const char* at = bytes_.data(); at != bytes_.data() + bytes_.size() - kSlackBytes;) {
    starts_.push_back(static_cast<RowStart>(*at));
    const char* const end = at + kRowHeadBytes + load_unaligned<std::uint32_t>(at + 1);
    at += kRowHeadBytes;
    for (std::size_t operand = 0; operand < operands; ++operand) cells_.push_back(read_cell(at));
    carried_.emplace_back(at, end);
    at = end;
  }
}

RowStart SortedBlocks::start_of(std::string_view key, std::optional<std::string_view> before) const {
  if (!before || !before->starts_with(leading_parts(key, node_.partition_keys))) return RowStart::kPartition;
  return before->starts_with(leading_parts(key, node_.keys.size())) ? RowStart::kNothing : RowStart::kPeers;
}

// Cuts the rows of one task into blocks.
class SortedBlocks::Writer {
 public:
  Writer(SortedBlocks& owner, Worker& worker)
      : store_(owner.store_),
        worker_(worker),
        block_bytes_(std::min(owner.runtime_.budget.batch_bytes, kMostBlockBytes)) {}

  void add(RowStart start, std::string_view record) {
    if (bytes_.empty()) blocks_.emplace_back();
    Block& block = blocks_.back();
    if (start == RowStart::kPartition) {
      note_start(block.partition_starts, block.rows.end);
      block.last_ranks = 0;
    }
    if (start != RowStart::kNothing) {
      note_start(block.peer_starts, block.rows.end);
      ++block.last_ranks;
    }
    ++block.rows.end;
    std::array<char, kRowHeadBytes> head{static_cast<char>(start)};
    store_unaligned(head.data() + 1, static_cast<std::uint32_t>(record.size()));
    if (bytes_.append(head.data(), head.size()).append(record).size() >= block_bytes_) end_block();
  }

  std::vector<Block> finish() {
    if (!bytes_.empty()) end_block();
    return std::move(blocks_);
  }

 private:
  void end_block() {
    blocks_.back().bytes = {&store_.put(worker_, {bytes_.data(), bytes_.size(), MemorySpace::kHost}), 0,
                            static_cast<std::uint32_t>(bytes_.size())};
    bytes_.clear();
  }

  SpillStore& store_;
  Worker& worker_;
  std::size_t block_bytes_;
  std::vector<Block> blocks_;
  std::string bytes_;
};

std::vector<SortedBlocks::Block> SortedBlocks::store_range(Worker& worker, const SortedRange& range) {
  Writer writer(*this, worker);
  for (std::size_t next = 0; next < range.size(); ++next) {
    range.prefetch_after(next);
    const std::optional<Entry> before = next == 0 ? range.previous : range[next - 1];
    writer.add(start_of(range[next].key(), before ? std::optional(before->key()) : std::nullopt),
               range[next].payload());
  }
  return writer.finish();
}

// The rows come from a device's sort, and overlap with those of the batch before.
std::vector<SortedBlocks::Block> SortedBlocks::store_batch(Task& task, const Batch& rows, SortKey key) {
  Writer writer(*this, task.worker);
  std::optional<std::string> before;
  for_each_on_host(runtime_.budget, task.worker, rows, [&](const HostRow& row) {
    std::string own;
    for (const Cell part : row.cells.first(key.texts)) append_sortable(own, part);
    const Cell last_key = row.cells[key.texts + key.positions - 1];
    if (before || task.batch_index == 0)
      writer.add(start_of(own, before), {last_key.data + last_key.size, row.record.end()});
    before = std::move(own);
  });
  return writer.finish();
}

void SortedBlocks::fill(RowSort& sort) {
  std::mutex mutex;
  std::map<std::uint64_t, std::vector<Block>> by_range;
  const auto keep = [&](const Task& task, std::vector<Block> blocks) {
    const std::lock_guard lock(mutex);
    by_range[task.batch_index] = std::move(blocks);
  };
  if (const DeviceSort* const sorted = sort.close_on_device()) {
    const Consumer store = [&](Task& task, const Batch& rows) {
      const auto timing = task.time(Stage::kSort);
      keep(task, store_batch(task, rows, sort.key()));
    };
    sorted->read_with_key(store, true);
  } else {
    sort.on_host().close();
    sort.on_host().merge(ExternalSort::Workers::kAll, [&](Task& task, const SortedRange& range) {
      const auto timing = task.time(Stage::kSort);
      keep(task, store_range(task.worker, range));
    });
  }
  for (const auto& [range, blocks] : by_range) blocks_.insert(blocks_.end(), blocks.begin(), blocks.end());
  pass_carries();
}

void SortedBlocks::pass_carries() {
  RowPlace carry;
  for (Block& block : blocks_) {
    block.carry = carry;
    block.rows = {carry.row, carry.row + block.rows.end};
    if (block.partition_starts) carry.partition.begin = carry.row + block.partition_starts->end;
    if (block.peer_starts) carry.peers.begin = carry.row + block.peer_starts->end;
    carry.dense_rank = block.last_ranks + (block.partition_starts ? 0 : carry.dense_rank);
    carry.row = block.rows.end;
  }
  carry.partition.end = carry.peers.end = carry.row;
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    block->carry.partition.end = carry.partition.end;
    block->carry.peers.end = carry.peers.end;
    if (block->partition_starts) carry.partition.end = block->rows.begin + block->partition_starts->begin;
    if (block->peer_starts) carry.peers.end = block->rows.begin + block->peer_starts->begin;
  }
}

std::size_t SortedBlocks::block_of(RowIndex row) const {
  return std::ranges::partition_point(blocks_, [row](const Block& block) { return block.rows.end <= row; }) -
         blocks_.begin();
}

bool SortedBlocks::is_inside_partition(std::size_t number) const {
  return !blocks_[number].partition_starts || blocks_[number].partition_starts->end == 0;
}

std::shared_ptr<const LoadedBlock> SortedBlocks::load(Worker& worker, std::size_t number) const {
  const Block& block = blocks_[number];
  std::string bytes(block.bytes.size + kSlackBytes, '\0');
  const Bytes stored = block.bytes.fetch(worker, bytes.data());
  if (stored.data != bytes.data()) std::copy_n(stored.data, stored.size, bytes.data());
  return std::make_shared<const LoadedBlock>(std::move(bytes), block.rows.begin, node_.operands.size());
}

std::vector<RowPlace> SortedBlocks::places_in(std::size_t number, const LoadedBlock& block) const {
  std::vector<RowPlace> places;
  RowPlace place = blocks_[number].carry;
  for (std::size_t row = 0; row < block.rows(); ++row, ++place.row) {
    if (block.start(row) == RowStart::kPartition) {
      place.partition.begin = place.row;
      place.dense_rank = 0;
    }
    if (block.start(row) != RowStart::kNothing) {
      place.peers.begin = place.row;
      ++place.dense_rank;
    }
    places.push_back(place);
  }
  for (std::size_t row = block.rows() - 1; row != 0; --row) {
    const RowPlace& after = places[row];
    places[row - 1].partition.end = block.start(row) == RowStart::kPartition ? after.row : after.partition.end;
    places[row - 1].peers.end = block.start(row) != RowStart::kNothing ? after.row : after.peers.end;
  }
  return places;
}

std::shared_ptr<const LoadedBlock> BlockReader::load(std::size_t number) {
  const auto known = std::ranges::find(recent_, blocks.rows_of(number).begin, &LoadedBlock::first);
  if (known != recent_.end()) {
    std::rotate(known, known + 1, recent_.end());
  } else {
    if (recent_.size() == kRecentBlocks) recent_.erase(recent_.begin());
    recent_.push_back(blocks.load(worker_, number));
  }
  return recent_.back();
}

}  // namespace saltjoin
