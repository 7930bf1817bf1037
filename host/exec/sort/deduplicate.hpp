// --duplicates: an input with one row for each key. Its rows are sorted by key, and those that stay by position.
#pragma once

#include <cstdint>
#include <vector>

#include "driver/run.hpp"
#include "exec/row_source.hpp"
#include "exec/sort/external_sort.hpp"

namespace saltjoin {

class Deduplicate final : public Operator {
 public:
  Deduplicate(Run& run, RowSource& scan, std::uint32_t input);

  [[nodiscard]] bool is_in_order() const override { return true; }

 private:
  void produce(const std::vector<ColumnRef>& slots, std::size_t batch_bytes, const Consumer& consumer) override;
  void gather(const ColumnSet& columns, std::size_t batch_bytes, ExternalSort& by_key, ExternalSort& by_position);
  void thin_out(ExternalSort& by_key, ExternalSort& by_position);
  [[noreturn]] void refuse(Entry first, Entry second) const;

  Run& run_;
  RowSource& scan_;
  std::uint32_t input_;
  Duplicates rule_;
  std::vector<OutputColumn> key_;
};

}  // namespace saltjoin
