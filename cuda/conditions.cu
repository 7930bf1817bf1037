// Join conditions on the device: orders the rows of an index as row/ordered_rows.hpp says, and gives each probed row a
// thread that searches them.
#include <array>

#include "cuda/groups.hpp"
#include "cuda/index.hpp"
#include "cuda/stages.hpp"

namespace saltjoin::gpu {
namespace {

// What rows are sorted by, beginning with what matters least.
enum class SortWord : std::uint8_t { kPosition, kLow, kMiddle, kHigh, kKey };

struct CompareBounds {
  OrderedRows ordered;
  Span<BuildBound> bounds;

  SJ_DEVICE int operator()(std::uint32_t a, std::uint32_t b) const { return ordered.order_rows(bounds[a], bounds[b]); }
};

// Gives the key and the former place of each row in order. A radix sort, from the last word to the first, orders all
// exact bounds. Only if it leaves inexact ones out of order does a merge sort compare the values.
Pairs sort_rows(Work work, const OrderedRows& ordered, Span<BuildBound> bounds, Span<std::uint32_t> keys) {
  const CompareBounds compare{ordered, bounds};
  Pairs pairs = work.take_pairs(bounds.size());
  Pairs spare = work.take_pairs(bounds.size());
  for (const SortWord word :
       {SortWord::kPosition, SortWord::kLow, SortWord::kMiddle, SortWord::kHigh, SortWord::kKey}) {
    for_each(work, bounds.size(), [=] SJ_DEVICE(std::uint32_t at) {
      if (word == SortWord::kPosition) pairs.rows[at] = at;
      const BuildBound& row = bounds[pairs.rows[at]];
      switch (word) {
        case SortWord::kPosition: pairs.keys[at] = compare.ordered.position_in(row.record); break;
        case SortWord::kLow: pairs.keys[at] = row.bound.low; break;
        case SortWord::kMiddle: pairs.keys[at] = row.bound.middle; break;
        case SortWord::kHigh: pairs.keys[at] = row.bound.high; break;
        case SortWord::kKey: pairs.keys[at] = keys[pairs.rows[at]]; break;
      }
    });
    work.sort(pairs, spare, {0, word == SortWord::kKey ? 32 : 64});
  }
  const Sums<1> faults = sum_each<1>(work, bounds.size() - 1, [=] SJ_DEVICE(std::uint32_t at) {
    return Sums<1>{{compare_pairs(pairs, at, at + 1, compare) > 0}};
  });
  return faults.of[0] == 0 ? pairs : merge_sort(work, pairs, spare, compare);
}

void fill_trees(Work work, const OrderedRows& view) {
  const OrderedRows ordered = view;
  for (std::uint32_t level = 1; level < ordered.levels && ordered.searched != ordered.conditions; ++level) {
    for_each(work, ordered.level_starts[level + 1] - ordered.level_starts[level], [=] SJ_DEVICE(std::uint32_t node) {
      for (std::uint32_t condition = ordered.searched; condition < ordered.conditions; ++condition) {
        ordered.fill_node(condition, level, node);
      }
    });
  }
}

}  // namespace

void order_index(Work work, DeviceMemory& memory, Index& unordered, const ConditionPlan& plan) {
  auto& index = static_cast<SortedIndex&>(unordered);
  const IndexView view = index.view;
  const auto rows = static_cast<std::uint32_t>(view.records.size());
  if (rows == 0) return;
  const Work kept = work.in(index.arena);
  Arena scratch_arena = memory.arena();
  const Work scratch = work.in(scratch_arena);

  index.ordered.lay_out(plan.rules.data(), plan.count(), plan.key_parts, rows);
  index.ordered.rules = kept.upload(plan.rules).data();
  index.ordered.trees = kept.take<BuildBound>(index.ordered.tree_nodes()).data();
  index.ordered.marks = kept.take_zeros<std::uint32_t>(index.ordered.mark_words()).data();
  index.ordered.kinds = kept.take_zeros<KeyKinds>(view.segments.size() * plan.count()).data();
  const OrderedRows ordered = index.ordered;
  const Span<std::uint32_t> keys = index.keys = tabulate<std::uint32_t>(kept, rows, [=] SJ_DEVICE(std::uint32_t row) {
    return count_leading(view.segments.size(),
                         [&](std::uint32_t key) { return Found(view.segments[key].found).first() <= row; }) -
           1;
  });

  const Span<BuildBound> bounds = tabulate<BuildBound>(
      scratch, rows, [=] SJ_DEVICE(std::uint32_t row) { return ordered.bound_in(view.records[row], 0); });
  const Pairs sorted = sort_rows(scratch, ordered, bounds, keys);
  for_each(work, rows, [=] SJ_DEVICE(std::uint32_t row) {
    ordered.at(0, row) = bounds[sorted.rows[row]];
    view.records[row] = ordered.record(row);
    for (std::uint32_t condition = 1; condition < ordered.conditions; ++condition) {
      ordered.at(condition, row) = ordered.bound_in(ordered.record(row), condition);
    }
  });
  for_each(work, rows, [=] SJ_DEVICE(std::uint32_t row) {
    for (std::uint32_t condition = 0; condition < ordered.conditions; ++condition) {
      ordered.note_kind<Atomic>(keys[row], condition, row);
    }
  });
  fill_trees(work, ordered);
  work.wait();
}

Matches narrow(Work work, const Rows& rows, const Matches& by_key, const Narrowing& how) {
  const OrderedRows ordered = by_key.index->ordered;
  const Span<std::uint32_t> keys = static_cast<const SortedIndex*>(by_key.index)->keys;
  const RowsView values(work, rows, ordered.key_parts, ordered.conditions);
  const RowsView rivals(work, how.rival ? rows.pick(std::array{how.rival->value, how.rival->position}) : Rows{});
  const Span<const std::uint64_t> words = found_words(by_key);
  const Span<std::uint64_t> found = work.take<std::uint64_t>(rows.count);
  const Span<ProbeBound> bounds = work.take<ProbeBound>(std::size_t{rows.count} * ordered.conditions);
  const Span<MatchCursor> cursors = work.take<MatchCursor>(rows.count);
  const Goal goal = how.goal;
  const bool marks = how.mark == Mark::kYes;
  const Sums<4> sums = sum_each<4>(work, rows.count, [=] SJ_DEVICE(std::uint32_t row) {
    const Found key(found[row] = words[row]);
    if (!key.matched()) return Sums<4>{};
    const Span<ProbeBound> probe = bounds.part(std::size_t{row} * ordered.conditions, ordered.conditions);
    for (std::uint32_t condition = 0; condition < ordered.conditions; ++condition) {
      const ConditionRule& rule = ordered.rules[condition];
      const Cell cell = values.at(row, condition);
      probe[condition] = {cell, bound_of(cell, rule, rule.probe_thousands), rule.probe_thousands};
    }
    const KeyRun run{keys[key.first()], key.first(), key.first() + key.rows()};
    const Rival rival =
        rivals.width() == 0 ? Rival{missing_cell(), missing_cell()} : Rival{rivals.at(row, 0), rivals.at(row, 1)};
    const RowMatches own =
        ordered.match<Atomic>(run, ordered.search(run, probe.data()), probe.data(), goal, marks, rival);
    cursors[row] = {own.first, own.first, own.end};
    found[row] =
        own.rows == 0 ? Found::kNothing : Found::word_of(own.first, own.rows) | (own.is_marked ? Found::kMarkBit : 0);
    return Sums<4>{{own.rows != 0, own.rows, own.newly_marked, own.mixed_pairs}};
  });
  Matches matches = by_key;
  matches.found = found.data();
  matches.matched = static_cast<std::uint32_t>(sums.of[0]);
  matches.pairs = sums.of[1];
  matches.newly_marked = sums.of[2];
  matches.mixed_pairs = sums.of[3];
  matches.bounds = bounds.data();
  matches.cursors = cursors.data();
  return matches;
}

Span<const char*> list_matches(Work work, const Selection& selection, RowCount first, std::uint32_t count) {
  const Matches& matches = selection.matches;
  const OrderedRows ordered = matches.index->ordered;
  const Span<const RowCount> starts(selection.starts, matches.count + 1);
  const Span<const std::uint64_t> words = found_words(matches);
  const Span<const ProbeBound> bounds(matches.bounds, std::size_t{matches.count} * ordered.conditions);
  const Span<MatchCursor> cursors(matches.cursors, matches.count);
  const Span<const char*> records = work.take<const char*>(count);
  for_each(work, matches.count, [=] SJ_DEVICE(std::uint32_t row) {
    const RowCount begin = greater(starts[row], first);
    const RowCount end = lesser(starts[row + 1], first + count);
    if (begin >= end || !Found(words[row]).matched()) return;
    ordered.list_matches<Atomic>(cursors[row], begin == starts[row], &bounds[std::size_t{row} * ordered.conditions],
                                 static_cast<std::uint32_t>(end - begin),
                                 records.part(begin - first, end - begin).data());
  });
  return records;
}

}  // namespace saltjoin::gpu
