#include "output/partitioned_records.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "job/message.hpp"
#include "row/key/key.hpp"
#include "row/record.hpp"
#include "tables/partitions.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kSegmentBytes = 1 << 20;  // Smaller segments are written together.
constexpr std::size_t kMostChunkBytes = 1 << 20;

std::string_view take_cells(const char*& at, std::size_t count) {
  const char* const first = at;
  for (; count != 0; --count) read_cell(at);
  return {first, at};
}

template <typename Plain>
void append_plain(std::string& to, const Plain& value) {
  to.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string_view take_sized(std::string_view& from) {
  const std::string_view taken = from.substr(sizeof(std::size_t), load_unaligned<std::size_t>(from.data()));
  from.remove_prefix(sizeof(std::size_t) + taken.size());
  return taken;
}

// Numbers the keys of one block, by open addressing.
class BlockKeys {
 public:
  struct Key {
    std::string_view cells;
    std::size_t place = 0;  // First the size of its rows, and then where the next of them goes.
  };

  // Takes the first cells of a record. A null and an empty text are one partition, whose rows must stay in order.
  std::uint32_t number_of(const char*& at, std::size_t parts) {
    const char* const first = at;
    std::uint64_t hash = 0;
    bool has_flags = false;
    for (std::size_t part = 0; part < parts; ++part) {
      const Cell cell = read_cell(at);
      hash = hash_part(hash, cell);
      has_flags |= cell.flags != 0;
    }
    const std::string_view cells = has_flags ? without_flags(first, parts) : std::string_view(first, at);
    std::uint32_t& slot = slot_for(hash, cells);
    if (slot != 0) return slot - 1;
    keys.push_back({has_flags ? copies_.emplace_back(cells) : cells});
    hashes_.push_back(hash);
    slot = static_cast<std::uint32_t>(keys.size());
    if (2 * keys.size() > slots_.size()) grow();
    return static_cast<std::uint32_t>(keys.size() - 1);
  }

  std::vector<Key> keys;

 private:
  std::string_view without_flags(const char* at, std::size_t parts) {
    plain_.clear();
    for (; parts != 0; --parts) {
      Cell cell = read_cell(at);
      cell.flags = 0;
      plain_.resize(plain_.size() + packed_size(cell));
      copy_cell(write_cell_head(plain_.data() + plain_.size() - packed_size(cell), cell), cell);
    }
    return plain_;
  }

  std::uint32_t& slot_for(std::uint64_t hash, std::string_view cells) {
    for (std::size_t at = scale_hash(hash, slots_.size());; at = (at + 1) & (slots_.size() - 1)) {
      std::uint32_t& slot = slots_[at];
      if (slot == 0 || (hashes_[slot - 1] == hash && keys[slot - 1].cells == cells)) return slot;
    }
  }

  void grow() {
    slots_.assign(4 * slots_.size(), 0);
    for (std::uint32_t key = 0; key < keys.size(); ++key) slot_for(hashes_[key], keys[key].cells) = key + 1;
  }

  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(2048);  // 1 more than a key's number, or 0.
  std::vector<std::uint64_t> hashes_;
  std::string plain_;
  std::deque<std::string> copies_;
};

}  // namespace

std::string PartitionedRecords::folders_for(std::string_view cells) const {
  constexpr std::size_t kLongestName = 255;
  std::string folders;
  for (const char* at = cells.data(); const std::string& prefix : options_.prefixes) {
    const Cell value = read_cell(at);
    const std::size_t start = folders.size();
    folders += prefix;
    append_partition_value(folders, {value.data, value.size});
    if (folders.size() - start > kLongestName) {
      fail(fmt::format("{}: the folder {} would have a name of over {} bytes", printable(options_.name),
                       shown(folders.substr(start)), kLongestName));
    }
    folders += '/';
  }
  return folders;
}

// A counting sort. The result has, for each partition of the block, its key and its records, each after its size.
std::string_view PartitionedRecords::encode(std::string_view records, std::string& buffer) const {
  struct Row {
    std::string_view cells;
    std::uint32_t key;
  };
  // Keys are hashed in whole words, so they need slack.
  std::string padded;
  padded.reserve(records.size() + kSlackBytes);
  padded.append(records).append(kSlackBytes, '\0');
  BlockKeys block;
  std::vector<Row> rows;
  for (const char *at = padded.data(), *end = at + records.size(); at != end;) {
    const std::uint32_t key = block.number_of(at, options_.prefixes.size());
    block.keys[key].place += rows.emplace_back(Row{take_cells(at, options_.other_cells), key}).cells.size();
  }
  buffer.clear();
  for (auto& [cells, place] : block.keys) {
    append_plain(buffer, cells.size());
    buffer += cells;
    append_plain(buffer, place);
    const std::size_t start = buffer.size();
    buffer.resize(start + std::exchange(place, start));
  }
  for (const auto& [cells, key] : rows) {
    std::size_t& place = block.keys[key].place;
    place += cells.copy(buffer.data() + place, cells.size());
  }
  return buffer;
}

void PartitionedRecords::add_records(Partition& partition, std::string_view records) {
  std::vector<std::string>& chunks = partition.chunks;
  if (chunks.empty() || chunks.back().size() + records.size() + kSlackBytes > chunks.back().capacity()) {
    const std::size_t grown = chunks.empty() ? 0 : std::min(chunks.back().capacity() / 2 * 3, kMostChunkBytes);
    chunks.emplace_back().reserve(std::max(grown, records.size() + 4 * kSlackBytes));
    held_bytes_ += chunks.back().capacity() + 2 * sizeof(std::string);
  }
  chunks.back() += records;
}

void PartitionedRecords::append(std::string_view encoded) {
  while (!encoded.empty()) {
    const std::string_view key = take_sized(encoded);
    auto known = by_key_.find(key);
    if (known == by_key_.end()) known = by_key_.emplace(key, &partitions_[folders_for(key)]).first;
    add_records(*known->second, take_sized(encoded));
  }
  if (partitions_.size() > options_.most_partitions) {
    fail(fmt::format("{}: the result has over {}; --max-partitions allows more", printable(options_.name),
                     counted(options_.most_partitions, "partition")));
  }
  if (held_bytes_ > options_.memory_bytes) spill();
}

void PartitionedRecords::spill() {
  if (file_ == nullptr) file_ = File::temporary(options_.temp_dir);
  std::string waiting;
  for (auto& [folders, partition] : partitions_) {
    const std::vector<std::string> chunks = std::exchange(partition.chunks, {});
    if (chunks.empty()) continue;
    const Segment before = std::exchange(partition.last, {*file_->size() + waiting.size(), 0});
    for (const std::string& chunk : chunks) {
      partition.last.size += chunk.size();
      if ((waiting += chunk).size() >= kSegmentBytes) file_->append(std::exchange(waiting, {}));
    }
    append_plain(waiting, before);
    if (waiting.size() >= kSegmentBytes) file_->append(std::exchange(waiting, {}));
  }
  file_->append(waiting);
  held_bytes_ = 0;
}

std::vector<std::string> PartitionedRecords::folders() const {
  std::vector<std::string> all;
  for (const auto& [folders, partition] : partitions_) all.push_back(folders);
  std::ranges::sort(all);
  return all;
}

void PartitionedRecords::read(const std::string& folders, std::size_t block_bytes, const TakeRecords& take) const {
  const Partition& partition = partitions_.at(folders);
  std::vector<Segment> segments;
  for (Segment segment = partition.last; segment.size != 0;) {
    segments.push_back(segment);
    file_->read_at(segment.offset + segment.size, {reinterpret_cast<char*>(&segment), sizeof segment});
  }
  std::string records;
  const auto hand_over = [&] {
    const std::size_t size = records.size();
    records.append(kSlackBytes, '\0');
    for (const char *at = records.data(), *end = at + size; at != end;) {
      const char* const first = at;
      while (at != end && static_cast<std::size_t>(at - first) < block_bytes) take_cells(at, options_.other_cells);
      take({first, at});
    }
    records.clear();
  };
  for (; !segments.empty(); segments.pop_back()) {
    const std::size_t start = records.size();
    records.reserve(start + segments.back().size + kSlackBytes);
    records.resize(start + segments.back().size);
    file_->read_at(segments.back().offset, std::span(records).subspan(start));
    if (records.size() >= block_bytes) hand_over();
  }
  for (const std::string& chunk : partition.chunks) {
    if (chunk.size() < kMostChunkBytes / 16 || chunk.size() > block_bytes) {
      if ((records += chunk).size() >= kMostChunkBytes) hand_over();
      continue;
    }
    hand_over();
    take(chunk);
  }
  hand_over();
}

}  // namespace saltjoin
