// The join kinds: what becomes of probed rows, under any strategy.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "diagnose/key_hints.hpp"
#include "driver/run.hpp"
#include "exec/text_sink.hpp"
#include "storage/partitioned_rows.hpp"

namespace saltjoin {

class TooManyRows : public Error {
 public:
  TooManyRows() : Error(Status::kFailed, "more joined rows than --max-rows") {}
};

// What a left batch is probed for. A row is settled once, but may meet several indexes for its pairs.
struct Pass {
  bool pairs = true;
  bool settles = true;
  PartitionedRows* undecided = nullptr;  // Takes the rows without a match, if another index may still have one.
};

// One side's share of a step's output.
struct SideColumns {
  std::vector<std::uint32_t> joined;     // Columns of the side's rows that go on.
  std::vector<std::uint32_t> unmatched;  // Those for its --unmatched file.
  RowWriter* unmatched_writer = nullptr;
};

struct Matcher {
  void join(Task& task, const Rows& rows, const Index& index, Pass pass) const;
  // After all left rows have met the index. `rows` are those of its rows that are not copies.
  void finish_right(const Executor& executor, const PageList& rows, const Index& index) const;

  Run& run;
  const BoundStep& step;
  StepCounters& counters;
  KeyHints& hints;
  KeyPlan key;
  SideColumns left;
  SideColumns right;
  std::vector<std::uint32_t> output;  // Picks from the left's joined columns followed by the right's.
  std::optional<std::uint64_t> most_rows;
  Consumer consumer;  // Empty: the rows are only counted.

 private:
  void join_slice(Task& task, const Rows& rows, const Index& index, Pass pass) const;
  void count_joined(Task& task, RowCount rows) const;
  void write_unmatched(Task& task, const Rows& rows, const Matches& matches, Emit emit, const SideColumns& side) const;
};

}  // namespace saltjoin
