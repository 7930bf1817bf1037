// The reduce-side join: both sides go to partitions by key, with hot keys salted, and partitions are joined apart.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "exec/join/hot_keys.hpp"
#include "exec/join/partition_join.hpp"

namespace saltjoin {

class Repartition {
 public:
  Repartition(Run& run, const BoundStep& step, std::uint32_t partitions);

  // The right side comes first. Any worker may call add().
  void begin(Side side, std::uint32_t width) { stores_[side].emplace(run_, width, spread_.partitions); }
  void add(Task& task, const Rows& rows, Side side);
  void join(const Matcher& matcher);

 private:
  void copy_rows(Side side, const HotTable& hot);
  void copy_matched_keys(const HotTable& hot);
  [[nodiscard]] Partition partition(std::uint32_t number) const;

  Run& run_;
  const BoundStep& step_;
  KeyPlan key_;
  Spread spread_;
  HotKeys hot_keys_;
  std::atomic<RowCount> routed_rows_ = 0;
  std::array<std::optional<PartitionedRows>, 2> stores_;
  std::array<std::optional<PartitionedRows>, 2> copies_;  // By the home of their key.
};

}  // namespace saltjoin
