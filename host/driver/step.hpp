// One join of the rows so far with the next input. It reads that input first, and learns from it which strategy fits.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "driver/key_hints.hpp"
#include "driver/matcher.hpp"
#include "driver/planner.hpp"
#include "driver/repartition.hpp"
#include "driver/scan.hpp"

namespace saltjoin {

// Applies --max-unmatched.
void check_unmatched(const InputOptions& input, const SideCounters& rows);

class JoinStep final : public Stream {
 public:
  // `right` is `right_scan`, or is made from it. `wanted` holds all that will be pulled, but for positions.
  JoinStep(Run& run, std::size_t number, Stream& left, Stream& right, const Origin& right_scan,
           const std::vector<Wanted>& wanted);

  [[nodiscard]] bool is_in_order() const override { return repartition_ == nullptr && left_.is_in_order(); }

  // Makes the step throw TooManyRows beyond so many. If it only counts, it gives no rows.
  void limit_rows(std::uint64_t most, bool only_counts) {
    matcher_.most_rows = most;
    only_counts_ = only_counts;
  }

 private:
  struct KeyFilter {
    Store keys;
    std::optional<Lookup> lookup;
  };

  void open_unmatched(Side side);
  void place_unmatched(Side side, ColumnSet& columns);
  std::unique_ptr<KeyFilter> left_keys();
  void read_right(Stream& right, const Origin& scan);
  void stage(Task& task, const Rows& rows, const Origin& scan);
  void adopt(const StepPlan& plan);
  // Counts the rows, and applies --null-keys drop.
  void admit(Task& task, const Rows& rows, SideCounters& side, const Consumer& consumer);
  void produce(const std::vector<Slot>& slots, std::size_t batch_bytes, const Consumer& consumer) override;
  void finish();

  Run& run_;
  std::size_t number_;
  std::uint32_t right_input_;
  Stream& left_;
  StepCounters& counters_;
  KeyHints hints_;
  Matcher matcher_;
  bool only_counts_ = false;
  ColumnSet right_columns_;
  std::array<std::optional<RowWriter>, 2> unmatched_;
  RowCount dropped_right_rows_ = 0;

  std::mutex mutex_;
  std::optional<Store> staged_;
  std::optional<Lookup> lookup_;
  std::unique_ptr<Repartition> repartition_;
};

}  // namespace saltjoin
