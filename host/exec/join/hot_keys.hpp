// Finds hot keys while rows stream past, so that a key is found wherever in its file it becomes hot.
//
// A key is salted on the side that claims it first. Some of its rows there always go to its home partition, so the
// other side's rows, which all go home, know by themselves whether they have a match.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "driver/run.hpp"
#include "runtime/batches.hpp"

namespace saltjoin {

enum Side : std::uint8_t { kLeft, kRight };

// Whether so many of a side's rows on one key would unbalance the partitions.
bool is_hot(RowCount key_rows, RowCount side_rows, std::uint32_t partitions);

struct HotTable {
  Buffer bytes;
  RowPage keys;
  std::unique_ptr<Index> index;
  std::vector<bool> homes;  // For each partition, whether it is the home of one of the keys.
};

class HotKeys {
 public:
  struct Advice {
    std::shared_ptr<const HotTable> table;  // Null: no key is hot.
    std::vector<std::uint32_t> anchors;     // Rows that must go home.
  };

  HotKeys(Run& run, KeyPlan key, Spread spread);

  // Any worker may call this.
  Advice observe(Task& task, const Rows& rows, Side side, bool may_claim);

  [[nodiscard]] const HotTable* table(Side side) const { return sides_[side].table.get(); }
  void report(StepCounters& counters) const;

 private:
  // Keeps the key that has the majority of the slot's weight, if there is one.
  struct Candidate {
    std::string key;
    RowCount weight = 0;
    std::uint32_t hits = 0;
  };
  struct Claim {
    std::uint64_t hash = 0;
    std::array<RowCount, 2> rows{};
  };
  struct SideState {
    RowCount rows = 0;
    std::vector<Candidate> candidates;
    std::unordered_set<std::string> seen;  // Under --salts N.
    std::vector<const std::string*> claimed;
    std::shared_ptr<const HotTable> table;
  };

  // Gives the key's rows so far if it should be claimed, or else 0.
  RowCount weigh(const std::string& key, std::uint64_t hash, RowCount weight, Side side);
  void publish(Task& task, SideState& state);

  Run& run_;
  KeyPlan key_;
  Spread spread_;
  bool takes_every_repeat_;
  std::mutex mutex_;
  std::array<SideState, 2> sides_;
  std::unordered_map<std::string, Claim> claims_;  // By the key as a record.
  std::uint64_t bytes_left_;
};

}  // namespace saltjoin
