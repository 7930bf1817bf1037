// The first pass of building a hashed index. It hashes each page's rows and orders them by shard, so that whoever
// builds a shard visits only its rows.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "cpu/page_shares.hpp"

namespace saltjoin::cpu {

// Picks the shard by bits of the hash that neither a bucket's position nor its tag uses.
inline std::size_t shard_of(std::uint64_t hash, std::size_t shards) { return (hash >> 8 & 0xFFFF) * shards >> 16; }

// It leaves out the rows whose key is null.
class HashedPages {
 public:
  HashedPages(const PageShares& shares, const KeyPlan& key, std::size_t shards);

  [[nodiscard]] std::span<const RowPage> pages() const { return pages_; }
  [[nodiscard]] std::span<const RowCount> shard_rows() const { return shard_rows_; }
  [[nodiscard]] RowCount null_keys() const { return null_keys_; }

  // Calls take(hash, record) for the shard's rows, in their order.
  template <typename Take>
  void for_each_in(std::size_t shard, Take take) const {
    const auto shard_of_row = [shards = shard_rows_.size()](const Row& row) { return shard_of(row.hash, shards); };
    for (std::size_t page = 0; page < pages_.size(); ++page) {
      const std::span<const Row> rows = hashed_[page];
      for (auto row = std::ranges::lower_bound(rows, shard, {}, shard_of_row);
           row != rows.end() && shard_of_row(*row) == shard; ++row) {
        take(std::uint64_t{row->hash}, pages_[page].bytes.data + row->offset);
      }
    }
  }

 private:
  struct [[gnu::packed]] Row {
    std::uint64_t hash;
    std::uint32_t offset;  // Of its record in the page.
  };

  static void hash_page(RowPage page, KeyPlan key, std::span<Row>& hashed, std::vector<Row>& unordered,
                        std::span<RowCount> shard_rows);

  std::span<const RowPage> pages_;
  Block block_;
  std::vector<std::span<Row>> hashed_;  // For each page.
  std::vector<RowCount> shard_rows_;
  RowCount null_keys_;
};

}  // namespace saltjoin::cpu
