#include "plan/planner.hpp"

#include <algorithm>
#include <set>

#include "plan/prune.hpp"
#include "plan/text_output.hpp"

namespace saltjoin {
namespace {

enum class SideFiles : bool { kNo, kYes };

PlanNode above(PlanNode input, decltype(PlanNode::op) op) {
  PlanNode node{std::move(op)};
  node.inputs.push_back(std::move(input));
  return node;
}

class Planner {
 public:
  Planner(const BoundJob& bound, SideFiles side_files)
      : job_(bound.job),
        query_(bound.query),
        sources_(bound.sources),
        build_sides_(bound.build_sides),
        side_files_(side_files) {}

  [[nodiscard]] Plan plan() const {
    Plan plan{joins(query_.steps.size()), plan_result(job_, query_, sources_)};
    if (query_.aggregates) plan.root = above(std::move(plan.root), aggregate());
    if (query_.aggregates || job_.order != Order::kAny) {
      plan.root = above(std::move(plan.root), sort());
    } else {
      plan.result.in_any_order = true;
    }
    prune_columns(plan.root, sources_of(plan.result.columns));
    return plan;
  }

  // The rows after so many steps.
  [[nodiscard]] PlanNode joins(std::size_t steps) const {
    PlanNode rows = input(0);
    for (std::uint32_t step = 0; step < steps; ++step) rows = join(step, std::move(rows));
    return rows;
  }

  [[nodiscard]] PlanNode input(std::uint32_t number) const {
    const InputOptions& options = job_.inputs[number];
    PlanNode rows{ScanNode{number, key_normalization(job_), side_files_ == SideFiles::kYes ? options.rejects : ""}};
    if (options.duplicates == Duplicates::kAll) return rows;
    return above(std::move(rows),
                 DeduplicateNode{number, options.duplicates, number == 0 ? left_key(0) : right_key(number - 1),
                                 job_.null_keys == NullKeys::kMatch});
  }

  [[nodiscard]] std::vector<OutputColumn> left_key(std::size_t step) const {
    return columns_as(Role::kKey, query_.steps[step].left);
  }

  [[nodiscard]] std::vector<OutputColumn> right_key(std::size_t step) const {
    std::vector<OutputColumn> key;
    for (const InputColumn part : query_.steps[step].right) key.push_back(column_as(Role::kKey, {part}));
    return key;
  }

 private:
  // The side of a step that is one input as it was read.
  [[nodiscard]] JoinSide input_side(std::uint32_t number) const {
    const InputOptions& options = job_.inputs[number];
    JoinSide side{.name = options.path,
                  .inputs = {number},
                  .expected_bytes = sources_[number].expected_bytes,
                  .max_unmatched = options.max_unmatched};
    if (!options.unmatched.empty() && side_files_ == SideFiles::kYes) {
      side.unmatched = plan_unmatched(job_, query_, number, sources_[number]);
    }
    return side;
  }

  [[nodiscard]] PlanNode join(std::uint32_t step, PlanNode left_rows) const {
    const BoundStep& bound = query_.steps[step];
    JoinSide left = step == 0 ? input_side(0) : JoinSide{.name = "the result so far"};
    left.is_left = true;
    left.inputs = query_.present_inputs(step);
    left.key = left_key(step);
    left.keeps_matched = bound.how == How::kSemi;
    left.keeps_unmatched = bound.keeps_unmatched_left();
    JoinSide right = input_side(step + 1);
    right.key = right_key(step);
    right.keeps_unmatched = bound.keeps_unmatched_right();

    const Execution& execution = job_.execution;
    JoinNode join{step,
                  bound.how,
                  bound.adds_columns(),
                  {left, right},
                  job_.null_keys,
                  asks_for_partitions(execution) ? Strategy::kRepartition : execution.strategy,
                  execution.partitions,
                  execution.salts,
                  query_.steps.size() > 1};
    PlanNode node = above(std::move(left_rows), join);
    node.inputs.push_back(input(step + 1));
    if (indexes_left(join)) {
      std::swap(node.inputs[kProbe], node.inputs[kBuild]);
      std::swap(join.sides[kProbe], join.sides[kBuild]);
      node.op = join;
    } else if (left_keys_filter_right(join)) {
      node.inputs.push_back({ScanNode{0, key_normalization(job_)}});
    }
    return node;
  }

  [[nodiscard]] bool indexes_left(const JoinNode& /*join*/) const { return build_sides_ == BuildSides::kOther; }

  // The left is then read twice, so it must be much the smaller.
  [[nodiscard]] bool left_keys_filter_right(const JoinNode& join) const {
    constexpr std::uint64_t kLeastRatio = 8;
    constexpr std::uint64_t kLeastRightBytes = 256 << 10;
    const JoinSide& right = join.sides[kBuild];
    if (join.step != 0 || build_sides_ == BuildSides::kRight || join.strategy == Strategy::kRepartition ||
        !sources_[0].can_read_twice || right.keeps_unmatched || !job_.inputs[1].unmatched.empty()) {
      return false;
    }
    return right.expected_bytes.value_or(~std::uint64_t{0}) >=
           std::max(kLeastRatio * sources_[0].expected_bytes.value_or(0), kLeastRightBytes);
  }

  [[nodiscard]] AggregateNode aggregate() const {
    AggregateNode node{.columns = columns_as(Role::kValue, query_.groups),
                       .inputs = query_.present_inputs(query_.steps.size()),
                       .calls = query_.calls,
                       .drops_null_groups = query_.steps.empty() && job_.null_keys == NullKeys::kDrop};
    node.groups = {.key = {static_cast<std::uint32_t>(query_.groups.size()), true},
                   .row_id_columns = static_cast<std::uint32_t>(node.inputs.size()),
                   .point = job_.aggregation.decimal,
                   .bad_numbers_are_null = job_.aggregation.bad_numbers_are_null};
    const std::vector<OutputColumn> row_id = positions_in(node.inputs);
    node.columns.insert(node.columns.end(), row_id.begin(), row_id.end());
    std::set<Choices> read_as_numbers;
    for (const BoundCall& call : query_.calls) {
      node.groups.add_measure(call.function, call.column.empty() ? Type::kUntyped : query_.type_of(call.column[0]),
                              reads_numbers(call.function) && read_as_numbers.insert(call.column).second);
      node.columns.push_back(call.column.empty() ? row_id[0] : column_as(Role::kValue, call.column));
      if (is_extreme(call.function)) node.columns.insert(node.columns.end(), row_id.begin(), row_id.end());
    }
    for (const std::uint32_t input : node.inputs) {
      if (const std::optional<GroupedByLookup> lookup = grouped_by_lookup(input)) node.lookups.push_back(*lookup);
    }
    return node;
  }

  // In a total for each product, say, every group column is one of the product's row or equal to one.
  [[nodiscard]] std::optional<GroupedByLookup> grouped_by_lookup(std::uint32_t input) const {
    if (input == 0 || key_normalization(job_).any() || job_.null_keys == NullKeys::kMatch) return std::nullopt;
    const BoundStep& step = query_.steps[input - 1];
    if (step.keeps_unmatched_right()) return std::nullopt;
    std::set<std::size_t> key_parts;
    for (const Choices& group : query_.groups) {
      bool follows_from_lookup = group.size() == 1 && group[0].input == input;
      for (std::size_t part = 0; part < step.right.size(); ++part) {
        Choices either_side = step.left[part];
        either_side.push_back(step.right[part]);
        if (group != Choices{step.right[part]} && group != step.left[part] && group != either_side) continue;
        key_parts.insert(part);
        follows_from_lookup = true;
      }
      if (!follows_from_lookup) return std::nullopt;
    }
    return GroupedByLookup{input, key_parts.size() == step.right.size()};
  }

  [[nodiscard]] ConvertedColumn sort_key(const OrderKey& key) const {
    ConvertedColumn column{column_as(Role::kValue, key.column)};
    const Type type = query_.type_of(key.column[0]);
    if (type != Type::kDecimal && !key.as_number && !key.descending) return column;
    column.conversion = {.kind = Conversion::Kind::kSortKey,
                         .type = type,
                         .point = job_.aggregation.decimal,
                         .as_number = key.as_number,
                         .descending = key.descending};
    return column;
  }

  [[nodiscard]] SortNode sort() const {
    SortNode node{.limit = query_.limit};
    for (const OrderKey& key : query_.order_by) node.keys.push_back(sort_key(key));
    if (job_.order == Order::kKey && query_.aggregates) {
      for (std::uint32_t group = 0; group < query_.groups.size(); ++group) {
        node.keys.push_back(sort_key({{{kGroupedInput, group}}}));
      }
    } else if (job_.order == Order::kKey) {
      // Each part is that of whichever side of the first step has a row.
      const std::vector<OutputColumn> right = right_key(0);
      for (OutputColumn& part : left_key(0)) {
        if (query_.steps[0].keeps_unmatched_right()) part.push_back(right[node.keys.size()][0]);
        node.keys.push_back({part});
      }
    }
    const std::string& order_by = job_.aggregation.order_by;
    node.description = !order_by.empty() ? order_by : job_.order == Order::kKey ? "key" : "";
    return node;
  }

  const Job& job_;
  const Query& query_;
  std::span<const SourceInfo> sources_;
  BuildSides build_sides_;
  SideFiles side_files_;
};

}  // namespace

bool asks_for_partitions(const Execution& execution) {
  if (execution.strategy != Strategy::kAuto) return execution.strategy == Strategy::kRepartition;
  return execution.partitions != 0 || execution.salts > 1;
}

KeyNormalization key_normalization(const Job& job) {
  return {job.key_match.trim, job.key_match.nocase, job.key_match.numeric, job.aggregation.decimal};
}

Plan make_plan(const BoundJob& bound) { return Planner(bound, SideFiles::kYes).plan(); }

PlanNode plan_joins(const BoundJob& bound) { return Planner(bound, SideFiles::kNo).joins(bound.query.steps.size()); }

PlanNode plan_row_count(const BoundJob& bound) {
  PlanNode root = plan_joins(bound);
  std::get<JoinNode>(root.op).only_counts = true;
  // An earlier join may stop the count only if no later one can drop a row.
  for (PlanNode* node = &root; JoinNode* join = std::get_if<JoinNode>(&node->op);
       node = &node->inputs[join->left_side()]) {
    join->max_rows = bound.job.max_rows;
    if (!join->makes_pairs || !join->sides[join->left_side()].keeps_unmatched || join->null_keys == NullKeys::kDrop)
      break;
  }
  prune_columns(root, {});
  return root;
}

KeySources plan_keys(const BoundJob& bound, std::size_t step) {
  const Planner planner(bound, SideFiles::kNo);
  KeySources sources{{planner.joins(step)}};
  if (bound.query.steps.empty()) {
    sources.keys = {columns_as(Role::kKey, bound.query.groups)};
  } else {
    sources.rows.push_back(planner.input(static_cast<std::uint32_t>(step + 1)));
    sources.keys = {planner.left_key(step), planner.right_key(step)};
  }
  for (std::size_t side = 0; side < sources.rows.size(); ++side) prune_columns(sources.rows[side], sources.keys[side]);
  return sources;
}

}  // namespace saltjoin
