#include "diagnose/key_histogram.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "exec/aggregate/hash_aggregate.hpp"
#include "exec/pipeline.hpp"
#include "runtime/batches.hpp"

namespace saltjoin {

void count_keys(Run& run, std::size_t step, const std::function<void(Worker&, const KeyCount&)>& take) {
  std::vector<OutputColumn> key;
  if (run.query.steps.empty()) {
    for (const Choices& column : run.query.groups) key.push_back(wanted_as(Role::kKey, column));
  } else {
    key = left_key(run.query, step);
  }
  GroupPlan plan{run.key_plan(key.size())};
  plan.key.nulls_match = true;
  plan.add_measure(Function::kCountRows, Type::kUntyped, false);
  plan.add_measure(Function::kCount, Type::kUntyped, false);

  // The second measure counts the right's rows, by their positions.
  HashAggregate grouper(run, plan);
  Pipeline pipeline(run, step, key);
  pipeline.joined().pull(key, run.budget.batch_bytes, [&](Task& task, Rows rows) {
    rows.columns.resize(plan.width(), task.lane().missing(rows.count));
    grouper.add(task, rows);
  });
  if (!run.query.steps.empty()) {
    key = right_key(run.query, step);
    key.resize(plan.width(), position_in(static_cast<std::uint32_t>(step + 1)));
    pipeline.input(step + 1).pull(key, run.budget.batch_bytes,
                                  [&](Task& task, const Rows& rows) { grouper.add(task, rows); });
  }
  grouper.finish([&](Worker& worker, std::span<const Cell> group) {
    const auto all = load_unaligned<RowCount>(group[plan.measures[0].column].data);
    const auto right = load_unaligned<RowCount>(group[plan.measures[1].column].data);
    take(worker, {group.first(plan.key.parts), all - right, right});
  });
}

RowCount joined_rows(How how, const KeyCount& count, bool can_match) {
  const BoundStep step{how};
  if (!can_match || count.left == 0 || count.right == 0) {
    return (step.keeps_unmatched_left() ? count.left : 0) + (step.keeps_unmatched_right() ? count.right : 0);
  }
  if (!step.adds_columns()) return how == How::kSemi ? count.left : 0;
  return static_cast<RowCount>(
      std::min<Uint128>(Uint128{count.left} * count.right, std::numeric_limits<RowCount>::max()));
}

bool TopKeys::IsHeavier::operator()(const KeyRows& a, const KeyRows& b) const {
  return std::forward_as_tuple(b.weight, b.left + b.right, a.key) <
         std::forward_as_tuple(a.weight, a.left + a.right, b.key);
}

void TopKeys::offer(const KeyCount& count, RowCount weight) {
  if (most_ == 0) return;
  if (keys_.size() == most_) {
    const KeyRows& last = *keys_.rbegin();
    const auto order = std::pair(weight, count.left + count.right) <=> std::pair(last.weight, last.left + last.right);
    if (order < 0 || (order == 0 && text_of(count.key[0]) > last.key[0])) return;
  }
  insert({texts_of(count.key), count.left, count.right, weight});
}

void TopKeys::add(const TopKeys& other) {
  for (const KeyRows& key : other.keys_) insert(key);
}

void TopKeys::insert(KeyRows key) {
  keys_.insert(std::move(key));
  if (keys_.size() > most_) keys_.erase(std::prev(keys_.end()));
}

}  // namespace saltjoin
