#include "cluster/fragments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "cluster/join_strategies.hpp"
#include "plan/node_planner.hpp"
#include "plan/planner.hpp"

namespace saltjoin::cluster {
namespace {

// The lower end of a fragment that is still growing.
struct Piece {
  PlanNode rows;
  ColumnIds row_id;
  std::vector<Feed> feeds;
  bool is_in_one_task = false;
  // Each task has a range of this position, and the ranges follow each other as the tasks do.
  std::optional<ColumnId> ranged_by;
  // Unless it is empty, all rows with the same values in these columns are in one task.
  ColumnIds partitioned_by;

  [[nodiscard]] bool has_tasks_in_order() const { return ranged_by == row_id[0]; }
};

std::vector<ConvertedColumn> unconverted(const ColumnIds& columns) {
  std::vector<ConvertedColumn> key;
  for (const ColumnId column : columns) key.push_back({column});
  return key;
}

// Puts a node that has given up its input above the piece.
Piece continued(Piece piece, PlanNode node) {
  node.inputs.clear();
  node.inputs.push_back(std::move(piece.rows));
  piece.rows = std::move(node);
  return piece;
}

// These work on the rows of one key, or only serve their join. So they run where that does.
bool belongs_to_join(const PlanNode& node) {
  return std::holds_alternative<DeduplicateNode>(node.op) || std::holds_alternative<RowNumberNode>(node.op);
}

// The node whose rows are sent to that input of a join. Below a RowNumberNode is the sort that it needs.
PlanNode& sender_of(PlanNode& input) {
  if (!belongs_to_join(input)) return input;
  return std::holds_alternative<RowNumberNode>(input.op) ? input.inputs[0].inputs[0] : input.inputs[0];
}

class Cutter {
 public:
  Cutter(CutPlan& cut, const Stages& settled) : cut_(cut), settled_(settled) {}

  void cut_all() {
    for (PlanNode& result : cut_.plan.shared) {
      Piece piece = cut(std::move(result), true);
      const std::uint32_t partitions = piece.is_in_one_task ? 1 : settled_.partitions;
      const std::vector<ConvertedColumn> key = unconverted(piece.row_id);
      result = shared_.emplace_back(shuffle(std::move(piece), key, partitions, true)).rows;
    }
    PlanNode root = std::move(cut_.plan.root);
    const bool is_partitioned = !cut_.plan.result.partition_names.empty() && !settled_.names_partitions;
    Piece result = is_partitioned ? cut_partitioned(std::move(root)) : cut_result(std::move(root));
    send(std::move(result), add_stage(0), {});
  }

 private:
  // A sort, a window and the spreading of a hot key read row ids without having asked for them. So `needs_row_id` tells
  // the exchanges below them to carry those.
  Piece cut(PlanNode node, bool needs_row_id) {
    return std::visit([&](auto& op) { return this->cut(op, node, needs_row_id); }, node.op);
  }

  static Piece cut(ScanNode& scan, PlanNode& node, bool /*needs_row_id*/) {
    Piece piece{.row_id = {scan.position}, .feeds = {{Feed::Kind::kTable, scan.table}}, .ranged_by = scan.position};
    piece.rows = std::move(node);
    return piece;
  }

  static Piece cut(ValuesNode& values, PlanNode& node, bool /*needs_row_id*/) {
    Piece piece{.row_id = {values.values.position}, .feeds = {{Feed::Kind::kValues}}, .is_in_one_task = true};
    piece.rows = std::move(node);
    return piece;
  }

  Piece cut(ReferenceNode& reference, PlanNode& node, bool /*needs_row_id*/) {
    Piece piece = shared_[reference.result];
    piece.row_id = reference.row_id;
    piece.rows = std::move(node);
    return piece;
  }

  // Each of these takes one row at a time, or may be given any share of the rows.
  template <typename Op>
  requires std::same_as<Op, CastNode> || std::same_as<Op, FilterNode> || std::same_as<Op, ComputeNode> ||
      std::same_as<Op, CoalesceNode> || std::same_as<Op, TopFilterNode>
          Piece cut(Op& /*op*/, PlanNode& node, bool needs_row_id) {
    Piece piece = cut(std::move(node.inputs[0]), needs_row_id);
    return continued(std::move(piece), std::move(node));
  }

  template <typename Op>
  requires std::same_as<Op, DeduplicateNode> || std::same_as<Op, RowNumberNode>
  static Piece cut(Op& /*op*/, PlanNode& /*node*/, bool /*needs_row_id*/) {
    throw std::logic_error("an operator that belongs to a join stands elsewhere");
  }

  Piece cut(UnnestNode& unnest, PlanNode& node, bool needs_row_id) {
    Piece piece = cut(std::move(node.inputs[0]), needs_row_id);
    piece.row_id.push_back(unnest.asked.position);
    return continued(std::move(piece), std::move(node));
  }

  // No rows move. Each task runs one input of the union, unless all are only constants.
  Piece cut(UnionNode& all, PlanNode& node, bool needs_row_id) {
    Piece piece{.row_id = {all.position}};
    bool has_only_values = true;
    for (std::uint32_t input = 0; input < node.inputs.size(); ++input) {
      Piece own = cut(std::move(node.inputs[input]), needs_row_id);
      node.inputs[input] = std::move(own.rows);
      has_only_values &=
          own.is_in_one_task && own.feeds[0].kind == Feed::Kind::kValues && own.feeds[0].broadcasts.empty();
      piece.row_id.insert(piece.row_id.end(), own.row_id.begin(), own.row_id.end());
      for (Feed& feed : own.feeds) piece.feeds.emplace_back(std::move(feed)).union_inputs.push_back(input);
    }
    if (has_only_values) piece.feeds = {{Feed::Kind::kValues}};
    piece.is_in_one_task = has_only_values;
    piece.rows = std::move(node);
    return piece;
  }

  Piece cut(JoinNode& join, PlanNode& node, bool needs_row_id) {
    CutJoin& planned = cut_.joins[join.number];
    const std::uint32_t partitions = planned.strategy.partitions;
    // A task settles --duplicates among its own rows, so all rows of a key must be there.
    const bool may_salt = partitions > 1 && join.may_salt(kProbe) && std::ranges::none_of(node.inputs, belongs_to_join);
    std::array<Piece, 2> sides;
    for (const Side side : {kBuild, kProbe})
      sides[side] = cut(std::move(sender_of(node.inputs[side])), needs_row_id || partitions != 0);

    const std::uint32_t stage = planned.stage = add_stage(partitions);
    cut_.stages[stage].may_salt = may_salt;
    cut_.stages[stage].makes_pairs = join.makes_pairs;
    const auto send_side = [&](Side side) {
      ShuffleSchema schema = schema_of(sides[side], unconverted(join.sides[side].key), needs_row_id);
      schema.join = join.number;
      schema.side = side;
      schema.nulls_match = join.null_keys == NullKeys::kMatch;
      sender_of(node.inputs[side]) = send(std::move(sides[side]), stage, std::move(schema));
    };
    send_side(kBuild);
    Piece piece = received_from(stage);
    if (partitions != 0) {
      send_side(kProbe);
    } else {
      piece = std::move(sides[kProbe]);
      node.inputs[kProbe] = std::move(piece.rows);
      for (Feed& feed : piece.feeds) feed.broadcasts.push_back(stage);
      piece.feeds[0].counted.push_back(stage);
    }
    piece.row_id = join.sides[join.left_side()].row_id;
    if (join.makes_pairs)
      std::ranges::copy(join.sides[other_side(join.left_side())].row_id, std::back_inserter(piece.row_id));

    // A task chooses its own strategy for its own rows, and the driver checks limits on the summed counts.
    planned.node = join;
    join.strategy = Strategy::kAuto;
    join.partitions = join.salts = 0;
    for (JoinSide& side : join.sides) {
      // While it has a limit, no later join's keys drop its rows before they are counted.
      if (side.max_unmatched) side.max_unmatched = RowLimit{std::numeric_limits<std::uint64_t>::max()};
    }
    piece.rows = std::move(node);
    return piece;
  }

  Piece cut(AggregateNode& aggregate, PlanNode& node, bool /*needs_row_id*/) {
    Piece piece = cut(std::move(node.inputs[0]), false);
    piece.ranged_by.reset();
    piece.partitioned_by.clear();
    if (piece.is_in_one_task) return continued(std::move(piece), std::move(node));
    AggregateNode partial = aggregate;
    partial.phase = AggregateNode::Phase::kPartial;
    piece.rows = above(std::move(piece.rows), std::move(partial));
    const ColumnIds key(aggregate.partials.begin(), aggregate.partials.begin() + aggregate.group_columns());
    const std::uint32_t stage = add_stage(key.empty() ? 1 : settled_.partitions);
    Piece merged = received_from(stage);
    merged.row_id = aggregate.row_id;
    merged.rows = send(std::move(piece), stage,
                       {.key = unconverted(key), .row_id = aggregate.row_id, .columns = ColumnSet(aggregate.partials)});
    aggregate.phase = AggregateNode::Phase::kFinal;
    aggregate.columns = aggregate.partials;
    return continued(std::move(merged), std::move(node));
  }

  Piece cut(WindowNode& window, PlanNode& node, bool /*needs_row_id*/) {
    Piece piece = cut(std::move(node.inputs[0]), true);
    std::vector<ConvertedColumn> key = window.keys;
    key.resize(window.partition_keys);
    const ColumnIds columns = sources_of(key);
    const auto is_in_key = [&](ColumnId column) { return std::ranges::count(columns, column) != 0; };
    const bool have_met = !piece.partitioned_by.empty() && std::ranges::all_of(piece.partitioned_by, is_in_key);
    if (!piece.is_in_one_task && !have_met) {
      piece = shuffle(std::move(piece), key, key.empty() ? 1 : settled_.partitions, true);
      piece.partitioned_by = columns;
    }
    return continued(std::move(piece), std::move(node));
  }

  // Each task first drops the rows that cannot be distinct, or cannot be within the limit.
  Piece cut(SortNode& sort, PlanNode& node, bool /*needs_row_id*/) {
    Piece piece = cut(std::move(node.inputs[0]), true);
    if (piece.is_in_one_task) return continued(std::move(piece), std::move(node));
    const bool ends_reading = sort.stops_early && sort.keys.empty() && piece.has_tasks_in_order();
    // A task after the last that counts may have begun inside a row.
    if (ends_reading) sort.in_any_order = false;
    if (sort.limit || sort.distinct_keys != 0) {
      PlanNode early{sort, {}, piece.rows.columns};
      std::get<SortNode>(early.op).stops_early = ends_reading;
      piece = continued(std::move(piece), std::move(early));
    }
    sort.stops_early = false;
    std::vector<ConvertedColumn> key = sort.keys;
    key.resize(sort.distinct_keys);
    piece = shuffle(std::move(piece), key, key.empty() ? 1 : settled_.partitions, true);
    if (ends_reading) cut_.stages.back().enough_rows = sort.limit.value_or(0);
    return continued(std::move(piece), std::move(node));
  }

  // Null unless the node orders the whole result, and keeps all its rows.
  static const SortNode* final_order_of(const PlanNode& root) {
    const auto* sort = std::get_if<SortNode>(&root.op);
    return sort != nullptr && !sort->limit && sort->distinct_keys == 0 ? sort : nullptr;
  }

  // The parts follow each other as their tasks do, so input order often needs no exchange.
  Piece cut_result(PlanNode root) {
    const SortNode* const order = final_order_of(root);
    const bool restores_order = order != nullptr && order->keys.empty();
    Piece piece = cut(std::move(restores_order ? root.inputs[0] : root), restores_order);
    // Only one file can be added to a folder in one step.
    const bool needs_one_task =
        settled_.publishing == Publishing::kAdd || (restores_order && !piece.has_tasks_in_order());
    if (needs_one_task && !piece.is_in_one_task) piece = shuffle(std::move(piece), {}, 1, restores_order);
    return restores_order ? continued(std::move(piece), std::move(root)) : piece;
  }

  // The rows of a partition meet, so that not every task writes a small file into every folder. A very large partition
  // is a hot key, and is spread over all tasks again unless it must be in order, or in one file.
  Piece cut_partitioned(PlanNode root) {
    const bool is_ordered = final_order_of(root) != nullptr;
    Piece piece = cut(std::move(is_ordered ? root.inputs[0] : root), true);
    if (!piece.is_in_one_task) {
      std::vector<ConvertedColumn> key = cut_.plan.result.columns;
      key.resize(cut_.plan.result.partition_names.size());
      piece = shuffle(std::move(piece), key, settled_.partitions, is_ordered);
      cut_.stages.back().may_salt = !is_ordered && !piece.is_in_one_task && settled_.publishing != Publishing::kAdd;
    }
    return is_ordered ? continued(std::move(piece), std::move(root)) : piece;
  }

  std::uint32_t add_stage(std::uint32_t partitions) {
    cut_.stages.push_back({.partitions = partitions});
    return static_cast<std::uint32_t>(cut_.stages.size() - 1);
  }

  static ShuffleSchema schema_of(const Piece& piece, std::vector<ConvertedColumn> key, bool needs_row_id) {
    ShuffleSchema schema{.row_id = piece.row_id, .columns = ColumnSet(sources_of(key))};
    schema.key = std::move(key);
    schema.columns.add(ColumnIds(piece.rows.columns.begin(), piece.rows.columns.end()));
    // A record needs at least one cell.
    if (needs_row_id || schema.columns.width() == 0) schema.columns.add(piece.row_id);
    return schema;
  }

  // Ends a fragment, and gives the scan that reads its rows.
  PlanNode send(Piece piece, std::uint32_t stage, ShuffleSchema schema) {
    schema.fragment = static_cast<std::uint32_t>(cut_.fragments.size());
    for (Feed& feed : piece.feeds) cut_.stages[stage].feeds.emplace_back(std::move(feed)).fragment = schema.fragment;
    PlanNode received{ScanNode{cut_.tables + schema.fragment}, {}, piece.rows.columns};
    cut_.fragments.push_back({std::move(piece.rows), stage, std::move(schema)});
    return received;
  }

  [[nodiscard]] Piece received_from(std::uint32_t stage) const {
    return {.feeds = {{Feed::Kind::kShuffle, stage}}, .is_in_one_task = cut_.stages[stage].partitions == 1};
  }

  Piece shuffle(Piece piece, const std::vector<ConvertedColumn>& key, std::uint32_t partitions, bool needs_row_id) {
    ShuffleSchema schema = schema_of(piece, key, needs_row_id);
    const std::uint32_t stage = add_stage(partitions);
    Piece arrived = received_from(stage);
    arrived.row_id = piece.row_id;
    arrived.rows = send(std::move(piece), stage, std::move(schema));
    return arrived;
  }

  CutPlan& cut_;
  const Stages& settled_;
  std::vector<Piece> shared_;
};

// Leaves only the feed's own input of each union. All unions of a fragment lie on the path that its rows stream along.
void keep_own_inputs(PlanNode& root, std::vector<std::uint32_t> choices) {
  for (PlanNode* node = &root; !choices.empty();) {
    std::size_t own = 0;
    if (const auto* all = std::get_if<UnionNode>(&node->op)) {
      own = choices.back();
      choices.pop_back();
      for (std::size_t input = 0; input < node->inputs.size(); ++input) {
        if (input != own) node->inputs[input] = {ValuesNode{{all->row_ids[input][0]}}};
      }
    }
    node = &node->inputs[own];
  }
}

}  // namespace

Plan CutPlan::plan_for(const Feed& feed, const std::vector<PlannedStage>& earlier) const {
  Plan own = plan;
  own.root = fragments[feed.fragment].root;
  keep_own_inputs(own.root, feed.union_inputs);
  for_each_node(own.root, [&](PlanNode& node) {
    auto* const aggregate = std::get_if<AggregateNode>(&node.op);
    if (aggregate != nullptr && aggregate->phase == AggregateNode::Phase::kFinal)
      aggregate->scales = earlier[feed.source].scales;
  });
  return own;
}

std::string CutPlan::fingerprint() const {
  std::string outline;
  for (const Fragment& fragment : fragments) {
    for_each_node(fragment.root, [&](const PlanNode& node) {
      const auto* const scan = std::get_if<ScanNode>(&node.op);
      outline += fmt::format("{}/{} ", node.op.index(), scan != nullptr ? scan->table : 0);
    });
    for (const ColumnId column : fragment.sent.columns.columns())
      outline += fmt::format("{},", static_cast<std::uint64_t>(column));
  }
  return std::to_string(std::hash<std::string>()(outline));
}

CutPlan cut_plan(logical::Plan plan, const Execution& execution, const Stages& settled) {
  const PlanOptions options{execution, BuildSides::kRight};
  CutPlan cut{.tables = static_cast<std::uint32_t>(plan.tables.size())};
  for (JoinStrategy& strategy :
       choose_join_strategies(plan, options.asks_for_partitions(), settled.partitions, settled.broadcast_bytes))
    cut.joins.push_back({.strategy = std::move(strategy)});
  cut.plan = make_plan(std::move(plan), options);
  Cutter(cut, settled).cut_all();
  return cut;
}

}  // namespace saltjoin::cluster
