// The reference aggregation: collect each group's values, then compute every aggregate from the whole list.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "naive/join.hpp"

namespace naive {

enum class Function { kCountRows, kCount, kSum, kMin, kMax, kAvg, kMinText, kMaxText };

struct Aggregate {
  Function function = Function::kCountRows;
  Column column;
};

struct Grouping {
  std::vector<Column> columns;
  std::vector<Aggregate> aggregates;
  char point = '.';
  bool bad_numbers_are_null = false;
  bool drop_null_groups = false;
  bool order_by_text = false;
  std::optional<std::size_t> order_by;  // A column of the output.
  bool descending = false;
  std::optional<std::size_t> limit;
};

std::vector<Row> aggregate(const Query& query, const std::vector<JoinedRow>& rows, const Grouping& grouping);

}  // namespace naive
