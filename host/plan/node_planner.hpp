// Chooses the operators for each node of an optimised logical plan. It plans a node before its inputs: see forms.hpp.
// The methods lie in node_planner.cpp, and in the other files whose names end like that.
#pragma once

#include "logical/properties.hpp"
#include "optimize/optimizer.hpp"
#include "plan/forms.hpp"

namespace saltjoin {

inline PlanNode above(PlanNode input, decltype(PlanNode::op) op) {
  PlanNode node{std::move(op)};
  node.inputs.push_back(std::move(input));
  return node;
}

inline PlanNode computed(PlanNode input, ComputeNode node) {
  return node.columns.empty() ? std::move(input) : above(std::move(input), std::move(node));
}

class NodePlanner {
 public:
  NodePlanner(const logical::Plan& logical, const PlanOptions& options)
      : logical_(logical), options_(options), columns_(logical.columns), forms_(columns_, logical.key_normalization) {}

  [[nodiscard]] ColumnForms& forms() { return forms_; }

  PlanNode plan(const logical::Node& node);
  // Some rows as they enter a join, after their rule for duplicates.
  PlanNode plan_join_input(const logical::Node& rows, const logical::Join& join, std::size_t side);
  ColumnIds key_of(const ColumnIds& columns);
  // A sort that restores the input order of those rows, unless any order will do.
  static SortNode input_order_of(const logical::Node& rows, bool needs_order);

  // Plans the shared results, and prunes all columns that `asked` does not need.
  Plan finish(PlanNode root, const ColumnIds& asked);

 private:
  PlanNode plan(const logical::Scan& scan, const logical::Node& node);
  PlanNode plan(const logical::Values& values, const logical::Node& node);
  PlanNode plan(const logical::Filter& filter, const logical::Node& node);
  PlanNode plan(const logical::Project& project, const logical::Node& node);
  PlanNode plan(const logical::Join& join, const logical::Node& node);
  PlanNode plan(const logical::Aggregate& aggregate, const logical::Node& node);
  PlanNode plan(const logical::Sort& sort, const logical::Node& node);
  PlanNode plan(const logical::Distinct& distinct, const logical::Node& node);
  PlanNode plan(const logical::Limit& limit, const logical::Node& node);
  PlanNode plan(const logical::Window& window, const logical::Node& node);
  PlanNode plan(const logical::Unnest& unnest, const logical::Node& node);
  PlanNode plan(const logical::Random& random, const logical::Node& node);
  PlanNode plan(const logical::UnionAll& all, const logical::Node& node);
  PlanNode plan(const logical::Reference& reference, const logical::Node& node);

  // For a node that gives only the values of these columns: makes their keys of them.
  [[nodiscard]] PlanNode with_keys(PlanNode rows, const ColumnIds& columns, const logical::Node& node) const;

  JoinSide join_side(const logical::Node& node, std::size_t side);
  std::array<ComputeNode, 2> add_conditions(const logical::Node& node, JoinNode& join);
  ConvertedColumn sort_key(const logical::OrderKey& key);

  const logical::Plan& logical_;
  const PlanOptions& options_;
  ColumnTable columns_;
  ColumnForms forms_;
};

}  // namespace saltjoin
