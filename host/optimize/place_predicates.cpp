// Predicate pushdown for a plan with open joins. It also turns an outer join into an inner one where a condition above
// it drops the rows without a match.
//
// A condition that may fail must not see a row that it would not have seen, so it stays above every node that drops
// rows. A copy of it goes on as a hint. So do the conditions that follow from others, such as what all arms of an `or`
// ask of one table. A hint that may fail becomes a shortcut, which lets a batch with a fault pass.
#include <algorithm>
#include <map>

#include "logical/constants.hpp"
#include "logical/predicates.hpp"
#include "logical/properties.hpp"
#include "logical/rewriting.hpp"
#include "optimize/join_trees.hpp"
#include "optimize/passes.hpp"

namespace saltjoin::logical {
namespace {

struct Predicate {
  Expression condition;
  bool is_hint = false;  // Another condition drops the same rows, so this one may be left out.

  [[nodiscard]] bool is_held_back() const { return !is_hint && may_fail(condition); }
};
using Predicates = std::vector<Predicate>;

void add_once(std::vector<Expression>& conjuncts, Expression conjunct) {
  constexpr std::size_t kMostCompared = 100;
  if (conjuncts.size() > kMostCompared || std::ranges::count(conjuncts, conjunct) == 0)
    conjuncts.push_back(std::move(conjunct));
}

void substitute(Expression& expression, const std::map<ColumnId, const Expression*>& items) {
  for (Expression& operand : expression.operands) substitute(operand, items);
  if (const auto item = items.find(expression.column); expression.op == Op::kColumn && item != items.end())
    expression = *item->second;
}

// Whether it compares one column with constants.
bool restricts_one_column(const Expression& condition) {
  return (condition.op == Op::kCompare || condition.op == Op::kIn) && condition.operands[0].op == Op::kColumn &&
         condition.operands[0].type != Type::kUntyped && is_constant(condition.operands[1]);
}

class PredicatePlacer {
 public:
  explicit PredicatePlacer(Plan& plan) : plan_(plan), wanted_(plan.shared.size()) {}

  void place_all() {
    place(plan_.root, {});
    for (std::size_t result = plan_.shared.size(); result-- != 0;) {
      const bool wants_all = std::ranges::count(wanted_[result], truth_constant(true)) != 0;
      place(plan_.shared[result], wants_all ? Predicates() : Predicates{{connected(Op::kOr, wanted_[result]), true}});
    }
  }

 private:
  void place(Node& node, Predicates predicates) {
    if (Filter* filter = node.as<Filter>()) {
      Predicates all;
      for (Expression& conjunct : filter->conjuncts) all.push_back({std::move(conjunct), filter->is_shortcut});
      std::ranges::move(predicates, std::back_inserter(all));
      node = Node(std::move(node.inputs[0]));
      return place(node, std::move(all));
    }
    keep_above(node, std::visit([&](auto& op) { return this->pass(op, node, std::move(predicates)); }, node.op));
  }

  static void keep_above(Node& node, Predicates predicates) {
    std::stable_partition(predicates.begin(), predicates.end(),
                          [](const Predicate& each) { return !may_fail(each.condition); });
    const Scan* scan = node.as<Scan>();
    Filter filter{.counted_table = scan != nullptr ? std::optional(scan->table) : std::nullopt};
    Filter shortcut{.counted_table = filter.counted_table, .is_shortcut = true};
    for (Predicate& each : predicates) {
      Filter& its_filter = each.is_hint && may_fail(each.condition) ? shortcut : filter;
      add_once(its_filter.conjuncts, std::move(each.condition));
    }
    node = above(above(std::move(node), std::move(filter)), std::move(shortcut));
  }

  // Hands down all that the predicate says of those columns. False if it must still be checked where it is.
  static bool hand_down(const Predicate& predicate, const IdSet& columns, Predicates& below) {
    if (reads_only(predicate.condition, columns)) {
      below.push_back({predicate.condition, predicate.is_hint || predicate.is_held_back()});
      return !predicate.is_held_back();
    }
    std::optional<Expression> implied = implied_on(predicate.condition, columns);
    if (implied && reads_any(*implied, columns)) below.push_back({std::move(*implied), true});
    return false;
  }

  // Each of these places the predicates in the node's inputs, and gives back those that stay above it.
  template <typename Other>
  Predicates pass(Other& /*op*/, Node& node, Predicates predicates) {
    for (Node& input : node.inputs) place(input, {});
    return predicates;
  }

  Predicates pass(Sort& /*sort*/, Node& node, Predicates predicates) {
    place(node.inputs[0], std::move(predicates));
    return {};
  }

  Predicates pass(Reference& reference, Node& /*node*/, Predicates predicates) {
    std::vector<Expression> conjuncts;
    for (const Predicate& each : predicates) conjuncts.push_back(each.condition);
    rename(wanted_[reference.result].emplace_back(connected(Op::kAnd, std::move(conjuncts))),
           to_choices(reference.columns, 0));
    return predicates;
  }

  Predicates pass(UnionAll& all, Node& node, const Predicates& predicates) {
    for (std::size_t input = 0; input < node.inputs.size(); ++input) {
      Predicates own = predicates;
      const Renaming renaming = to_choices(all.columns, input);
      for (Predicate& each : own) rename(each.condition, renaming);
      place(node.inputs[input], std::move(own));
    }
    return {};
  }

  Predicates pass(Project& project, Node& node, Predicates predicates) {
    constexpr std::size_t kMostAddedNodes = 200;  // Projections of projections could double it again and again.
    std::map<ColumnId, const Expression*> items;
    for (const Project::Item& item : project.items) {
      if (expression_size(item.value) <= kMostAddedNodes) items[item.column] = &item.value;
    }
    const ColumnIds made = made_by(node);
    const IdSet made_here(made.begin(), made.end());
    Predicates below;
    Predicates staying;
    for (Predicate& each : predicates) {
      Predicate moved = each;
      substitute(moved.condition, items);
      const bool can_move = expression_size(moved.condition) <= expression_size(each.condition) + kMostAddedNodes &&
                            !reads_any(moved.condition, made_here) && (staying.empty() || !moved.is_held_back());
      (can_move ? below : staying).push_back(std::move(can_move ? moved : each));
    }
    place(node.inputs[0], std::move(below));
    return staying;
  }

  Predicates pass(Aggregate& aggregate, Node& node, Predicates predicates) {
    Renaming sources;
    for (const auto& [source, result] : aggregate.groups) sources[result] = source;
    return pass_by_groups(node, sources, std::move(predicates));
  }

  Predicates pass(Window& window, Node& node, Predicates predicates) {
    Renaming sources;
    for (const ColumnId column : window.partition) sources[column] = column;
    return pass_by_groups(node, sources, std::move(predicates));
  }

  Predicates pass(Unnest& /*unnest*/, Node& node, Predicates predicates) {
    return pass_by_groups(node, columns_of_input(node), std::move(predicates));
  }

  Predicates pass(Random& /*random*/, Node& node, Predicates predicates) {
    return pass_by_groups(node, columns_of_input(node), std::move(predicates));
  }

  static Renaming columns_of_input(const Node& node) {
    Renaming sources;
    for (const ColumnId column : offered_by(node.inputs[0])) sources[column] = column;
    return sources;
  }

  // What reads only the columns that make the groups drops whole groups.
  Predicates pass_by_groups(Node& node, const Renaming& sources, Predicates predicates) {
    IdSet columns;
    for (const auto& [result, source] : sources) columns.insert(result);
    Predicates below;
    if (!columns.empty())
      std::erase_if(predicates, [&](const Predicate& each) { return hand_down(each, columns, below); });
    for (Predicate& each : below) rename(each.condition, sources);
    place(node.inputs[0], std::move(below));
    return predicates;
  }

  Predicates pass(Join& join, Node& node, Predicates predicates) {
    const std::array<IdSet, 2> columns = columns_by_side(node);
    std::array<Predicates, 2> below;
    if (join.is_pinned()) {
      take_key_of_comma_join(join, columns, predicates);
    } else {
      narrow_type(join, columns, predicates);
      hand_down_own_conditions(join, columns, predicates, below);
      std::erase_if(predicates, [&](const Predicate& each) { return take(join, columns, each, below); });
      carry_across_keys(join, columns, below);
    }
    for (const std::size_t side : {kLeft, kRight}) place(node.inputs[side], std::move(below[side]));
    std::erase_if(predicates, [](const Predicate& each) { return each.is_hint; });
    return predicates;
  }

  static bool take(Join& join, const std::array<IdSet, 2>& columns, const Predicate& predicate,
                   std::array<Predicates, 2>& below) {
    for (const std::size_t side : {kLeft, kRight}) {
      if (can_drop_early(join, side) && hand_down(predicate, columns[side], below[side])) return true;
    }
    if (join.type != JoinType::kInner || predicate.is_hint || predicate.is_held_back()) return false;
    add_once(join.on, predicate.condition);
    return true;
  }

  static void take_key_of_comma_join(Join& join, const std::array<IdSet, 2>& columns, Predicates& predicates) {
    if (join.type != JoinType::kInner || !join.on.empty()) return;
    std::erase_if(predicates, [&](const Predicate& each) {
      const bool is_key = !each.is_hint && as_equality(each.condition) && split_comparison(each.condition, columns);
      if (is_key) join.on.push_back(each.condition);
      return is_key;
    });
  }

  static void narrow_type(Join& join, const std::array<IdSet, 2>& columns, const Predicates& predicates) {
    const auto needs = [&](std::size_t side) {
      return std::ranges::any_of(predicates,
                                 [&](const Predicate& each) { return rejects_nulls(each.condition, columns[side]); });
    };
    if (keeps_unmatched_right(join.type) && needs(kLeft))
      join.type = join.type == JoinType::kFull ? JoinType::kLeft : JoinType::kInner;
    if (!makes_pairs(join.type) || !keeps_unmatched_left(join.type) || !needs(kRight)) return;
    join.type = join.type == JoinType::kFull ? JoinType::kRight
                : is_asof(join.type)         ? JoinType::kAsof
                                             : JoinType::kInner;
  }

  // A row that can match nothing may go, unless its side keeps such rows.
  static void hand_down_own_conditions(Join& join, const std::array<IdSet, 2>& columns, Predicates& predicates,
                                       std::array<Predicates, 2>& below) {
    if (join.type == JoinType::kInner) {
      Predicates own;
      for (Expression& conjunct : std::exchange(join.on, {})) own.push_back({std::move(conjunct)});
      predicates.insert(predicates.begin(), own.begin(), own.end());
    }
    std::erase_if(join.on, [&](const Expression& conjunct) {
      return (!keeps_unmatched_right(join.type) && hand_down({conjunct}, columns[kRight], below[kRight])) ||
             (!keeps_unmatched_left(join.type) && hand_down({conjunct}, columns[kLeft], below[kLeft]));
    });
  }

  // From `a.k = b.k and a.k > 5` follows `b.k > 5`.
  static void carry_across_keys(const Join& join, const std::array<IdSet, 2>& columns,
                                std::array<Predicates, 2>& below) {
    const std::array<Predicates, 2> known = below;
    for (const Expression& conjunct : join.on) {
      const std::optional<SplitComparison> key = split_comparison(conjunct, columns);
      if (!key || key->comparison != Comparison::kEqual) continue;
      for (const std::size_t to : {kLeft, kRight}) {
        const bool keeps_unmatched = to == kLeft ? keeps_unmatched_left(join.type) : keeps_unmatched_right(join.type);
        if (keeps_unmatched || key->sides[to].op != Op::kColumn) continue;
        for (const Predicate& each : known[1 - to]) {
          if (!restricts_one_column(each.condition) || each.condition.operands[0] != key->sides[1 - to]) continue;
          below[to].emplace_back(Predicate{each.condition, true}).condition.operands[0] = key->sides[to];
        }
      }
    }
  }

  [[nodiscard]] Renaming to_choices(const ColumnIds& columns, std::size_t input) const {
    Renaming renaming;
    for (const ColumnId column : columns) renaming[column] = plan_.columns[column].choices[input];
    return renaming;
  }

  Plan& plan_;
  std::vector<std::vector<Expression>> wanted_;  // For each shared result, the rows that each of its readers keeps.
};

}  // namespace

void place_predicates(Plan& plan) { PredicatePlacer(plan).place_all(); }

}  // namespace saltjoin::logical
