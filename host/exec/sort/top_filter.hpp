// Drops the rows that cannot be among the first N of a sort, before anything is spent on formatting or sorting them.
//
// Each worker keeps the N best values of the first sort key that it has seen. A row whose value is worse than all of
// them is dropped by an ordinary filter, which is compiled anew whenever that bound improves.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "exec/operator.hpp"
#include "plan/plan.hpp"

namespace saltjoin {

class TopFilter final : public Operator {
 public:
  TopFilter(Runtime& runtime, const TopFilterNode& node, Operator& input)
      : runtime_(runtime), node_(node), input_(input), workers_(runtime.pool.lanes()) {}

 private:
  struct alignas(64) WorkerState {
    std::multimap<std::string, std::optional<std::string>> best;  // Cells by their sort keys; none for null.
    std::optional<Program> filter;
    RowCount rows = 0;
    RowCount sampled_rows = 0;
  };

  RowTraits prepare() override { return input_.open(); }
  void produce(const std::vector<ColumnRef>& columns, Pace pace, const Consumer& consumer) override;
  void sample(Task& task, const Rows& values, WorkerState& state) const;
  [[nodiscard]] Program filter_for(const std::string& bound) const;

  Runtime& runtime_;
  const TopFilterNode& node_;
  Operator& input_;
  std::vector<WorkerState> workers_;
};

}  // namespace saltjoin
