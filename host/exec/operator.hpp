// An operator takes rows and gives rows. It runs in two phases, each once:
//
//   open()  does what must come before the first row, such as reading and indexing a join's build side, and tells what
//           that has shown about the rows to come.
//   run()   is told which columns are wanted, makes only those, and pushes batches to a consumer from all workers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <vector>

#include "exec/column_set.hpp"
#include "exec/views/view_batch.hpp"
#include "plan/plan.hpp"
#include "runtime/batches.hpp"

namespace saltjoin {

// An input that was indexed whole, and whose positions are close enough together to index an array.
struct DenseLookup {
  std::uint64_t positions = 0;  // All are below this.
  std::uint64_t bytes = 0;      // Of its text.
  bool has_unique_keys = false;
};

struct RowTraits {
  // Whether the rows come in input order, batch index by batch index.
  bool is_in_order = false;
  // The positions that sort the rows into input order: their row id, without those that follow from the ones before.
  ColumnIds order;
  // The most operators that will hold a share of the memory at one time, while it runs. See OperatorMemory.
  unsigned memory_claims = 0;
  std::map<ColumnId, DenseLookup> lookups;  // By position.
  // The rows are out of order only among those with the same first position.
  bool is_nearly_in_order = false;
};

// A sink that can take long ranges of rows side by side, each from one task, and still keep their order. While ranges
// are read, a task's batch index is the number of its range.
class RangeSink {
 public:
  virtual ~RangeSink() = default;

  [[nodiscard]] virtual std::uint64_t best_range_bytes() const = 0;
  virtual void begin_ranges(std::size_t count) = 0;
  virtual void end_range(Task& task) = 0;
  virtual void end_ranges() = 0;
};

class Horizon;

// How rows should come.
struct ScanHints {
  std::size_t batch_bytes = 0;
  // An operator passes this on to its input only if it treats each batch by itself, and writes nothing.
  RangeSink* ranges = nullptr;
  const Horizon* horizon = nullptr;  // May be null. The rows beyond it may be left out.
  // Each batch will be cut into a page for each partition, and every page has an entry in memory, even if it spills.
  bool goes_to_partitions = false;
  // No task waits for the ones before it, so one task may give many batches.
  bool allows_long_tasks = false;
};

// An aggregation's offer to take some of its rows as partials.
struct PartialsOffer {
  const GroupPlan& plan;
  const ColumnIds& columns;  // Of the rows, as the plan lays them out.
  // Is called once, before the partials, and gives their consumer. No later row has a value for a measure.
  // `scales` are as those of Combined. If `are_alone`, no other row has had a lookup row, and each partial has its own.
  std::function<Consumer(const std::vector<std::uint32_t>& scales, bool are_alone)> begin;
};

class Operator {
 public:
  virtual ~Operator() = default;

  // This comes before open(), and the offer lasts until run() has ended.
  virtual void offer_partials(const PartialsOffer& /*offer*/) {}
  RowTraits open();
  // Rows that are views go to `view_consumer` first, if there is one.
  void run(const ColumnIds& columns, ScanHints hints, const Consumer& consumer, ViewConsumer view_consumer = nullptr);

 protected:
  // For produce(), which passes its own consumer.
  void give_views(Task& task, const ViewBatch& rows, const Consumer& consumer) const;

 private:
  enum class Phase : std::uint8_t { kNew, kOpen, kDone };

  virtual RowTraits prepare() = 0;
  // `columns` has no column twice.
  virtual void produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) = 0;

  Phase phase_ = Phase::kNew;
  ViewConsumer view_consumer_;
};

// Applies the conversions to the first columns of the rows.
Batch converted(Task& task, Batch rows, const std::vector<ConvertedColumn>& columns);

}  // namespace saltjoin
