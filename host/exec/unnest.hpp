// Gives each row once for each item of its list or map. It works on the host, and keeps the order of its rows. A long
// list becomes many batches, so its rows need no more memory than any others.
#pragma once

#include "exec/operator.hpp"

namespace saltjoin {

class Unnest final : public Operator {
 public:
  Unnest(Runtime& runtime, const UnnestNode& node, Operator& input)
      : runtime_(runtime), node_(node.asked), input_(input) {}

 private:
  RowTraits prepare() override;
  void produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) override;

  Runtime& runtime_;
  const logical::Unnest& node_;
  Operator& input_;
};

}  // namespace saltjoin
