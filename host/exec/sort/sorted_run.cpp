#include "exec/sort/sorted_run.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "exec/sort/interleave.hpp"

namespace saltjoin {
namespace {

// The entries of some runs between two keys. Those in memory stay where they are, and the others are read to a buffer.
class RangeReader {
 public:
  RangeReader(Worker& worker, const std::string* low, const std::string* high, char* buffer)
      : worker_(worker), low_(low), high_(high), buffer_(buffer) {}

  // Only the first block can hold entries below the range, and only the last entries above it.
  void add(std::span<const RunBlock> blocks) {
    RunBlock whole;
    for (const RunBlock& block : blocks) {
      for (const BlobRange piece : block.pieces) whole.append(piece);
    }
    std::size_t before_last_block = whole.size - blocks.back().size;
    for (const BlobRange stored : whole.pieces) {
      const Bytes fetched = stored.fetch(worker_, buffer_ + used_);
      if (stored.is_on_disk()) used_ += stored.size;
      const std::size_t within = std::min(before_last_block, fetched.size);
      before_last_block -= within;
      add_piece({fetched.data, fetched.size}, fetched.data + within);
    }
  }

  SortedRange merged(std::vector<std::uint64_t>& offsets) {
    if (!pieces_.empty() && interleave(pieces_, least_, greatest_, offsets)) return {0, offsets, previous_};
    offsets.clear();
    for (std::string_view piece : pieces_) {
      if (std::less()(piece.data(), buffer_) || !std::less()(piece.data(), buffer_ + used_)) {
        piece = {buffer_ + used_, std::ranges::copy(piece, buffer_ + used_).out};
        used_ += piece.size();
      }
      for (const char* at = piece.begin(); at != piece.end(); at = Entry(at).end()) offsets.push_back(at - buffer_);
    }
    if (pieces_.size() > 1) sort_entries({buffer_, used_}, offsets);
    return {reinterpret_cast<std::uintptr_t>(buffer_), offsets, previous_};
  }

 private:
  static std::uint32_t leading_number(std::string_view key) {
    std::uint32_t number = 0;
    for (std::size_t at = 0; at < 4; ++at)
      number = number << 8 | static_cast<unsigned char>(at < key.size() ? key[at] : 0);
    return number;
  }

  void add_piece(std::string_view piece, const char* last_block) {
    const char* begin = piece.begin();
    std::optional<Entry> below;
    for (; low_ != nullptr && begin != piece.end() && Entry(begin).key() < *low_; begin = below->end()) {
      below = Entry(begin);
    }
    if (below && (!previous_ || previous_->key() < below->key())) previous_ = below;
    const char* end = std::max(begin, last_block);
    std::optional<Entry> last;
    for (; end != piece.end() && (high_ == nullptr || Entry(end).key() < *high_); end = last->end()) last = Entry(end);
    if (begin == end) return;
    pieces_.emplace_back(begin, end);
    least_ = std::min(least_, leading_number(Entry(begin).key()));
    // Without a high bound, the last entry of the run lies in its last block.
    if (high_ != nullptr || last)
      greatest_ = std::max(greatest_, leading_number(high_ != nullptr ? *high_ : last->key()));
  }

  Worker& worker_;
  const std::string* low_;
  const std::string* high_;
  char* buffer_;
  std::size_t used_ = 0;
  std::vector<std::string_view> pieces_;
  std::optional<Entry> previous_;
  std::uint32_t least_ = ~std::uint32_t{0};
  std::uint32_t greatest_ = 0;
};

}  // namespace

void RunBlock::append(BlobRange piece) {
  size += piece.size;
  if (!pieces.empty() && pieces.back().blob == piece.blob) {
    pieces.back().size += piece.size;
  } else {
    pieces.push_back(piece);
  }
}

std::size_t index_bytes(const SortedRun& run) {
  std::size_t bytes = run.capacity() * sizeof(RunBlock);
  for (const RunBlock& block : run) bytes += block.first_key.capacity() + 2 * sizeof(BlobRange) * block.pieces.size();
  return bytes;
}

void enlarge_blocks(SortedRun& run, std::size_t block_bytes) {
  SortedRun enlarged;
  for (RunBlock& block : run) {
    if (!enlarged.empty() && enlarged.back().size < block_bytes / 4 * 3) {
      for (const BlobRange piece : block.pieces) enlarged.back().append(piece);
    } else {
      enlarged.push_back(std::move(block));
    }
  }
  enlarged.shrink_to_fit();
  run = std::move(enlarged);
}

void RunWriter::begin_block(Entry entry, std::size_t offset) {
  run_.push_back({std::string(entry.key())});
  starts_.push_back(offset);
  block_end_ = offset + block_bytes_;
}

void RunWriter::store(Worker& worker, SpillStore& store, std::string_view buffer) {
  if (buffer.empty()) return;
  // A block may go on from the buffer before.
  if (starts_.empty() || starts_[0] != 0) starts_.insert(starts_.begin(), 0);
  const std::span blocks = std::span(run_).last(starts_.size());
  starts_.push_back(buffer.size());
  for (std::size_t first = 0, end = 0; first < blocks.size(); first = end) {
    for (++end; end < blocks.size() && starts_[end + 1] - starts_[first] <= blob_bytes_;) ++end;
    const Blob& blob = store.put(worker, {&buffer[starts_[first]], starts_[end] - starts_[first]});
    for (std::size_t block = first; block < end; ++block) {
      blocks[block].append({&blob, static_cast<std::uint32_t>(starts_[block] - starts_[first]),
                            static_cast<std::uint32_t>(starts_[block + 1] - starts_[block])});
    }
  }
  starts_.clear();
  block_end_ -= std::min(block_end_, buffer.size());
}

void RunWriter::store(Worker& worker, SpillStore& store, const SortedRange& range) {
  Block blob;
  std::size_t capacity = 0;
  for (std::size_t next = 0; next < range.size();) {
    if (const std::size_t wanted = std::max(blob_bytes_, range[next].bytes().size()); wanted > capacity) {
      blob = allocate_host(capacity = wanted);
    }
    char* const start = blob.get();
    std::size_t size = 0;
    for (; next < range.size(); ++next) {
      range.prefetch_after(next);
      const Entry entry = range[next];
      if (size + entry.bytes().size() > capacity) break;
      note(entry, size);
      size = copy_row(start + size, entry.bytes()) - start;
    }
    this->store(worker, store, {start, size});
  }
}

SortedRun RunWriter::finish() {
  run_.shrink_to_fit();
  return std::move(run_);
}

SortedRange merge_runs(Worker& worker, std::span<const SortedRun> runs, const std::string* low, const std::string* high,
                       MergeSpace space) {
  const Worker::Timing timing(worker, Stage::kSort);
  std::vector<std::span<const RunBlock>> parts;
  std::size_t bytes = 0;
  for (const SortedRun& run : runs) {
    const auto first_from = [&](const std::string& key) {
      return std::ranges::lower_bound(run, key, {}, &RunBlock::first_key);
    };
    auto first = low == nullptr ? run.begin() : first_from(*low);
    if (first != run.begin()) --first;
    const std::span part(first, high == nullptr ? run.end() : first_from(*high));
    if (!part.empty()) parts.push_back(part);
    for (const RunBlock& block : part) bytes += block.size;
  }
  RangeReader reader(worker, low, high, space.entries.reserve(bytes));
  for (const std::span<const RunBlock> part : parts) reader.add(part);
  return reader.merged(space.offsets);
}

}  // namespace saltjoin
