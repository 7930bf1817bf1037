// Sorts rows for a later operator, and applies --limit and --distinct-on. The rows wait as records, each behind its
// normalized key. Rows that are in the wanted order already just stream through.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "exec/operator.hpp"
#include "exec/sort/external_sort.hpp"
#include "plan/plan.hpp"

namespace saltjoin {

// False if the rows are in the wanted order as they come.
inline bool must_sort(const SortNode& order, const RowTraits& traits) {
  return !order.keys.empty() || !(traits.is_in_order || order.in_any_order);
}

// Appends the row id to a sort key.
void append_row_id(std::string& key, std::span<const Cell> positions);

// Makes an entry of each row. Its first `key_parts` cells and then its `positions` are the key, and the rest is a
// record.
void add_entries(Runtime& runtime, Task& task, const Batch& rows, std::size_t key_parts, std::size_t positions,
                 ExternalSort& sort);

// The first so many parts of a sort key.
std::string_view leading_parts(std::string_view key, std::size_t parts);

// Closes a sort whose payloads are records of `width` cells, and hands on the cells that `picks` names, in order. If
// `distinct_parts` is not 0, it leaves out each row whose key begins with the same so many parts as the one before.
void emit_sorted(ExternalSort& sort, std::uint32_t width, const std::vector<std::uint32_t>& picks,
                 std::size_t batch_bytes, const Consumer& consumer, std::size_t distinct_parts = 0);

class Sort final : public Operator {
 public:
  Sort(Runtime& runtime, const SortNode& node, Operator& input) : runtime_(runtime), node_(node), input_(input) {}

 private:
  RowTraits prepare() override;
  void produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) override;
  void pass_first_rows(const ColumnIds& columns, ScanHints hints, const Consumer& consumer);
  [[nodiscard]] bool streams_distinct_rows() const;
  [[nodiscard]] bool has_horizon() const;
  void pass_distinct_rows(const ColumnSet& payload, const std::vector<std::uint32_t>& picks, ScanHints hints,
                          const Consumer& consumer);

  Runtime& runtime_;
  const SortNode& node_;
  Operator& input_;
  RowTraits input_traits_;
};

}  // namespace saltjoin
