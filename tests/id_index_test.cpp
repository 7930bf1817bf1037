// The CPU's arrays of ids, with words and with copied records, and its perfect hash, against a std::map.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cpu/engine.hpp"
#include "random/dice.hpp"
#include "support/pages.hpp"

namespace saltjoin::test {
namespace {

class IdTrial {
 public:
  IdTrial(std::uint64_t seed, bool has_sparse_keys)
      : dice_(seed),
        form_(has_sparse_keys ? 3 : dice_.below(3)),
        least_(dice_.percent(50) ? 0 : 950),
        count_(2 + dice_.below(300)),
        width_(1 + static_cast<std::uint32_t>(dice_.below(3))),
        usual_size_(1 + dice_.below(40)) {
    for (std::size_t id = 0; id < count_; ++id) {
      if (id < 2 || dice_.percent(80)) add_row(key_of(least_ + id));
    }
    if (dice_.percent(30)) add_row("");
    if (dice_.percent(10)) add_row(key_of(least_));
    page_ = page_of(table_) + std::string(kSlackBytes, '\0');
    const RowPage page{{page_.data(), page_.size() - kSlackBytes}, static_cast<std::uint32_t>(table_.size())};
    const Parallel alone{1, [](std::size_t /*count*/, const auto& work) { work(0); }};
    index_ = engine_->index(*lane_, {&page, 1}, {width_, kKey, dice_.percent(20), has_sparse_keys}, alone);
    EXPECT_EQ(index_->null_keys, null_keys_);
    EXPECT_EQ(index_->duplicate_keys, rows_by_key_.count(key_of(least_)) - 1);
  }

  // Gives whether the records that were found were copies.
  bool probe() {
    Table keys(1 + dice_.below(600));
    for (Row& row : keys) row = {random_key()};
    const std::string page = page_of(keys) + std::string(kSlackBytes, '\0');
    const RowPage probed{{page.data(), page.size() - kSlackBytes}, static_cast<std::uint32_t>(keys.size())};
    const Batch rows = lane_->load({&probed, 1}, 1);
    const bool marks = dice_.percent(50);
    const Emit emit{dice_.percent(70), dice_.percent(70), dice_.percent(80), dice_.percent(80), true};
    const std::size_t marked_before = marked_rows();
    const Table expected = join(keys, marks, emit);

    const Matches matches = lane_->probe(rows, kKey, index_.get(), marks ? Mark::kYes : Mark::kNo);
    EXPECT_EQ(matches.newly_marked, marked_rows() - marked_before);
    EXPECT_EQ(matches.null_keys, std::ranges::count(keys, Row{""}));
    const Selection selection = lane_->select(matches, emit);
    EXPECT_EQ(selection.count, expected.size());
    if (selection.count != 0 && selection.count == expected.size()) {
      const std::size_t first = dice_.below(expected.size());
      const auto count = static_cast<std::uint32_t>(expected.size() - first);
      const std::vector<std::uint32_t> cells{width_ - 1, 0};
      EXPECT_EQ(read_rows(*lane_, lane_->expand(rows, selection, first, count, cells)),
                Table(expected.end() - count, expected.end()));
    }
    return matches.omitted_keys != nullptr || index_->holds_records;
  }

 private:
  static constexpr KeyPlan kKey{.parts = 1};

  // As digits, as digits with leading zeros, as a typed whole number, or as a text.
  [[nodiscard]] std::string key_of(std::uint64_t id) const {
    std::string key = std::to_string(id);
    if (form_ == 1) key.insert(0, 5 - key.size(), '0');
    if (form_ == 2) store_unaligned(key.assign(kShortDecimalBytes, '\0').data(), id - 100);
    if (form_ == 3) key += "-sparse";
    return key;
  }

  std::string random_key() {
    if (dice_.percent(10)) return dice_.pick({"", "x", "00", "-1", "123456789", "99999999"});
    const std::string key = key_of(least_ + dice_.below(count_ + 60) - (least_ == 0 ? 0 : 30));
    return dice_.percent(5) ? "0" + key : key;
  }

  void add_row(const std::string& key) {
    Row row{key};
    while (row.size() < width_) {
      row.emplace_back(dice_.below(dice_.percent(5) ? 400 : usual_size_), static_cast<char>('a' + dice_.below(26)));
    }
    table_.push_back(row);
    null_keys_ += key.empty() ? 1 : 0;
    if (!key.empty()) rows_by_key_.emplace(key, row);
  }

  [[nodiscard]] std::size_t marked_rows() const {
    return std::ranges::count_if(rows_by_key_, [&](const auto& entry) { return marked_.contains(entry.first); });
  }

  // Each row is the probed key, then the last cell and the key of its match.
  Table join(const Table& keys, bool marks, Emit emit) {
    Table joined;
    for (const Row& row : keys) {
      const std::string& key = row[0];
      const auto [first, end] = rows_by_key_.equal_range(key);
      if (first == end && (key.empty() ? emit.null_keys : emit.unmatched)) {
        joined.push_back({key, std::string(kMissingText), std::string(kMissingText)});
      }
      if (marks) marked_.insert(key);
      if (!(marked_.contains(key) ? emit.marked : emit.unmarked)) continue;
      for (auto match = first; match != end; ++match) joined.push_back({key, match->second.back(), key});
    }
    return joined;
  }

  Dice dice_;
  std::size_t form_;
  std::uint64_t least_;
  std::size_t count_;
  std::uint32_t width_;
  std::size_t usual_size_;
  Table table_;
  std::multimap<std::string, Row> rows_by_key_;
  RowCount null_keys_ = 0;
  std::set<std::string> marked_;
  std::string page_;
  std::unique_ptr<Engine> engine_ = make_cpu_engine();
  std::unique_ptr<Lane> lane_ = engine_->lane(4096);
  std::unique_ptr<Index> index_;
};

void try_indexes(bool has_sparse_keys) {
  int with_copies = 0;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    IdTrial trial(seed, has_sparse_keys);
    for (int batch = 0; batch < 3; ++batch) with_copies += trial.probe() ? 1 : 0;
  }
  EXPECT_GT(with_copies, 150);
  EXPECT_LT(with_copies, 400);
}

TEST(IdIndex, FindsWhatAMapFinds) { try_indexes(false); }

TEST(PerfectIndex, FindsWhatAMapFinds) { try_indexes(true); }

}  // namespace
}  // namespace saltjoin::test
