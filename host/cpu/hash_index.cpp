// The CPU's join index: a hash table of distinct keys, each with its record or a list of its records.
//
// The table is cut into shards by hash, and workers build them side by side.
#include "cpu/hash_index.hpp"

#include <numeric>
#include <utility>

#include "cpu/buckets.hpp"
#include "cpu/cells.hpp"
#include "cpu/found.hpp"
#include "cpu/hashed_pages.hpp"
#include "cpu/perfect_index.hpp"
#include "cpu/prefetch.hpp"
#include "cpu/stages.hpp"

namespace saltjoin::cpu {
namespace {

// Adds records in order. While it works, the word of a repeated key holds the key's number in `repeated_`.
class ShardBuilder {
 public:
  ShardBuilder(Buckets buckets, std::uint32_t key_parts) : buckets_(buckets), key_parts_(key_parts) {}

  void queue(std::uint64_t hash, const char* record) {
    homes_[queued_] = buckets_.home(hash);
    pending_[queued_] = {hash, record};
    if (++queued_ == kPrefetchGroupRows) add_queued();
  }

  // Returns the lists, and counts the keys that have one.
  Block finish(RowCount& duplicate_keys) {
    add_queued();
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

  [[gnu::flatten]] void add_queued() {
    prefetch_all(std::span(homes_.data(), queued_));
    for (const Pending row : std::span(pending_.data(), std::exchange(queued_, 0))) add(row);
  }

  void add(Pending row) {
    std::uint64_t* word = buckets_.find(row.hash, [&](const std::uint64_t* candidate) {
      const Found found(*candidate);
      const char* record = found.is_list() ? repeated_[*candidate >> 2].first_record : found.address();
      return same_key(RecordKey{record}, RecordKey{row.record}, key_parts_);
    });
    if (word == nullptr) {
      buckets_.add(row.hash, Found::word_of(row.record));
      return;
    }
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
  PrefetchGroup<Pending> pending_;
  PrefetchGroup<Bucket*> homes_;
  std::size_t queued_ = 0;
  std::vector<Repeated> repeated_;
  std::vector<std::uint32_t> later_keys_;
  std::vector<const char*> later_records_;
};

class Table final : public HashIndex {
 public:
  Table(const HashedPages& hashed, const KeyPlan& key, const Parallel& parallel)
      : key_(key), shards_(hashed.shard_rows().size()), reach_(reach_of(hashed.pages())) {
    const std::size_t shards = shards_.size();
    null_keys = hashed.null_keys();
    allocate_buckets(hashed.shard_rows());
    lists_.resize(shards);
    std::vector<RowCount> duplicates(shards);
    parallel.run(shards, [&](std::size_t shard) {
      ShardBuilder builder(shards_[shard], key.parts);
      hashed.for_each_in(shard, [&](std::uint64_t hash, const char* record) { builder.queue(hash, record); });
      lists_[shard] = builder.finish(duplicates[shard]);
    });
    duplicate_keys = std::accumulate(duplicates.begin(), duplicates.end(), RowCount{0});
  }

  [[nodiscard]] std::span<const Buckets> shards() const { return shards_; }
  [[nodiscard]] std::size_t reach() const { return reach_; }

  void probe(const Batch& rows, const KeyPlan& key, Mark mark, Matches& matches, const std::uint64_t* hashes,
             std::uint64_t* found) const override;

  [[nodiscard]] std::optional<std::vector<const char*>> unmarked_records() const override {
    if (is_ordered()) return std::nullopt;
    std::vector<const char*> records;
    for (const Bucket& bucket : std::span(reinterpret_cast<const Bucket*>(buckets_.get()), bucket_count_)) {
      std::uint64_t marks = Found::kMarkBit;
      for (const std::uint64_t word : bucket.words) marks &= word == 0 ? Found::kMarkBit : word;
      for (const std::uint64_t word : std::span(bucket.words).first(marks != 0 ? 0 : bucket.used)) {
        const Found found(word);
        for (RowCount row = 0; !found.marked() && row < found.rows(); ++row) records.push_back(found.record(row));
      }
    }
    return records;
  }

  // If most rows repeat a key, the table is made anew at the size that its keys need.
  [[nodiscard]] std::vector<std::uint64_t*> key_words() override {
    const std::vector<KeyWord> keys = used_words();
    std::vector<std::uint64_t*> words(keys.size());
    std::ranges::transform(keys, words.begin(), &KeyWord::second);
    if (keys.size() > bucket_count_) return words;
    std::vector<std::uint64_t> hashes;
    std::vector<RowCount> shard_keys(shards_.size());
    for (const auto& [word, place] : keys) {
      hashes.push_back(hash_key(RecordKey{Found(word).record(0)}, key_));
      ++shard_keys[shard_of(hashes.back(), shards_.size())];
    }
    allocate_buckets(shard_keys);
    for (std::size_t key = 0; key < keys.size(); ++key)
      words[key] = shards_[shard_of(hashes[key], shards_.size())].add(hashes[key], keys[key].first);
    return words;
  }

 private:
  using KeyWord = std::pair<std::uint64_t, std::uint64_t*>;  // Its value and its place.

  // They are in the order of their addresses, so that going through their lists reads memory from front to back.
  [[nodiscard]] std::vector<KeyWord> used_words() const {
    std::vector<KeyWord> words;
    for (Bucket& bucket : std::span(reinterpret_cast<Bucket*>(buckets_.get()), bucket_count_)) {
      for (std::uint64_t& word : std::span(bucket.words).first(bucket.used)) words.emplace_back(word, &word);
    }
    std::ranges::sort(words, {}, &KeyWord::first);
    return words;
  }

  // One block serves all shards, so that small shards lie on huge pages too.
  void allocate_buckets(std::span<const RowCount> shard_rows) {
    bucket_count_ = 0;
    for (const RowCount rows : shard_rows) bucket_count_ += Buckets::buckets_for(rows);
    buckets_ = allocate_zeroed(bucket_count_ * sizeof(Bucket));
    auto* next = reinterpret_cast<Bucket*>(buckets_.get());
    for (std::size_t shard = 0; shard < shards_.size(); ++shard) {
      const std::uint64_t own = Buckets::buckets_for(shard_rows[shard]);
      shards_[shard] = {std::exchange(next, next + own), own};
    }
  }

  KeyPlan key_;
  std::vector<Buckets> shards_;
  Block buckets_;
  std::uint64_t bucket_count_ = 0;
  std::vector<Block> lists_;
  std::size_t reach_;
};

// Probes a group of rows in three passes: prefetch their buckets, prefetch their likeliest records, compare the keys.
template <bool kOnePart>
class Prober {
 public:
  Prober(const Table& table, const Batch& rows, const KeyPlan& key, Mark mark)
      : shards_(table.shards()),
        reach_(table.ordered.conditions == 0 ? table.reach() : 0),
        has_lists_(table.duplicate_keys != 0 || table.ordered.conditions != 0),
        columns_(rows.columns.data()),
        key_(key),
        mark_(mark) {}

  // Takes the prober by value, so that the compiler knows that no store changes it and keeps it in registers.
  [[gnu::flatten]] static void probe(const Prober self, Matches& matches, const std::uint64_t* known_hashes,
                                     std::uint64_t* __restrict found) {
    matches.pairs = matches.matched = matches.count;
    const Column first_part = kOnePart ? self.columns_[0] : nullptr;
    PrefetchGroup<std::uint64_t> hashes;
    PrefetchGroup<Bucket*> homes;
    PrefetchGroup<std::uint64_t*> guesses;
    PrefetchGroup<const char*> records;
    for (std::uint32_t first = 0; first < matches.count; first += kPrefetchGroupRows) {
      const std::uint32_t count = std::min(kPrefetchGroupRows, matches.count - first);
      for (std::uint32_t at = 0, row = first; at < count; ++at, ++row) {
        hashes[at] = known_hashes != nullptr ? known_hashes[row]
                     : kOnePart              ? hash_key(CellsKey{first_part + row}, one_part(self.key_))
                                             : hash_key(ColumnKey{self.columns_, row}, self.key_);
        homes[at] = self.shard(hashes[at]).home(hashes[at]);
      }
      prefetch_all(std::span(homes.data(), count));
      for (std::uint32_t at = 0; at < count; ++at) {
        guesses[at] =
            Buckets::guess(homes[at], hashes[at], [](std::uint64_t* other) { prefetch(read_word(other).address()); });
        found[first + at] = guesses[at] == nullptr ? Found::word_of(kNoText.data()) : read_word(guesses[at]).word();
        records[at] = Found(found[first + at]).address();
      }
      if (self.has_lists_) {
        prefetch_all(std::span(records.data(), count), 2 * sizeof(RowCount));
        for (std::uint32_t at = 0; at < count; ++at) records[at] = Found(found[first + at]).record(0);
      }
      prefetch_all(std::span(records.data(), count), self.reach_);
      for (std::uint32_t at = 0, row = first; at < count; ++at, ++row) {
        const char* record = records[at];
        if (guesses[at] != nullptr && (kOnePart ? same_value(read_cell(record), first_part[row])
                                                : record_has_key(record, self.columns_, self.key_.parts, row))) {
          found[row] = note_match(guesses[at], Found(found[row]), self.mark_, matches);
        } else if (guesses[at] == nullptr && homes[at]->used < Bucket::kWords) {
          found[row] = note_miss(is_null_key(ColumnKey{self.columns_, row}, self.key_), matches);
        } else {
          found[row] = self.search(hashes[at], row, matches);
        }
      }
    }
  }

 private:
  [[nodiscard]] const Buckets& shard(std::uint64_t hash) const { return shards_[shard_of(hash, shards_.size())]; }

  bool has_key(std::uint64_t* word, std::uint32_t row) const {
    return record_has_key(read_word(word).record(0), columns_, key_.parts, row);
  }

  // The full lookup, for a row whose prefetched candidate had another key. No index holds a null key.
  [[gnu::noinline]] std::uint64_t search(std::uint64_t hash, std::uint32_t row, Matches& matches) const {
    const bool is_null = is_null_key(ColumnKey{columns_, row}, key_);
    std::uint64_t* word =
        is_null ? nullptr : shard(hash).find(hash, [&](std::uint64_t* candidate) { return has_key(candidate, row); });
    return word != nullptr ? note_match(word, read_word(word), mark_, matches) : note_miss(is_null, matches);
  }

  std::span<const Buckets> shards_;
  std::size_t reach_;
  bool has_lists_;
  const Column* columns_;
  KeyPlan key_;
  Mark mark_;
};

void Table::probe(const Batch& rows, const KeyPlan& key, Mark mark, Matches& matches, const std::uint64_t* hashes,
                  std::uint64_t* found) const {
  key.parts == 1 ? Prober<true>::probe({*this, rows, key, mark}, matches, hashes, found)
                 : Prober<false>::probe({*this, rows, key, mark}, matches, hashes, found);
}

// As for the constant key of a join that has none of its own. One lookup then does for all rows.
bool are_one_cell(std::span<const Cell> cells) {
  return std::ranges::all_of(cells, [first = cells[0]](Cell cell) {
    return cell.data == first.data && cell.size == first.size && cell.flags == first.flags;
  });
}

}  // namespace

std::unique_ptr<Index> build_table(std::span<const RowPage> pages, const IndexPlan& plan, const Parallel& parallel) {
  if (std::unique_ptr<CpuIndex> direct = build_direct_index(pages, plan, parallel)) return direct;
  const PageShares shares(pages, parallel);
  const std::optional<PerfectLayout> perfect = perfect_layout_for(shares, plan);
  const HashedPages hashed(shares, plan.key, perfect ? perfect->shards : shares.count());
  if (std::unique_ptr<CpuIndex> index = perfect ? build_perfect_index(hashed, plan, *perfect, parallel) : nullptr)
    return index;
  return std::make_unique<Table>(hashed, plan.key, parallel);
}

Matches probe(Arena& arena, const Batch& rows, const KeyPlan& key, const Index* index, Mark mark,
              const std::uint64_t* hashes) {
  auto* found = arena.take<std::uint64_t>(rows.count);
  Matches matches{.index = index, .found = found, .count = rows.count};
  if (index != nullptr && key.parts == 1 && rows.count > 1 && are_one_cell({rows.columns[0], rows.count})) {
    matches.count = 1;
    static_cast<const CpuIndex&>(*index).probe({1, {rows.columns[0]}}, key, mark, matches, hashes, found);
    std::fill(found + 1, found + rows.count, found[0]);
    matches.count = rows.count;
    matches.matched *= rows.count;
    matches.pairs *= rows.count;
    matches.null_keys *= rows.count;
    return matches;
  }
  if (index != nullptr) {
    static_cast<const CpuIndex&>(*index).probe(rows, key, mark, matches, hashes, found);
    return matches;
  }
  const Column* const columns = rows.columns.data();
  std::uint32_t null_keys = 0;
  for (std::uint32_t row = 0, count = rows.count; row < count; ++row) {
    found[row] = is_null_key(ColumnKey{columns, row}, key) ? Found::kNullKey : Found::kNothing;
    null_keys += static_cast<std::uint32_t>(found[row]);
  }
  matches.null_keys = null_keys;
  return matches;
}

}  // namespace saltjoin::cpu
