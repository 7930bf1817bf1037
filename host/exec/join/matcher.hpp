// The kinds of join: what becomes of the rows that meet an index, under either strategy.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "exec/horizon.hpp"
#include "exec/join/conditions.hpp"
#include "exec/join/join_watcher.hpp"
#include "exec/sink.hpp"
#include "saltjoin/counters.hpp"
#include "storage/partitioned_rows.hpp"

namespace saltjoin {

class TooManyRows : public Error {
 public:
  TooManyRows() : Error(Status::kFailed, "more joined rows than --max-rows") {}
};

inline SideCounters& counters_of(StepCounters& step, const JoinSide& side) {
  return side.is_left ? step.left : step.right;
}

// What a batch is probed for. A row may meet several indexes for its pairs, but is settled, as matched or unmatched,
// only once.
struct Pass {
  bool pairs = true;
  bool settles = true;
  PartitionedRows* undecided = nullptr;  // Takes the rows without a match, if another index may still have one.
  std::optional<RivalColumns> nearest;   // For an as-of join in chunks: the only build row that each row may match.
};

// Where one side's columns go.
struct SideColumns {
  std::vector<std::uint32_t> joined;     // The columns that go into the joined rows.
  std::vector<std::uint32_t> unmatched;  // Those for its --unmatched file.
  Sink* unmatched_sink = nullptr;
};

struct Matcher {
  // The memory for an index over such build rows.
  [[nodiscard]] std::uint64_t index_need(RowCount rows, std::uint64_t record_bytes, std::uint32_t width) const;
  // Cuts build rows into lists whose indexes each fit the budget.
  [[nodiscard]] std::vector<PageList> cut(const PageList& rows, std::uint64_t budget_bytes) const;
  // Shortcuts alone are worth an ordered index only if keys have many rows. Otherwise the index ignores them.
  [[nodiscard]] std::unique_ptr<IndexedRows> index(const Executor& executor, const PageList& rows,
                                                   std::uint32_t lead) const;
  void probe(Task& task, const Batch& rows, const Index& index, Pass pass) const;
  // For an index that is not ordered, if no file takes the probe rows without a match. Only their keys become cells.
  void probe(Task& task, const ViewBatch& rows, const Index& index) const;
  [[nodiscard]] bool reads_build_rows_again() const;
  // Settles the index's own rows, after all probe rows have met it. `rows` leaves out the copies of hot keys.
  void settle_build_rows(const Executor& executor, const PageList& rows, const Index& index) const;
  // The same for a broadcast, whose index has just those rows.
  void settle_all_build_rows(const PageList& rows, const IndexedRows& indexed) const;

  Runtime& runtime;
  const JoinNode& node;
  StepCounters& counters;
  JoinWatcher* watcher;  // May be null.
  Conditions& conditions;
  KeyPlan key;
  std::array<SideColumns, 2> sides;
  std::vector<std::uint32_t> output;  // Picks from the probe side's joined columns followed by the build side's.
  Consumer consumer;                  // Empty: the rows are only counted.
  std::function<void(Task&, const ViewBatch&)> give_views;
  std::uint32_t slice_rows = runtime.budget.probe_rows;  // The rows that it probes at a time.
  const Horizon* horizon = nullptr;                      // May be null.
  std::uint32_t first_position = 0;  // With a horizon, the column of the probe rows' positions in the first input.
  bool stops_at_horizon = false;     // The probe rows come in order, and tasks take turns.

 private:
  [[nodiscard]] bool has_long_keys(const Executor& executor, const PageList& rows, const Index& index) const;
  void probe_up_to_horizon(Task& task, const Batch& rows, const Index& index, Pass pass) const;
  void probe_slice(Task& task, const Batch& rows, const Index& index, Pass pass) const;
  Selection settle(Task& task, const Batch& rows, const Matches& by_key, const Matches& matches, Pass pass) const;
  void settle_build_batch(Task& task, const Batch& batch, const Index& index) const;
  void expand_views(Task& task, const ViewBatch& rows, const Selection& selection) const;
  [[nodiscard]] ConditionSearch search_for(Pass pass) const;
  void count_joined(Task& task, RowCount rows) const;
  void write_unmatched(Task& task, const Batch& rows, const Matches& matches, Emit emit, Side side) const;
};

}  // namespace saltjoin
