// Window functions. The rows are sorted by partition and order, and wait in blocks, which may spill. Workers then take
// one block each. A short summary of every block stays in memory, and carries ranks and totals from block to block, so
// one huge partition is shared out as many small ones are.
#pragma once

#include "exec/operator.hpp"
#include "exec/sort/row_sort.hpp"

namespace saltjoin {

class ExternalSort;

class Window final : public Operator {
 public:
  Window(Runtime& runtime, const WindowNode& node, Operator& input) : runtime_(runtime), node_(node), input_(input) {}

 private:
  RowTraits prepare() override;
  void produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) override;
  // The payload of each entry is a record of the operands, and then of the `carried` columns.
  std::unique_ptr<RowSort> sort_rows(const ColumnIds& carried);
  void pass_first_rows(const ColumnIds& carried, const std::vector<std::uint32_t>& picks, ScanHints hints,
                       const Consumer& consumer);

  Runtime& runtime_;
  const WindowNode& node_;
  Operator& input_;
  RowTraits input_traits_;
};

}  // namespace saltjoin
