// Totals before the join. Where an aggregation groups by the build side, and only counts and sums the probe side, a
// probe row need not be joined: its values are added to a slot of its key. Each build row that has some is then given
// to the aggregation once, as a partial. That leaves one random read of memory for each row, and makes no cells.
//
// It takes only plain rows: those with an id that the build side has, and a short number for each measure. All others
// are joined as ever, so they alone define faults, nulls, and what becomes of a row without a match.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "cpu/id_totals.hpp"
#include "exec/operator.hpp"
#include "storage/partitioned_rows.hpp"

namespace saltjoin {

class EarlyTotals {
 public:
  // Null if the aggregation is of another kind.
  static std::unique_ptr<EarlyTotals> plan(Runtime& runtime, const JoinNode& join, const ColumnSet& build_columns,
                                           const PartialsOffer& offer);

  EarlyTotals(Runtime& runtime, const JoinNode& join, const PartialsOffer& offer);

  [[nodiscard]] std::uint64_t bytes_for(RowCount build_rows) const;
  // False if the keys do not suit it. The rows must last until give().
  bool make_slots(const PageList& build_rows);
  // The probe rows have these columns, and the key first.
  void connect(const ColumnSet& probe_columns);

  // Workers call this side by side. It leaves the rows that it has not taken.
  void take(Task& task, ViewBatch& rows);
  // After the last rows. `see_keys` is shown the keys of the build rows that have partials.
  void give(const PageList& build_rows, bool are_alone, const Consumer& see_keys);

 private:
  static constexpr std::uint32_t kNoScale = ~std::uint32_t{0};

  // A column of the probe side that some measure reads.
  struct Operand {
    ColumnId id{};
    Type type{};
    bool is_summed = false;
    std::size_t sum = 0;  // Its number among the slots' sums.
    std::uint32_t column = 0;
    std::uint32_t scale = kNoScale;  // Of the sums. The first rows that have numbers decide it, under `mutex_`.
  };
  struct alignas(64) WorkerState {
    std::array<std::uint32_t, cpu::IdTotals::kMostSums> scales;         // The operands', once it has seen them.
    std::array<std::uint32_t, cpu::IdTotals::kMostSums> most_scales{};  // Of the values that it has added.
    std::uint64_t room = 0;                                             // What it may still add to any sum.
  };
  struct Slice;

  bool note_operands(const ColumnSet& build_columns);
  void read_operand(Lane& lane, Operand& operand, const ColumnView& view, WorkerState& state, Slice& slice);
  void take_slice(Task& task, const ViewBatch& rows, std::uint8_t* are_taken);
  [[nodiscard]] Column totals_of(Arena& arena, const Measure& measure, std::span<const cpu::IdTotals::Found> found,
                                 std::uint32_t scale) const;
  [[nodiscard]] const Operand* summed_by(const Measure& measure) const;

  Runtime& runtime_;
  const JoinNode& join_;
  const PartialsOffer& offer_;
  // For each column of the group key and the row id: the build side's, or none for the probe side's position.
  std::vector<std::optional<std::uint32_t>> sources_;
  std::vector<Operand> operands_;
  std::size_t sums_ = 0;
  std::optional<std::size_t> count_sum_;  // The sum that counts rows, if a measure needs their number.
  std::uint32_t position_column_ = 0;
  std::unique_ptr<cpu::IdTotals> totals_;
  std::mutex mutex_;
  std::vector<WorkerState> workers_;
};

}  // namespace saltjoin
