// The operator that groups rows. It takes all of its input before it gives its first row.
#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "exec/aggregate/hash_aggregate.hpp"
#include "exec/row_faults.hpp"
#include "job/warnings.hpp"

namespace saltjoin {

// Where an aggregation puts what it learns.
struct AggregateResults {
  std::uint64_t& groups;
  std::uint64_t& bad_numbers;
  std::vector<std::uint32_t>& partial_scales;  // After a partial phase, its `scales_`.
};

class Aggregate final : public Operator {
 public:
  Aggregate(Runtime& runtime, const AggregateNode& node, Operator& input, Places places, Warnings& warnings,
            AggregateResults results);

 private:
  RowTraits prepare() override;
  void produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) override;

  [[nodiscard]] std::uint64_t memory_share() const;
  // `give` takes the groups that are finished before the last row.
  void add_rows(HashAggregate& groups, const Consumer& give);
  void note_bad_value(Task& task, const Batch& rows, BadValue bad, RowFaults& faults) const;
  Column column_of(Task& task, const Batch& groups, ColumnId column) const;
  [[noreturn]] void refuse_overflow(Task& task, const Batch& groups, std::size_t call) const;
  void give_group_of_no_rows(const Consumer& take) const;

  Runtime& runtime_;
  const AggregateNode& node_;
  Operator& input_;
  Places places_;
  Warnings& warnings_;
  AggregateResults results_;
  GroupPlan plan_;
  GroupPlan result_plan_;  // The layout of the groups that it gives. It differs only under count(distinct).
  PartialsOffer offer_;
  RowTraits input_traits_;
  std::vector<std::uint32_t> scales_;  // For each measure, the most decimals of a value in any group.
};

}  // namespace saltjoin
