// The reference for all that follows a join where expressions take part: --where, computed columns or groups,
// --having, --order-by, --distinct-on and --limit, done whole and in that order.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "naive/expression.hpp"

namespace naive {

struct SortKey {
  Expression value;
  bool descending = false;
};

struct Shaping {
  std::vector<Expression> where;
  bool aggregates = false;
  std::vector<Expression> groups;
  std::vector<Expression> columns;  // With aggregates, a column of an input is read from its group's first row.
  std::vector<Expression> having;
  std::vector<SortKey> order_by;
  std::vector<Expression> distinct_on;
  std::optional<std::size_t> limit;
  bool bad_numbers_are_null = false;
};

// `query` and `row` outlive it.
Context context_of(const Query& query, const JoinedRow& row, bool bad_numbers_are_null);

std::vector<std::vector<Value>> shape(const Query& query, const std::vector<JoinedRow>& joined, const Shaping& shaping);

}  // namespace naive
