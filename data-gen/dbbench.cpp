// The join tables of db-benchmark (h2oai), in their variant that is unsorted and has no missing values.
#include <fmt/format.h>

#include "data-gen/datasets.hpp"
#include "data-gen/random.hpp"

namespace saltjoin::gen {
namespace {

enum class Side : std::uint8_t { kLeft, kRight };

// Either side holds each of its `keys` keys at least once, and the two sides have nine in ten in common.
class KeyColumn {
 public:
  KeyColumn(std::uint64_t keys, Side side, std::uint64_t rows, std::uint64_t keys_seed, std::uint64_t rows_seed)
      : keys_(keys),
        first_(side == Side::kLeft ? 0 : keys / 10),
        place_of_row_(rows, rows_seed),
        key_at_(keys + keys / 10, keys_seed) {}

  std::uint64_t key(std::uint64_t row, Random& random) const {
    const std::uint64_t place = place_of_row_(row);
    return 1 + key_at_(first_ + (place < keys_ ? place : random.below(keys_)));
  }

 private:
  std::uint64_t keys_;
  std::uint64_t first_;
  Shuffle place_of_row_;
  Shuffle key_at_;
};

constexpr std::size_t kMostKeyColumns = 3;

// id1 to id3 are numbers, and id4 to id6 the same keys as text. The last key column is unique.
Table join_table(const DbBench& bench, std::string name, Side side, std::size_t key_columns) {
  // Below the benchmark's least size, ten keys keep the 90% overlap.
  const std::uint64_t least = std::min<std::uint64_t>(bench.rows, 10);
  const std::array key_counts = {std::max(bench.rows / 1'000'000, least), std::max(bench.rows / 1'000, least),
                                 bench.rows};
  Table table{std::move(name), Format::kCsv, {}, key_counts[key_columns - 1], {}};
  Random seeds(bench.seed, side == Side::kLeft ? 0 : key_columns);
  std::vector<KeyColumn> columns;
  for (std::size_t column = 0; column < key_columns; ++column) {
    columns.emplace_back(key_counts[column], side, table.rows, mix(bench.seed) + column, seeds.next());
  }
  for (const std::size_t first : {1, 4}) {
    for (std::size_t column = 0; column < key_columns; ++column) {
      table.columns.push_back(fmt::format("id{}", first + column));
    }
  }
  table.columns.emplace_back(side == Side::kLeft ? "v1" : "v2");

  table.write_fields = [columns, seed = seeds.next()](std::uint64_t row, RowWriter& out) {
    Random random(seed, row);
    std::array<std::uint64_t, kMostKeyColumns> keys{};
    for (std::size_t column = 0; column < columns.size(); ++column) {
      keys[column] = columns[column].key(row, random);
      out.number(keys[column]).end_field();
    }
    for (std::size_t column = 0; column < columns.size(); ++column) out.add("id").number(keys[column]).end_field();
    const std::uint64_t millionths = random.below(100'000'000);
    out.number(millionths / 1'000'000).add(".").digits(millionths, 6).end_field();
  };
  return table;
}

}  // namespace

std::vector<Table> tables(const DbBench& bench) {
  return {join_table(bench, "x", Side::kLeft, 3), join_table(bench, "small", Side::kRight, 1),
          join_table(bench, "medium", Side::kRight, 2), join_table(bench, "big", Side::kRight, 3)};
}

}  // namespace saltjoin::gen
