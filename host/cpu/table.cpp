// The CPU's index: a table of distinct keys, in shards that are built side by side.
#include <atomic>
#include <numeric>

#include "cpu/buckets.hpp"
#include "cpu/cells.hpp"
#include "cpu/found.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

// A bit of the hash that buckets ignore. While a table is built, it is clear for a row with a null key.
constexpr std::uint64_t kKeyedBit = 0x80;

// Bits that neither a bucket's place nor its tag uses.
std::size_t shard_of(std::uint64_t hash, std::size_t shards) { return (hash >> 8 & 0xFFFF) * shards >> 16; }

bool same_keys(const char* a, const char* b, std::uint32_t parts) {
  for (std::uint32_t part = 0; part < parts; ++part) {
    if (!same_bytes(read_cell(a), read_cell(b))) return false;
  }
  return true;
}

// Adds records in order. While it works, the word of a repeated key holds the key's number in `repeated_`.
class ShardBuilder {
 public:
  ShardBuilder(Buckets buckets, std::uint32_t key_parts) : buckets_(buckets), key_parts_(key_parts) { buckets.clear(); }

  void queue(std::uint64_t hash, const char* record) {
    buckets_.prefetch(hash);
    Pending& slot = pending_[queued_++ % pending_.size()];
    if (slot.record != nullptr) add(slot);
    slot = {hash, record};
  }

  // Returns the lists, and counts the keys that have one.
  Block finish(RowCount& duplicate_keys) {
    for (std::size_t slot = 0; slot < pending_.size(); ++slot) queue(0, nullptr);
    duplicate_keys = repeated_.size();
    Block block = allocate_host((2 * repeated_.size() + later_records_.size()) * sizeof(std::uint64_t));
    auto* list = reinterpret_cast<const char**>(block.get());
    for (Repeated& key : repeated_) {
      const RowCount rows = key.rows;
      *key.word = Found::word_of(list) | Found::kListBit;
      store_unaligned(reinterpret_cast<char*>(list), rows);
      list[1] = key.first_record;
      key.next = list + 2;
      list += rows + 1;
    }
    for (std::size_t row = 0; row < later_records_.size(); ++row) {
      *repeated_[later_keys_[row]].next++ = later_records_[row];
    }
    return block;
  }

 private:
  struct Pending {
    std::uint64_t hash;
    const char* record;
  };
  struct Repeated {
    std::uint64_t* word;
    const char* first_record;
    union {
      RowCount rows;
      const char** next;
    };
  };

  void add(Pending row) {
    std::uint64_t* word = buckets_.find(row.hash, [&](const std::uint64_t* candidate) {
      const Found found(*candidate);
      return same_keys(found.is_list() ? repeated_[*candidate >> 2].first_record : found.address(), row.record,
                       key_parts_);
    });
    if (word == nullptr) return buckets_.add(row.hash, Found::word_of(row.record));
    if (!Found(*word).is_list()) {
      repeated_.push_back({word, Found(*word).address(), {1}});
      *word = (repeated_.size() - 1) << 2 | Found::kListBit;
    }
    ++repeated_[*word >> 2].rows;
    later_keys_.push_back(static_cast<std::uint32_t>(*word >> 2));
    later_records_.push_back(row.record);
  }

  Buckets buckets_;
  std::uint32_t key_parts_;
  std::array<Pending, 16> pending_{};
  std::size_t queued_ = 0;
  std::vector<Repeated> repeated_;
  std::vector<std::uint32_t> later_keys_;
  std::vector<const char*> later_records_;
};

class Table final : public Index {
 public:
  Table(std::span<const Piece> pieces, const KeyPlan& key, const Parallel& parallel) {
    constexpr RowCount kLeastShardRows = 20'000;
    std::vector<RowCount> first_rows{0};
    for (const Piece& piece : pieces) first_rows.push_back(first_rows.back() + piece.rows);
    const std::size_t shards = std::clamp<RowCount>(first_rows.back() / kLeastShardRows, 1, parallel.width);

    const Block hash_block = allocate_host(first_rows.back() * sizeof(std::uint64_t));
    auto* hashes = reinterpret_cast<std::uint64_t*>(hash_block.get());
    std::vector<std::atomic<RowCount>> shard_rows(shards);
    parallel.run(shards, [&](std::size_t share) {
      std::vector<RowCount> counts(shards);
      for (std::size_t piece = share; piece < pieces.size(); piece += shards) {
        hash_records(pieces[piece], key, hashes + first_rows[piece], counts);
      }
      for (std::size_t shard = 0; shard < shards; ++shard) shard_rows[shard] += counts[shard];
    });
    null_keys = first_rows.back() - std::accumulate(shard_rows.begin(), shard_rows.end(), RowCount{0});

    shards_.resize(shards);
    blocks_.resize(2 * shards);
    std::vector<RowCount> duplicates(shards);
    parallel.run(shards, [&](std::size_t shard) {
      const std::uint64_t buckets = Buckets::buckets_for(shard_rows[shard]);
      blocks_[shard] = allocate_host(buckets * sizeof(Bucket));
      shards_[shard] = {reinterpret_cast<Bucket*>(blocks_[shard].get()), buckets};
      ShardBuilder builder(shards_[shard], key.parts);
      for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        add_records(builder, pieces[piece], hashes + first_rows[piece], shard);
      }
      blocks_[shards + shard] = builder.finish(duplicates[shard]);
    });
    duplicate_keys = std::accumulate(duplicates.begin(), duplicates.end(), RowCount{0});
  }

  [[nodiscard]] std::span<const Buckets> shards() const { return shards_; }

 private:
  static void hash_records(Piece piece, const KeyPlan& key, std::uint64_t* hashes, std::span<RowCount> shard_rows) {
    for (std::uint32_t row = 0; row < piece.rows; ++row) {
      const char* record = record_of(piece.bytes.data, row);
      std::uint64_t hash = 0;
      bool is_null = false;
      for (std::uint32_t part = 0; part < key.parts; ++part) {
        const Cell cell = read_cell(record);
        is_null |= cell.size == 0 && !key.nulls_match;
        hash = hash_part(hash, cell);
      }
      hashes[row] = is_null ? 0 : (hash & key.hash_mask) | kKeyedBit;
      shard_rows[shard_of(hashes[row], shard_rows.size())] += is_null ? 0 : 1;
    }
  }

  void add_records(ShardBuilder& builder, Piece piece, const std::uint64_t* hashes, std::size_t shard) const {
    std::array<std::uint32_t, 256> own{};
    for (std::uint32_t first = 0; first < piece.rows; first += own.size()) {
      std::uint32_t count = 0;
      for (std::uint32_t row = first; row < std::min<std::size_t>(first + own.size(), piece.rows); ++row) {
        own[count] = row;
        count += static_cast<int>(shard_of(hashes[row], shards_.size()) == shard) & static_cast<int>(hashes[row] != 0);
      }
      for (const std::uint32_t row : std::span(own).first(count)) {
        builder.queue(hashes[row], record_of(piece.bytes.data, row));
      }
    }
  }

  std::vector<Buckets> shards_;
  std::vector<Block> blocks_;
};

// Other lanes may be setting the word's mark.
Found read_word(std::uint64_t* word) { return Found(std::atomic_ref(*word).load(std::memory_order_relaxed)); }

// Each row passes three stations, kLookAhead rows apart: fetch its bucket, fetch its record, compare its key.
class Prober {
 public:
  Prober(const Table& table, const Rows& rows, std::uint32_t key_parts, Mark mark)
      : shards_(table.shards()), key_(rows.columns.data()), key_parts_(key_parts), mark_(mark) {}

  void probe(Matches& result, std::uint64_t* __restrict found) {
    Matches matches = result;
    std::array<std::uint64_t*, 64> guesses{};
    static_assert(kLookAhead < guesses.size());
    for (std::uint32_t lead = 0; lead < matches.count + 2 * kLookAhead; ++lead) {
      if (lead < matches.count) shard(matches.hashes[lead]).prefetch(matches.hashes[lead]);
      if (const std::uint32_t row = lead - kLookAhead; row < matches.count) {
        std::uint64_t* guess = shard(matches.hashes[row]).guess(matches.hashes[row]);
        guesses[row % guesses.size()] = guess;
        if (guess != nullptr) prefetch_record(read_word(guess).address());
      }
      if (const std::uint32_t row = lead - 2 * kLookAhead; row < matches.count && found[row] != Found::kNullKey) {
        std::uint64_t* word = guesses[row % guesses.size()];
        if (word == nullptr || !has_key(word, row)) word = search(matches.hashes[row], row);
        if (word != nullptr) found[row] = take(word, matches);
      }
    }
    result = matches;
  }

 private:
  [[nodiscard]] const Buckets& shard(std::uint64_t hash) const { return shards_[shard_of(hash, shards_.size())]; }

  bool has_key(std::uint64_t* word, std::uint32_t row) const {
    return record_has_key(read_word(word).record(0), key_, key_parts_, row);
  }

  [[gnu::noinline]] std::uint64_t* search(std::uint64_t hash, std::uint32_t row) const {
    return shard(hash).find(hash, [&](std::uint64_t* word) { return has_key(word, row); });
  }

  std::uint64_t take(std::uint64_t* word, Matches& matches) const {
    const std::atomic_ref shared(*word);
    std::uint64_t value = shared.load(std::memory_order_relaxed);
    const RowCount rows = Found(value).rows();
    ++matches.matched;
    matches.pairs += rows;
    if (mark_ == Mark::kYes && !Found(value).marked()) {
      value |= Found::kMarkBit;
      if (!Found(shared.exchange(value, std::memory_order_relaxed)).marked()) matches.newly_marked += rows;
    }
    return value;
  }

  std::span<const Buckets> shards_;
  const Column* key_;
  std::uint32_t key_parts_;
  Mark mark_;
};

}  // namespace

std::unique_ptr<Index> build_table(std::span<const Piece> pieces, const KeyPlan& key, const Parallel& parallel) {
  return std::make_unique<Table>(pieces, key, parallel);
}

Matches probe(Arena& arena, const Rows& rows, const KeyPlan& key, const Index* index, Mark mark) {
  auto* hashes = arena.take<std::uint64_t>(rows.count);
  auto* found = arena.take<std::uint64_t>(rows.count);
  Matches matches{.index = index, .hashes = hashes, .found = found, .count = rows.count};
  hash_keys(rows, key, hashes);
  std::fill_n(found, rows.count, Found::kNothing);
  for (std::uint32_t part = 0; part < key.parts && !key.nulls_match; ++part) {
    const Column cells = rows.columns[part];
    std::uint32_t null_keys = 0;
    for (std::uint32_t row = 0, count = rows.count; row < count; ++row) {
      found[row] |= cells[row].size == 0 ? Found::kNullKey : 0;
      null_keys += static_cast<std::uint32_t>(found[row]);
    }
    matches.null_keys = null_keys;
  }
  if (index != nullptr) Prober(static_cast<const Table&>(*index), rows, key.parts, mark).probe(matches, found);
  return matches;
}

}  // namespace saltjoin::cpu
