// One join of the rows so far with the next input. It reads that input first, and learns from it which strategy fits.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "diagnose/key_hints.hpp"
#include "exec/join/matcher.hpp"
#include "exec/join/repartition.hpp"
#include "exec/join/strategy.hpp"
#include "exec/text_scan.hpp"

namespace saltjoin {

// Applies --max-unmatched.
void check_unmatched(const InputOptions& input, const SideCounters& rows);

class JoinStep final : public Operator {
 public:
  // `right` is `right_scan`, or is made from it. `wanted` holds all that will be pulled, but for positions.
  JoinStep(Run& run, std::size_t number, Operator& left, Operator& right, const RowSource& right_scan,
           const std::vector<OutputColumn>& wanted);

  [[nodiscard]] bool is_in_order() const override { return repartition_ == nullptr && left_.is_in_order(); }

  // Makes the step throw TooManyRows beyond so many. If it only counts, it gives no rows.
  void limit_rows(std::uint64_t most, bool only_counts) {
    matcher_.most_rows = most;
    only_counts_ = only_counts;
  }

 private:
  struct KeyFilter {
    PartitionedRows keys;
    std::optional<IndexedRows> lookup;
  };

  void open_unmatched(Side side);
  void place_unmatched(Side side, ColumnSet& columns);
  std::unique_ptr<KeyFilter> left_keys();
  void read_right(Operator& right, const RowSource& scan);
  void stage(Task& task, const Rows& rows, const RowSource& scan);
  void adopt(const StepPlan& plan);
  // Counts the rows, and applies --null-keys drop.
  void admit(Task& task, const Rows& rows, SideCounters& side, const Consumer& consumer);
  void produce(const std::vector<ColumnRef>& slots, std::size_t batch_bytes, const Consumer& consumer) override;
  void finish();

  Run& run_;
  std::size_t number_;
  std::uint32_t right_input_;
  Operator& left_;
  StepCounters& counters_;
  KeyHints hints_;
  Matcher matcher_;
  bool only_counts_ = false;
  ColumnSet right_columns_;
  std::array<std::optional<RowWriter>, 2> unmatched_;
  RowCount dropped_right_rows_ = 0;

  std::mutex mutex_;
  std::optional<PartitionedRows> staged_;
  std::optional<IndexedRows> lookup_;
  std::unique_ptr<Repartition> repartition_;
};

}  // namespace saltjoin
