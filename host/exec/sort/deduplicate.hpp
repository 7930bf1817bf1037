// --duplicates: keeps one row for each key. The rows are sorted by key, and those that stay are sorted back by
// position.
#pragma once

#include <cstdint>
#include <vector>

#include "exec/sort/row_sort.hpp"
#include "exec/source.hpp"

namespace saltjoin {

class Deduplicate final : public Operator {
 public:
  Deduplicate(Runtime& runtime, const DeduplicateNode& node, Operator& input, const Source& source,
              std::uint64_t& dropped_rows)
      : runtime_(runtime), node_(node), input_(input), source_(source), dropped_rows_(dropped_rows) {}

 private:
  RowTraits prepare() override;
  void produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) override;
  void keep_one_of_each_key(const ColumnSet& columns, RowSort& by_position);
  void add_on_host(Task& task, const Batch& rows, ExternalSort& by_key, RowSort& by_position) const;
  bool choose_on_device(DeviceSort& by_key, RowSort& by_position);
  void choose_on_host(ExternalSort& by_key, ExternalSort& by_position);
  [[noreturn]] void refuse(Entry first, Entry second) const;

  Runtime& runtime_;
  const DeduplicateNode& node_;
  Operator& input_;
  const Source& source_;
  std::uint64_t& dropped_rows_;
};

}  // namespace saltjoin
