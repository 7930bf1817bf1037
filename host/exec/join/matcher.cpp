#include "exec/join/matcher.hpp"

#include <algorithm>
#include <atomic>

#include "exec/join/strategy.hpp"

namespace saltjoin {

std::uint64_t Matcher::index_need(RowCount rows, std::uint64_t record_bytes, std::uint32_t width) const {
  return saltjoin::index_need(runtime.engine, rows, record_bytes, width) +
         Engine::order_bytes(rows, conditions.plan().count());
}

std::vector<PageList> Matcher::cut(const PageList& rows, std::uint64_t budget_bytes) const {
  return rows.cut(
      [&](RowCount count, std::uint64_t bytes) { return index_need(count, bytes, rows.width) <= budget_bytes; });
}

// Whether the keys that repeat have some sixteen rows or more, by their root mean square.
bool Matcher::has_long_keys(const Executor& executor, const PageList& rows, const Index& index) const {
  constexpr RowCount kLeastPairsPerKey = 256;
  if (index.duplicate_keys == 0) return false;
  std::atomic<RowCount> pairs = 0;
  rows.read(executor, runtime.budget.batch_bytes, [&](Task& task, const Batch& batch) {
    const Matches matches = task.lane().probe(batch, key, &index, Mark::kNo);
    pairs += matches.pairs - matches.matched;
  });
  return pairs >= kLeastPairsPerKey * index.duplicate_keys;
}

std::unique_ptr<IndexedRows> Matcher::index(const Executor& executor, const PageList& rows, std::uint32_t lead) const {
  if (!node.has_own_conditions()) {
    auto plain = std::make_unique<IndexedRows>(runtime, executor, rows, key);
    if (conditions.empty() || !has_long_keys(executor, rows, plain->index())) return plain;
  }
  return std::make_unique<IndexedRows>(runtime, executor, rows, key, conditions.plan().led_by(lead));
}

ConditionSearch Matcher::search_for(Pass pass) const {
  const Goal goal = node.is_asof() ? Goal::kNearest : node.makes_pairs && pass.pairs ? Goal::kAll : Goal::kAny;
  return {goal, pass.pairs ? Mark::kYes : Mark::kNo, pass.nearest};
}

void Matcher::count_joined(Task& task, RowCount rows) const {
  if (!node.max_rows) return task.worker.count_later(counters.rows_joined, rows);
  if (add_shared(counters.rows_joined, rows) > *node.max_rows) throw TooManyRows();
}

void Matcher::write_unmatched(Task& task, const Batch& rows, const Matches& matches, Emit emit, Side side) const {
  Sink* sink = sides[side].unmatched_sink;
  if (sink == nullptr) return;
  keep_rows(runtime.budget, task, rows.pick(sides[side].unmatched), matches, emit,
            [&](Task& /*task*/, const Batch& kept) { sink->take(task, kept); });
}

void Matcher::probe(Task& task, const Batch& rows, const Index& index, Pass pass) const {
  if (stops_at_horizon) task.wait_for_earlier_tasks();
  const auto timing = task.time(Stage::kJoin);
  if (horizon != nullptr) return probe_up_to_horizon(task, rows, index, pass);
  const auto each = static_cast<std::uint32_t>(divide_up(rows.count, divide_up(rows.count, slice_rows)));
  for (std::uint32_t first = 0; first < rows.count; first += each) {
    probe_slice(task, rows.slice(first, each), index, pass);
  }
}

// One row may have all the pairs that are wanted, so the slices start small.
void Matcher::probe_up_to_horizon(Task& task, const Batch& rows, const Index& index, Pass pass) const {
  const std::uint32_t most_rows = std::min(runtime.budget.probe_rows, 4096U);
  const std::vector<std::uint64_t> positions =
      positions_on_host(runtime.budget, task, rows.columns[first_position], rows.count);
  for (std::uint32_t first = 0, each = 1; first < rows.count;) {
    if (horizon->is_beyond(positions[first])) {
      ++first;
      continue;
    }
    probe_slice(task, rows.slice(first, each), index, pass);
    first += each;
    each = std::min(2 * each, most_rows);
  }
}

void Matcher::probe_slice(Task& task, const Batch& rows, const Index& index, Pass pass) const {
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  if (runtime.hooks.on_probe) runtime.hooks.on_probe(rows.count, index.ordered.lead);
  const Matches by_key = lane.probe(rows, key, &index, index.is_ordered() ? Mark::kNo : Mark::kYes);
  const Matches matches =
      !index.is_ordered() || by_key.matched == 0 ? by_key : lane.apply_conditions(rows, by_key, search_for(pass));
  if (matches.mixed_pairs != 0 && pass.pairs) {
    if (conditions.stops_at_once() && rows.count > 1) {
      // The rows before the fault go on first, since they may be all that --limit wants.
      probe_slice(task, rows.slice(0, rows.count / 2), index, pass);
      return probe_slice(task, rows.slice(rows.count / 2, rows.count), index, pass);
    }
    conditions.note_mixed_pairs(task, rows, by_key, matches.mixed_pairs);
  }
  const Selection selection = settle(task, rows, by_key, matches, pass);
  if (!consumer) return;
  expand_selection(runtime.budget, task, rows.pick(sides[kProbe].joined), selection, sides[kBuild].joined,
                   [&](Task& /*task*/, const Batch& joined) { consumer(task, joined.pick(output)); });
  if (stops_at_horizon && horizon->is_known()) throw EnoughRows();
}

// Counts what the rows have found, sends those without a match where they must go, and selects those that go on.
Selection Matcher::settle(Task& task, const Batch& rows, const Matches& by_key, const Matches& matches,
                          Pass pass) const {
  const JoinSide& side = node.sides[kProbe];
  SideCounters& probed = counters_of(counters, side);
  const bool is_last_chance = pass.settles && pass.undecided == nullptr;
  task.worker.count_later(counters_of(counters, node.sides[kBuild]).matched, matches.newly_marked);
  if (pass.settles) task.worker.count_later(probed.matched, matches.matched);
  if (is_last_chance) {
    task.worker.count_later(probed.unmatched, matches.count - matches.matched);
    task.worker.count_later(probed.null_keys, matches.null_keys);
    if (watcher != nullptr) watcher->see_probed_rows(task, rows, by_key);
    write_unmatched(task, rows, matches, Emit::all_unmatched(), kProbe);
  } else if (pass.settles) {
    keep_rows(runtime.budget, task, rows, matches, Emit::all_unmatched(),
              [&](Task& /*task*/, const Batch& kept) { pass.undecided->add(task, kept); });
  }

  Emit emit{.pairs = node.makes_pairs};
  emit.marked = emit.unmarked = node.makes_pairs ? pass.pairs : side.keeps_matched && pass.settles;
  emit.null_keys = emit.unmatched = is_last_chance && side.keeps_unmatched;
  const Selection selection = task.lane().select(matches, emit);
  count_joined(task, selection.count);
  return selection;
}

void Matcher::probe(Task& task, const ViewBatch& rows, const Index& index) const {
  const auto timing = task.time(Stage::kJoin);
  Lane& lane = task.lane();
  const auto each = static_cast<std::uint32_t>(divide_up(rows.count, divide_up(rows.count, slice_rows)));
  const ViewBatch key_parts{rows.count, {rows.columns.begin(), rows.columns.begin() + key.parts}};
  const ViewBatch joined = rows.pick(sides[kProbe].joined);
  for (std::uint32_t first = 0; first < rows.count; first += each) {
    const Arena::Scope scope(lane.arena());
    const Batch keys = key_parts.slice(first, each).cells(lane);
    if (runtime.hooks.on_probe) runtime.hooks.on_probe(keys.count, 0);
    const Matches matches = lane.probe(keys, key, &index, Mark::kYes);
    expand_views(task, joined.slice(first, each), settle(task, keys, matches, matches, {}));
  }
}

void Matcher::expand_views(Task& task, const ViewBatch& rows, const Selection& selection) const {
  Lane& lane = task.lane();
  const RowCount most = runtime.budget.slice_rows(output.size());
  for (RowCount first = 0, row = 0; first < selection.count; first += most) {
    task.check();
    const Arena::Scope scope(lane.arena());
    const auto count = static_cast<std::uint32_t>(std::min(most, selection.count - first));
    ViewBatch joined = rows;
    if (selection.kept_rows != nullptr) {
      joined.keep({reinterpret_cast<const std::int32_t*>(selection.kept_rows) + first, count}, lane.arena());
    } else if (selection.starts != nullptr) {
      auto* const sources = lane.arena().take<std::int32_t>(count);
      for (std::uint32_t out = 0; out < count; ++out) {
        while (selection.starts[row + 1] <= first + out) ++row;
        sources[out] = static_cast<std::int32_t>(row);
      }
      joined.keep({sources, count}, lane.arena());
    } else if (count != rows.count) {
      joined = rows.slice(static_cast<std::uint32_t>(first), count);
    }
    if (!sides[kBuild].joined.empty()) {
      for (const Column cells : lane.expand({rows.count, {}}, selection, first, count, sides[kBuild].joined).columns)
        joined.columns.push_back(view_of_cells(cells));
    }
    give_views(task, joined.pick(output));
  }
}

bool Matcher::reads_build_rows_again() const {
  const JoinSide& side = node.sides[kBuild];
  return side.keeps_unmatched || side.keeps_matched || sides[kBuild].unmatched_sink != nullptr;
}

void Matcher::settle_build_rows(const Executor& executor, const PageList& rows, const Index& index) const {
  const JoinSide& side = node.sides[kBuild];
  add_shared(counters_of(counters, side).null_keys, index.null_keys);
  if (!reads_build_rows_again()) return;
  rows.read(executor, runtime.budget.batch_bytes,
            [&](Task& task, const Batch& batch) { settle_build_batch(task, batch, index); });
}

// If few rows have no match and only those are wanted, the index lists them.
void Matcher::settle_all_build_rows(const PageList& rows, const IndexedRows& indexed) const {
  const JoinSide& side = node.sides[kBuild];
  const Index& index = indexed.index();
  const Executor pool(runtime.pool);
  const bool wants_few = reads_build_rows_again() && !side.keeps_matched && index.null_keys == 0 &&
                         counters_of(counters, side).matched >= rows.rows - rows.rows / 8;
  const Consumer settle = [&](Task& task, const Batch& batch) { settle_build_batch(task, batch, index); };
  if (!wants_few || !indexed.read_unmarked(pool, rows.width, settle)) settle_build_rows(pool, rows, index);
}

// The index's rows are probed against the index itself, which tells for each whether it has been marked.
void Matcher::settle_build_batch(Task& task, const Batch& batch, const Index& index) const {
  const JoinSide& side = node.sides[kBuild];
  const auto timing = task.time(Stage::kJoin);
  Matches matches = task.lane().probe(batch, key, &index, Mark::kNo);
  if (index.is_ordered() && matches.matched != 0) {
    matches =
        task.lane().apply_conditions(batch, matches, {.goal = Goal::kRival, .rival = conditions.own_columns(index)});
  }
  write_unmatched(task, batch, matches, {.null_keys = true, .unmarked = true}, kBuild);
  const Emit emit{.null_keys = side.keeps_unmatched, .marked = side.keeps_matched, .unmarked = side.keeps_unmatched};
  keep_rows(runtime.budget, task, batch.pick(sides[kBuild].joined), matches, emit,
            [&](Task& /*task*/, const Batch& kept) {
              count_joined(task, kept.count);
              if (!consumer) return;
              Batch joined{kept.count, std::vector(sides[kProbe].joined.size(), task.lane().missing(kept.count))};
              joined.columns.insert(joined.columns.end(), kept.columns.begin(), kept.columns.end());
              consumer(task, joined.pick(output));
            });
}

}  // namespace saltjoin
