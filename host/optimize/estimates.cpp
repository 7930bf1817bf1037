#include "optimize/estimates.hpp"

#include <algorithm>
#include <cmath>

#include "logical/constants.hpp"
#include "logical/predicates.hpp"
#include "logical/properties.hpp"
#include "logical/rough_value.hpp"
#include "optimize/join_trees.hpp"

namespace saltjoin::logical {
namespace {

// The shares that are assumed where nothing is known.
constexpr double kEqualShare = 0.05;
constexpr double kPatternShare = 0.1;
constexpr double kOtherShare = 0.35;

constexpr double kBytesPerField = 8;
constexpr double kItemsPerList = 8;
constexpr double kRowsOfPipe = 1e8;  // It had better stream past the other tables than be indexed.
constexpr double kMostExpectedRows = 1e30;

}  // namespace

Estimator::Estimator(Plan& plan) : plan_(plan) {
  for_each_node_of(plan, [&](const Node& node) {
    if (const auto* aggregate = node.as<Aggregate>()) {
      for (const auto& [source, result] : aggregate->groups) sources_[result] = {source};
    } else if (const auto* project = node.as<Project>()) {
      for (const auto& [column, value] : project->items) sources_[column] = columns_of(value);
    }
  });
}

double Estimator::table_rows(std::uint32_t table) const {
  const SourceInfo& source = plan_.tables[table];
  if (source.rows) return static_cast<double>(*source.rows);
  if (!source.expected_bytes) return kRowsOfPipe;
  return static_cast<double>(*source.expected_bytes) / kBytesPerField / std::max(source.schema.width, 1U);
}

DistinctValues Estimator::distinct(ColumnId column) const {
  const ColumnInfo& info = plan_.columns[column];
  if (info.origin == Origin::kField) {
    const double rows = std::max(table_rows(*info.table), 1.0);
    const auto& ranges = plan_.tables[*info.table].ranges;
    const auto range = ranges.find(info.index);
    if (range == ranges.end()) return {rows};
    const double steps = (range->second.greatest - range->second.least) * std::pow(10, info.type.scale) + 1;
    // As many steps as rows are the mark of a numbered key.
    return {std::clamp(steps, 1.0, rows), false, 2 * steps > rows && std::abs(steps - rows) >= 1};
  }
  const auto computed = sources_.find(column);
  if (computed == sources_.end() && info.choices.empty()) return {kMostExpectedRows};
  const ColumnIds& sources = info.choices.empty() ? computed->second : info.choices;
  // Following all sources could take exponential time.
  return sources.empty() ? DistinctValues{} : distinct(sources[0]);
}

DistinctValues Estimator::distinct(const Expression& value) const {
  DistinctValues most;
  for (const ColumnId column : columns_of(value)) {
    if (const DistinctValues own = distinct(column); own.count >= most.count) most = own;
  }
  most.is_guess |= value.op != Op::kColumn;
  most.is_loose |= most.is_guess;
  return most;
}

std::optional<NumberRange> Estimator::range_of(const Expression& value) const {
  if (value.op != Op::kColumn) return std::nullopt;
  const ColumnInfo& info = plan_.columns[value.column];
  if (info.origin != Origin::kField || is_textual(info.value_type)) return std::nullopt;
  const auto& ranges = plan_.tables[*info.table].ranges;
  return ranges.contains(info.index) ? std::optional(ranges.at(info.index)) : std::nullopt;
}

double Estimator::share_of_one_value(const Expression& value) const {
  const DistinctValues values = distinct(value);
  return values.is_guess ? kEqualShare : 1 / values.count;
}

// Conditions on one column are not independent. Its bounds narrow one range, and of the others the strictest counts.
double Estimator::share_of_conjuncts(const std::vector<Expression>& conjuncts) const {
  std::map<ColumnId, NumberRange> kept;  // As shares of the column's range.
  std::map<ColumnId, double> strictest;
  double share = 1;
  for (const Expression& conjunct : conjuncts) {
    const bool is_bound = conjunct.op == Op::kCompare && is_ordering(conjunct.comparison);
    const std::optional<NumberRange> range = is_bound ? range_of(conjunct.operands[0]) : std::nullopt;
    std::optional<double> bound =
        range ? rough_value(conjunct.operands[1].constant, conjunct.operands[1].type) : std::nullopt;
    if (!bound) {
      const double own = is_bound ? kOtherShare : selectivity(conjunct);
      const ColumnIds read = columns_of(conjunct);
      if (is_bound || read.size() != 1) {
        share *= own;
      } else if (double& least = strictest.try_emplace(read[0], own).first->second; own < least) {
        least = own;
      }
      continue;
    }
    const ColumnId column = conjunct.operands[0].column;
    const double step = std::pow(10, -plan_.columns[column].type.scale);
    const bool is_upper = holds(conjunct.comparison, -1);
    if (is_upper == holds(conjunct.comparison, 0)) *bound += step;
    const double place = (*bound - range->least) / (range->greatest - range->least + step);
    NumberRange& own = kept.try_emplace(column, NumberRange{0, 1}).first->second;
    own = {is_upper ? own.least : std::max(own.least, place), is_upper ? std::min(own.greatest, place) : own.greatest};
  }
  for (const auto& [column, least] : strictest) share *= least;
  for (const auto& [column, range] : kept) share *= std::max(range.greatest - range.least, 0.0);
  return share;
}

double Estimator::selectivity(const Expression& condition) const {
  switch (condition.op) {
    case Op::kConstant: return condition == truth_constant(true) ? 1 : 0;
    case Op::kAnd: return share_of_conjuncts(condition.operands);
    case Op::kNot: return 1 - selectivity(condition.operands[0]);
    case Op::kIsNull: return kEqualShare;
    case Op::kLike:
    case Op::kLikeEscaped: return kPatternShare;
    case Op::kIn:
      return 1 - std::pow(1 - share_of_one_value(condition.operands[0]), std::ssize(condition.operands) - 1);
    case Op::kOr: {
      double dropped = 1;
      for (const Expression& arm : condition.operands) dropped *= 1 - selectivity(arm);
      return 1 - dropped;
    }
    case Op::kCompare: break;
    default: return kOtherShare;
  }
  if (is_ordering(condition.comparison)) return share_of_conjuncts({condition});
  const double equal = share_of_one_value(condition.operands[is_constant(condition.operands[0]) ? 1 : 0]);
  return condition.comparison == Comparison::kEqual ? equal : 1 - equal;
}

double Estimator::matched_share(Node& rows, const std::vector<Expression>& key, Node& others,
                                const std::vector<Expression>& other_key) {
  double share = 1;
  for (std::size_t part = 0; part < key.size(); ++part) {
    const DistinctValues own = distinct(key[part]);
    const double other = distinct(other_key[part]).count;
    const double count = std::min({own.count, own.is_guess ? other : own.count, unfiltered_rows(rows)});
    share = std::min(share, std::min(other, this->rows(others)) / count);
  }
  return share;
}

double Estimator::rows_of_join(Node& node) {
  const Join& join = *node.as<Join>();
  const std::array<IdSet, 2> columns = columns_by_side(node);
  const double left = rows(node.inputs[kLeft]);
  const double right = rows(node.inputs[kRight]);
  std::array<std::vector<Expression>, 2> keys;
  double other_share = 1;
  double values = 1;
  for (const Expression& conjunct : join.on) {
    const std::optional<SplitComparison> split = split_comparison(conjunct, columns);
    if (!split || split->comparison != Comparison::kEqual) {
      other_share *= selectivity(conjunct);
      continue;
    }
    for (const std::size_t side : {kLeft, kRight}) keys[side].push_back(split->sides[side]);
    values *= std::min(distinct(split->sides[kLeft]).count, distinct(split->sides[kRight]).count);
  }
  if (is_asof(join.type) || join.type == JoinType::kAnti) return left;
  if (join.type == JoinType::kSemi)
    return left * matched_share(node.inputs[kLeft], keys[kLeft], node.inputs[kRight], keys[kRight]);
  const double pairs = left * right / std::min(values, std::max(left, right)) * other_share;
  return std::max({pairs, keeps_unmatched_left(join.type) ? left : 0, keeps_unmatched_right(join.type) ? right : 0});
}

// The columns of one table have no more values together than it has rows.
double Estimator::rows_of_groups(Node& node) {
  std::map<std::optional<std::uint32_t>, double> by_table;
  for (const Aggregate::Group& group : node.as<Aggregate>()->groups) {
    const std::optional<std::uint32_t> table = plan_.columns[group.source].table;
    double& values = by_table.try_emplace(table, 1).first->second;
    values = std::min(values * distinct(group.source).count, table ? table_rows(*table) : kMostExpectedRows);
  }
  double groups = 1;
  for (const auto& [table, values] : by_table) groups = std::min(groups * values, rows(node.inputs[0]));
  return groups;
}

double Estimator::estimate(Node& node) {
  if (const auto* scan = node.as<Scan>()) return table_rows(scan->table);
  if (const auto* values = node.as<Values>()) return static_cast<double>(values->rows.size());
  if (const auto* reference = node.as<Reference>()) return rows(plan_.shared[reference->result]);
  if (node.as<Join>() != nullptr) return rows_of_join(node);
  if (node.as<Aggregate>() != nullptr) return rows_of_groups(node);
  double sum = 0;
  for (Node& input : node.inputs) sum += rows(input);
  if (const auto* filter = node.as<Filter>()) return sum * share_of_conjuncts(filter->conjuncts);
  if (node.as<Unnest>() != nullptr) return sum * kItemsPerList;
  if (const auto* limit = node.as<Limit>()) return std::min(sum, static_cast<double>(limit->rows));
  return sum;
}

double Estimator::rows(Node& node) {
  if (!node.expected_rows) node.expected_rows = std::clamp(estimate(node), 1.0, kMostExpectedRows);
  return *node.expected_rows;
}

double Estimator::unfiltered_rows(Node& node) {
  return node.as<Filter>() != nullptr || node.as<Project>() != nullptr ? unfiltered_rows(node.inputs[0]) : rows(node);
}

}  // namespace saltjoin::logical
