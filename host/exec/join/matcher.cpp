#include "exec/join/matcher.hpp"

#include "runtime/batches.hpp"

namespace saltjoin {

void Matcher::count_joined(Task& task, RowCount rows) const {
  if (!most_rows) return task.worker.count_later(counters.rows_joined, rows);
  const std::lock_guard lock(run.counters_mutex);
  counters.rows_joined += rows;
  if (counters.rows_joined > *most_rows) throw TooManyRows();
}

void Matcher::write_unmatched(Task& task, const Rows& rows, const Matches& matches, Emit emit,
                              const SideColumns& side) const {
  if (side.unmatched_writer == nullptr) return;
  keep_rows(run.budget, task, rows.pick(side.unmatched), matches, emit,
            [&](Task& /*task*/, const Rows& kept) { side.unmatched_writer->take(task, kept); });
}

void Matcher::join(Task& task, const Rows& rows, const Index& index, Pass pass) const {
  const auto timing = task.time(Stage::kJoin);
  const std::uint32_t slices = (rows.count - 1) / run.budget.probe_rows + 1;
  const std::uint32_t each = (rows.count - 1) / slices + 1;
  for (std::uint32_t first = 0; first < rows.count; first += each)
    join_slice(task, rows.slice(first, each), index, pass);
}

void Matcher::join_slice(Task& task, const Rows& rows, const Index& index, Pass pass) const {
  Lane& lane = task.lane();
  const Arena::Scope scope(lane.arena());
  const Matches matches = lane.probe(rows, key, &index, Mark::kYes);
  const bool is_last_chance = pass.settles && pass.undecided == nullptr;
  task.worker.count_later(counters.right.matched, matches.newly_marked);
  if (pass.settles) task.worker.count_later(counters.left.matched, matches.matched);
  if (is_last_chance) {
    task.worker.count_later(counters.left.unmatched, matches.count - matches.matched);
    task.worker.count_later(counters.left.null_keys, matches.null_keys);
    hints.see_unmatched_left(task, rows, matches);
    write_unmatched(task, rows, matches, Emit::all_unmatched(), left);
  } else if (pass.settles) {
    keep_rows(run.budget, task, rows, matches, Emit::all_unmatched(),
              [&](Task& /*task*/, const Rows& kept) { pass.undecided->add(task, kept); });
  }

  Emit emit{.pairs = step.adds_columns()};
  emit.marked = emit.unmarked = step.adds_columns() ? pass.pairs : step.how == How::kSemi && pass.settles;
  emit.null_keys = emit.unmatched = is_last_chance && step.keeps_unmatched_left();
  const Selection selection = lane.select(matches, emit);
  count_joined(task, selection.count);
  if (!consumer) return;
  expand_selection(run.budget, task, rows.pick(left.joined), selection, right.joined,
                   [&](Task& /*task*/, const Rows& joined) { consumer(task, joined.pick(output)); });
}

void Matcher::finish_right(const Executor& executor, const PageList& rows, const Index& index) const {
  run.count(counters.right.null_keys, index.null_keys);
  if (!step.keeps_unmatched_right() && right.unmatched_writer == nullptr) return;
  rows.read(executor, run.budget.batch_bytes, [&](Task& task, const Rows& batch) {
    const auto timing = task.time(Stage::kJoin);
    const Matches matches = task.lane().probe(batch, key, &index, Mark::kNo);
    constexpr Emit kUnmatched{.null_keys = true, .unmarked = true};
    write_unmatched(task, batch, matches, kUnmatched, right);
    if (!step.keeps_unmatched_right()) return;
    keep_rows(run.budget, task, batch.pick(right.joined), matches, kUnmatched, [&](Task& /*task*/, const Rows& kept) {
      count_joined(task, kept.count);
      if (!consumer) return;
      Rows joined{kept.count, std::vector(left.joined.size(), task.lane().missing(kept.count))};
      joined.columns.insert(joined.columns.end(), kept.columns.begin(), kept.columns.end());
      consumer(task, joined.pick(output));
    });
  });
}

}  // namespace saltjoin
