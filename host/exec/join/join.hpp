// A hash join. Opening it reads the build side. If that fits in memory it is indexed whole, and the probe side streams
// past it (broadcast). Otherwise both sides go to partitions, which are joined one by one (repartition).
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "exec/join/early_totals.hpp"
#include "exec/join/lead_choice.hpp"
#include "exec/join/matcher.hpp"
#include "exec/join/repartition.hpp"
#include "exec/join/strategy.hpp"
#include "exec/source.hpp"

namespace saltjoin {

// Applies --max-unmatched.
void check_unmatched(const JoinSide& side, const SideCounters& rows);

// What a join is connected to.
struct JoinParts {
  std::array<Operator*, 2> inputs;  // By Side.
  const Scan* build_scan;           // The scan that all build rows come from, or null.
  const std::set<ColumnId>& build_columns;
  Places places;
  std::uint64_t& bad_numbers;
  Operator* probe_keys = nullptr;  // A second reading of the probe side, or null.
  ScansOfColumn probe_scans;       // May be empty.
  std::array<std::unique_ptr<Sink>, 2> unmatched;
  std::unique_ptr<JoinWatcher> watcher;
};

class Join final : public Operator {
 public:
  // Sets `most_partitions` to its number of partitions, if that is more.
  Join(Runtime& runtime, const JoinNode& node, JoinParts parts, StepCounters& counters, std::uint32_t& most_partitions);

  void offer_partials(const PartialsOffer& offer) override { offer_ = &offer; }

 private:
  struct ProbeKeys {
    PartitionedRows keys;
    std::optional<Reservation> memory;
    std::optional<IndexedRows> index;
  };

  RowTraits prepare() override;
  void produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) override;

  std::unique_ptr<ProbeKeys> read_probe_keys();
  void read_build_side();
  // Gives the bytes that they take, of the spare ones.
  std::uint64_t begin_early_totals(const PageList& stored, std::uint64_t spare_bytes);
  void total_early(Task& task, ViewBatch rows);
  void end_early_totals();
  void hand_keys_to_probe_scan();
  void store_build_rows(Task& task, const Batch& rows);
  [[nodiscard]] JoinStrategy strategy_for(std::uint64_t need, std::optional<double> growth) const;
  void adopt(const JoinStrategy& strategy);
  [[nodiscard]] bool is_build_side_in_order() const;
  [[nodiscard]] RowTraits traits() const;
  void connect_unmatched(Side side, ColumnSet& columns);
  // Counts the rows, and applies --null-keys drop.
  void admit(Task& task, const Batch& rows, Side side, const Consumer& consumer);
  void reconsider_lead(Task& task, const Batch& probe_rows);
  // Gives the hints for the probe side.
  ScanHints heed_horizon(ScanHints hints, ColumnSet& probe_columns);
  void finish(const Horizon* horizon);

  Runtime& runtime_;
  const JoinNode& node_;
  JoinParts parts_;
  StepCounters& counters_;
  std::uint32_t& most_partitions_;
  Conditions conditions_;
  Matcher matcher_;
  std::array<RowTraits, 2> input_traits_;
  ColumnSet build_columns_;
  std::uint64_t free_bytes_ = 0;  // What its index may take, once the build side has given its own memory back.
  std::optional<Reservation> index_memory_;
  RowCount dropped_build_rows_ = 0;

  std::mutex mutex_;
  std::optional<PartitionedRows> build_rows_;
  std::unique_ptr<IndexedRows> index_;
  const PartialsOffer* offer_ = nullptr;
  std::unique_ptr<EarlyTotals> early_totals_;
  std::optional<LeadChoice> lead_choice_;
  std::atomic<bool> lead_is_open_ = false;  // Until the first probe rows have been seen.
  std::unique_ptr<Repartition> repartition_;
};

}  // namespace saltjoin
