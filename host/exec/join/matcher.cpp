#include "exec/join/matcher.hpp"

#include "exec/join/strategy.hpp"

namespace saltjoin {

std::uint64_t Matcher::index_need(RowCount rows, std::uint64_t record_bytes, std::uint32_t width) const {
  return saltjoin::index_need(runtime.engine, rows, record_bytes, width) +
         Engine::order_bytes(rows, conditions.plan().count());
}

Narrowing Matcher::narrowing_for(Pass pass) const {
  const Goal goal = node.is_asof() ? Goal::kNearest : node.makes_pairs && pass.pairs ? Goal::kAll : Goal::kAny;
  return {goal, pass.pairs ? Mark::kYes : Mark::kNo, pass.nearest};
}

void Matcher::count_joined(Task& task, RowCount rows) const {
  if (!node.max_rows) return task.worker.count_later(counters.rows_joined, rows);
  if (add_shared(counters.rows_joined, rows) > *node.max_rows) throw TooManyRows();
}

void Matcher::write_unmatched(Task& task, const Rows& rows, const Matches& matches, Emit emit, Side side) const {
  Sink* sink = sides[side].unmatched_sink;
  if (sink == nullptr) return;
  keep_rows(runtime.budget, task, rows.pick(sides[side].unmatched), matches, emit,
            [&](Task& /*task*/, const Rows& kept) { sink->take(task, kept); });
}

void Matcher::probe(Task& task, const Rows& rows, const Index& index, Pass pass) const {
  const auto timing = task.time(Stage::kJoin);
  const auto each = static_cast<std::uint32_t>(divide_up(rows.count, divide_up(rows.count, runtime.budget.probe_rows)));
  for (std::uint32_t first = 0; first < rows.count; first += each) {
    probe_slice(task, rows.slice(first, each), index, pass);
  }
}

void Matcher::probe_slice(Task& task, const Rows& rows, const Index& index, Pass pass) const {
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  const JoinSide& side = node.sides[kProbe];
  SideCounters& probed = counters_of(counters, side);
  const Matches by_key = lane.probe(rows, key, &index, conditions.empty() ? Mark::kYes : Mark::kNo);
  const Matches matches =
      conditions.empty() || by_key.matched == 0 ? by_key : lane.narrow(rows, by_key, narrowing_for(pass));
  if (matches.mixed_pairs != 0 && pass.pairs) {
    if (conditions.stops_at_once() && rows.count > 1) {
      // The rows before the fault go on first, since they may be all that --limit wants.
      probe_slice(task, rows.slice(0, rows.count / 2), index, pass);
      return probe_slice(task, rows.slice(rows.count / 2, rows.count), index, pass);
    }
    conditions.note_mixed_pairs(task, rows, by_key, matches.mixed_pairs);
  }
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
              [&](Task& /*task*/, const Rows& kept) { pass.undecided->add(task, kept); });
  }

  Emit emit{.pairs = node.makes_pairs};
  emit.marked = emit.unmarked = node.makes_pairs ? pass.pairs : side.keeps_matched && pass.settles;
  emit.null_keys = emit.unmatched = is_last_chance && side.keeps_unmatched;
  const Selection selection = lane.select(matches, emit);
  count_joined(task, selection.count);
  if (!consumer) return;
  expand_selection(runtime.budget, task, rows.pick(sides[kProbe].joined), selection, sides[kBuild].joined,
                   [&](Task& /*task*/, const Rows& joined) { consumer(task, joined.pick(output)); });
}

// The index's rows are probed against the index itself, which tells for each whether it has been marked.
void Matcher::settle_build_rows(const Executor& executor, const PageList& rows, const Index& index) const {
  const JoinSide& side = node.sides[kBuild];
  add_shared(counters_of(counters, side).null_keys, index.null_keys);
  if (!side.keeps_unmatched && !side.keeps_matched && sides[kBuild].unmatched_sink == nullptr) return;
  rows.read(executor, runtime.budget.batch_bytes, [&](Task& task, const Rows& batch) {
    const auto timing = task.time(Stage::kJoin);
    Matches matches = task.lane().probe(batch, key, &index, Mark::kNo);
    if (!conditions.empty() && matches.matched != 0) {
      matches = task.lane().narrow(batch, matches, {.goal = Goal::kRival, .rival = conditions.own_columns()});
    }
    write_unmatched(task, batch, matches, {.null_keys = true, .unmarked = true}, kBuild);
    const Emit emit{.null_keys = side.keeps_unmatched, .marked = side.keeps_matched, .unmarked = side.keeps_unmatched};
    keep_rows(runtime.budget, task, batch.pick(sides[kBuild].joined), matches, emit,
              [&](Task& /*task*/, const Rows& kept) {
                count_joined(task, kept.count);
                if (!consumer) return;
                Rows joined{kept.count, std::vector(sides[kProbe].joined.size(), task.lane().missing(kept.count))};
                joined.columns.insert(joined.columns.end(), kept.columns.begin(), kept.columns.end());
                consumer(task, joined.pick(output));
              });
  });
}

}  // namespace saltjoin
