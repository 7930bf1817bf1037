// Puts the nodes of a logical plan together, and gives ids to the columns that they make.
#pragma once

#include <string>
#include <vector>

#include "logical/plan.hpp"

namespace saltjoin::logical {

// A filter or a projection with nothing to do is left out.
Node above(Node input, decltype(Node::op) op);
// Gives the join its number.
Node joined(Plan& plan, Node left, Node right, Join join);
// An open join.
Node joined(Plan& plan, JoinType type, Node left, Node right, std::vector<Expression> on);

// These three add a column to a node, unless it has an equal one, and give its id. The first adds none for an
// expression that only reads a column.
ColumnId add_item(ColumnTable& columns, Project& project, Expression value);
ColumnId add_group(ColumnTable& columns, Aggregate& aggregate, ColumnId source);
ColumnId add_call(ColumnTable& columns, Aggregate& aggregate, Aggregate::Call call, std::string name);

// For a call of `rand`. Without a seed, it gets one from the text that it stands in and from its number there.
Random new_random(ColumnTable& columns, std::string_view call, std::optional<std::int64_t> seed, std::string_view whole,
                  std::uint64_t number);

// Some rows, and those of their columns that are wanted.
struct Relation {
  Node rows;
  ColumnIds columns;
};

// There is at least one row, and the constants of each column have one type.
Relation values(Plan& plan, const std::vector<std::string>& names, std::vector<std::vector<Expression>> rows);
// The inputs have as many columns, and those in the same place have the same value type or are all texts.
Relation union_all(Plan& plan, std::vector<Relation> inputs);

// Makes the rows a shared result, and gives its number.
std::size_t share(Plan& plan, Node rows);
// Reads those columns of a shared result.
Relation refer_to(Plan& plan, std::size_t result, const ColumnIds& columns);

}  // namespace saltjoin::logical
