// A query is a job after binding: it says which rows and columns are wanted, but not how they are made.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "row/measure.hpp"
#include "row/type.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

// Inputs are numbered from 0. The result of the aggregation counts as one more, with this number. Its columns are the
// query's groups, and then its calls.
constexpr std::uint32_t kGroupedInput = 100;

struct InputColumn {
  std::uint32_t input = 0;
  std::uint32_t index = 0;

  friend auto operator<=>(const InputColumn&, const InputColumn&) = default;
};

// A column whose value is that of the first choice whose input has a row. Only a key column that is named without its
// input's letter has several, and only where an outer join may leave one side missing.
using Choices = std::vector<InputColumn>;

// One join of the rows so far with the next input.
struct BoundStep {
  How how = How::kInner;
  std::vector<Choices> left;  // The parts of the key, on each side.
  std::vector<InputColumn> right;

  [[nodiscard]] bool adds_columns() const { return how != How::kSemi && how != How::kAnti; }
  [[nodiscard]] bool keeps_unmatched_left() const {
    return how == How::kLeft || how == How::kFull || how == How::kAnti;
  }
  [[nodiscard]] bool keeps_unmatched_right() const { return how == How::kRight || how == How::kFull; }
};

// A call of an aggregate function.
struct BoundCall {
  Function function = Function::kCountRows;
  Choices column;    // Empty for `count`.
  std::string name;  // For messages.
};

struct OrderKey {
  Choices column;
  bool descending = false;
  bool as_number = false;  // For the minimum or maximum of untyped text, which is a number as it was written.
};

struct Query {
  std::vector<BoundStep> steps;
  bool aggregates = false;
  std::vector<Choices> groups;
  std::vector<BoundCall> calls;
  std::vector<OrderKey> order_by;
  std::optional<std::uint64_t> limit;
  std::vector<Choices> columns;  // Of the result.
  std::vector<std::string> names;
  bool has_header = false;

  // The inputs whose rows make up a row after that many steps.
  [[nodiscard]] std::vector<std::uint32_t> present_inputs(std::size_t after_steps) const;
  [[nodiscard]] Type type_of(InputColumn column) const;
};

}  // namespace saltjoin
