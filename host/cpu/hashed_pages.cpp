#include "cpu/hashed_pages.hpp"

#include <mutex>
#include <utility>

#include "row/record.hpp"

namespace saltjoin::cpu {

HashedPages::HashedPages(const PageShares& shares, const KeyPlan& key, std::size_t shards)
    : pages_(shares.pages()),
      block_(allocate_host(shares.rows() * sizeof(Row))),
      shard_rows_(shards),
      null_keys_(shares.rows()) {
  auto* next = reinterpret_cast<Row*>(block_.get());
  for (const RowPage& page : pages_) hashed_.emplace_back(std::exchange(next, next + page.rows), page.rows);
  std::mutex mutex;
  shares.run([&](std::size_t share, std::span<const RowPage> own) {
    std::vector<RowCount> counts(shards);
    std::vector<Row> unordered;
    std::size_t number = shares.first_page(share);
    for (const RowPage& page : own) hash_page(page, key, hashed_[number++], unordered, counts);
    const std::lock_guard lock(mutex);
    for (std::size_t shard = 0; shard < shards; ++shard) {
      shard_rows_[shard] += counts[shard];
      null_keys_ -= counts[shard];
    }
  });
}

// Fills `hashed` with the rows whose key is not null, by shard and then in order, and shortens it to those.
[[gnu::flatten]] void HashedPages::hash_page(RowPage page, KeyPlan key, std::span<Row>& hashed,
                                             std::vector<Row>& unordered, std::span<RowCount> shard_rows) {
  const std::size_t shards = shard_rows.size();
  if (shards > 1) unordered.resize(std::max<std::size_t>(unordered.size(), page.rows));
  Row* const rows = shards > 1 ? unordered.data() : hashed.data();
  std::size_t count = 0;
  for (std::uint32_t row = 0; row < page.rows; ++row) {
    const char* record = record_of(page.bytes.data, row);
    rows[count] = {hash_key(RecordKey{record}, key), static_cast<std::uint32_t>(record - page.bytes.data)};
    count += is_null_key(RecordKey{record}, key) ? 0 : 1;
  }
  hashed = hashed.first(count);
  if (shards == 1) {
    shard_rows[0] += count;
    return;
  }
  std::vector<std::uint32_t> starts(shards + 1);
  for (const Row& row : std::span(rows, count)) ++starts[shard_of(row.hash, shards) + 1];
  for (std::size_t shard = 0; shard < shards; ++shard) {
    shard_rows[shard] += starts[shard + 1];
    starts[shard + 1] += starts[shard];
  }
  for (const Row& row : std::span(rows, count)) hashed[starts[shard_of(row.hash, shards)]++] = row;
}

}  // namespace saltjoin::cpu
