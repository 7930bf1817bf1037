#include "exec/join/join.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/invariant.hpp"
#include "job/message.hpp"
#include "job/row_limit.hpp"
#include "row/record.hpp"

namespace saltjoin {

namespace {

ScanHints hints_for_partitions(const Budget& budget) {
  return {.batch_bytes = budget.wide_batch_bytes, .goes_to_partitions = true};
}

}  // namespace

void check_unmatched(const JoinSide& side, const SideCounters& rows) {
  if (!side.max_unmatched || !exceeds(*side.max_unmatched, rows.unmatched, rows.rows)) return;
  fail(fmt::format("{}: {} of {} have no match, which is more than --max-unmatched allows", printable(side.name),
                   count_text(rows.unmatched), counted(rows.rows, "row")));
}

Join::Join(Runtime& runtime, const JoinNode& node, JoinParts parts, StepCounters& counters,
           std::uint32_t& most_partitions)
    : runtime_(runtime),
      node_(node),
      parts_(std::move(parts)),
      counters_(counters),
      most_partitions_(most_partitions),
      conditions_(runtime, node, parts_.bad_numbers),
      matcher_{runtime,     node,
               counters,    parts_.watcher.get(),
               conditions_, runtime.key_plan(node.sides[kProbe].key.size(), node.null_keys == NullKeys::kMatch)},
      build_columns_(conditions_.leading_columns(kBuild)) {}

RowTraits Join::prepare() {
  const Side left = node_.left_side();
  const OperatorMemory& memory = runtime_.operator_memory;
  std::uint64_t held_by_others = memory.reserved();
  for (const Side side : {left, other_side(left)}) {
    const std::uint64_t before = memory.reserved();
    input_traits_[side] = parts_.inputs[side]->open();
    if (side == kProbe) held_by_others += memory.reserved() - before;
  }
  free_bytes_ = runtime_.budget.index_bytes - std::min(held_by_others, runtime_.budget.index_bytes);
  build_columns_.add(ColumnIds(parts_.build_columns.begin(), parts_.build_columns.end()));
  // Whether positions will be needed to restore the order is known only after the build side has been read.
  if (node_.gives_rows_of(kBuild) || parts_.unmatched[kBuild]) build_columns_.add(node_.sides[kBuild].row_id);
  read_build_side();
  if (node_.filters_probe_scan && index_ != nullptr && parts_.probe_scans) hand_keys_to_probe_scan();
  return traits();
}

void Join::hand_keys_to_probe_scan() {
  PageList stored = build_rows_->page_list();
  const ColumnIds& key = node_.sides[kProbe].key;
  // A device tests no single rows, so its scans gain only the range.
  const std::uint64_t most_keys = KeySummary::kMostKeys / (runtime_.engine.device_bytes() ? 16 : 1);
  for (std::uint32_t part = 0; part < key.size() && stored.rows <= most_keys; ++part) {
    std::vector<std::pair<Scan*, ColumnId>> scans = parts_.probe_scans(key[part]);
    std::erase_if(scans, [&](auto taker) { return !taker.first->takes_key_filter(taker.second, stored.rows); });
    if (scans.empty()) continue;
    const auto keys = std::make_shared<KeySummary>(node_.key_types[part]);
    stored.width = part + 1;  // The later cells of each record stay unread.
    stored.read(Executor(runtime_.pool), runtime_.budget.batch_bytes, [&](Task& task, const Batch& rows) {
      if (!runtime_.engine.device_bytes()) return keys->add({rows.columns[part], rows.count});
      const TakePage add_page = [&](const char* page, std::uint32_t count) {
        std::vector<Cell> cells(count);
        for (std::uint32_t row = 0; row < count; ++row) cells[row] = RecordKey{record_of(page, row)}.next();
        keys->add(cells);
      };
      for_each_page_on_host(runtime_.budget, task.worker, {rows.count, {rows.columns[part]}}, add_page);
    });
    keys->close();
    for (const auto& [scan, column] : scans) scan->add_key_filter({column, keys});
  }
}

// Stored rows are put back in order by their batch indexes, which start anew in each round of an operator below.
bool Join::is_build_side_in_order() const { return input_traits_[kBuild].is_in_order && parts_.build_scan != nullptr; }

RowTraits Join::traits() const {
  const Side left = node_.left_side();
  const Side right = other_side(left);
  const bool streams_left = index_ && left == kProbe;
  RowTraits traits = input_traits_[left];
  // A repartition joins only after its probe side has ended.
  traits.memory_claims = std::max(input_traits_[kProbe].memory_claims, index_ ? 0U : 1U);
  const bool keeps_unmatched_right = node_.sides[right].keeps_unmatched;
  const bool keeps_order = streams_left && (!keeps_unmatched_right || is_build_side_in_order());
  traits.is_in_order &= keeps_order;
  traits.is_nearly_in_order &= keeps_order;
  if (!node_.makes_pairs) return traits;

  const bool has_unique_keys = streams_left && index_->index().duplicate_keys == 0;
  const bool matches_once = has_unique_keys || node_.is_asof();
  const ColumnIds& right_order = input_traits_[right].order;
  if (!matches_once || keeps_unmatched_right)
    traits.order.insert(traits.order.end(), right_order.begin(), right_order.end());
  // A row's matches come as they are stored, or in the order of their range keys.
  if (!matches_once && traits.is_in_order && (index_->index().is_ordered() || !is_build_side_in_order())) {
    traits.is_in_order = false;
    traits.is_nearly_in_order = true;
  }
  if (!streams_left || parts_.build_scan == nullptr) return traits;
  if (std::optional<DenseLookup> lookup = parts_.build_scan->as_lookup()) {
    lookup->has_unique_keys = has_unique_keys;
    traits.lookups.emplace(node_.sides[right].row_id[0], *lookup);
  }
  return traits;
}

void Join::admit(Task& task, const Batch& rows, Side side, const Consumer& consumer) {
  SideCounters& counters = counters_of(counters_, node_.sides[side]);
  task.worker.count_later(counters.rows, rows.count);
  if (node_.null_keys != NullKeys::kDrop) return consumer(task, rows);
  const Arena::Scope scope(task.lane().arena());
  const Matches matches = task.lane().probe(rows, matcher_.key, nullptr, Mark::kNo);
  task.worker.count_later(counters.null_keys, matches.null_keys);
  if (side == kBuild) task.worker.count_later(dropped_build_rows_, matches.null_keys);
  keep_rows(runtime_.budget, task, rows, matches, Emit::keyed(), consumer);
}

std::unique_ptr<Join::ProbeKeys> Join::read_probe_keys() {
  if (parts_.probe_keys == nullptr || !can_filter_by_probe_keys(node_, free_bytes_)) return nullptr;
  std::unique_ptr<ProbeKeys> filter(new ProbeKeys{PartitionedRows(runtime_, matcher_.key.parts, 1)});
  parts_.probe_keys->open();
  parts_.probe_keys->run(node_.sides[kProbe].key, {runtime_.budget.batch_bytes},
                         [&](Task& task, const Batch& rows) { filter->keys.add(task, rows); });
  const PageList& keys = filter->keys.page_list();
  const std::uint64_t need = index_need(runtime_.engine, keys.rows, keys.bytes, keys.width);
  if (need > free_bytes_) return nullptr;
  filter->memory.emplace(runtime_.operator_memory, need);
  filter->index.emplace(runtime_, Executor(runtime_.pool), keys, matcher_.key);
  return filter;
}

JoinStrategy Join::strategy_for(std::uint64_t need, std::optional<double> growth) const {
  return choose_strategy(node_, runtime_.budget, free_bytes_, need, growth);
}

void Join::adopt(const JoinStrategy& strategy) {
  counters_.strategy = strategy.name();
  counters_.indexes_left = node_.left_side() == kBuild;
  counters_.reason = strategy.reason;
  counters_.partitions = strategy.partitions;
  if (strategy.partitions == 0) return;
  most_partitions_ = std::max(most_partitions_, strategy.partitions);
  repartition_ = std::make_unique<Repartition>(runtime_, node_, matcher_.key, strategy.partitions);
  repartition_->begin(kBuild, build_columns_.width());
}

void Join::store_build_rows(Task& task, const Batch& rows) {
  std::unique_lock lock(mutex_);
  Repartition* repartition = repartition_.get();
  lock.unlock();
  if (repartition != nullptr) return repartition->add(task, rows, kBuild);

  build_rows_->add(task, rows);
  const PageList size = build_rows_->size_so_far();
  const JoinStrategy strategy = strategy_for(matcher_.index_need(size.rows, size.bytes, size.width),
                                             parts_.build_scan != nullptr ? parts_.build_scan->growth() : std::nullopt);
  lock.lock();
  if (repartition_ == nullptr) adopt(strategy);
}

void Join::read_build_side() {
  std::unique_ptr<ProbeKeys> filter = read_probe_keys();
  const Consumer keep = [&](Task& task, const Batch& rows) { store_build_rows(task, rows); };
  const Consumer keep_if_wanted = [&](Task& task, const Batch& rows) {
    const auto timing = task.time(Stage::kJoin);
    const Matches matches = task.lane().probe(rows, matcher_.key, &filter->index->index(), Mark::kNo);
    task.worker.count_later(counters_.filtered_rows, matches.count - matches.matched);
    task.worker.count_later(counters_of(counters_, node_.sides[kBuild]).null_keys, matches.null_keys);
    keep_rows(runtime_.budget, task, rows, matches, Emit::matched(), keep);
  };
  constexpr double kMostBytesPerTextByte = 8;
  const std::uint64_t text_bytes = node_.sides[kBuild].expected_bytes.value_or(free_bytes_);
  const bool may_partition = filter == nullptr && strategy_for(text_bytes, kMostBytesPerTextByte).partitions != 0;
  const Budget& budget = runtime_.budget;
  ScanHints hints = may_partition ? hints_for_partitions(budget) : ScanHints{budget.batch_bytes};
  hints.allows_long_tasks = !may_partition && parts_.watcher == nullptr;
  build_rows_.emplace(runtime_, build_columns_.width(), 1);
  parts_.inputs[kBuild]->run(build_columns_.columns(), hints, [&](Task& task, const Batch& rows) {
    if (parts_.watcher) parts_.watcher->see_build_rows(task, rows);
    admit(task, rows, kBuild, filter == nullptr ? keep : keep_if_wanted);
  });
  filter.reset();

  const PageList& stored = build_rows_->page_list();
  const std::uint64_t need = stored.rows == 0 ? 0 : matcher_.index_need(stored.rows, stored.bytes, stored.width);
  if (repartition_ == nullptr) adopt(strategy_for(need, 1));
  if (repartition_ != nullptr) {
    stored.read(Executor(runtime_.pool), budget.wide_batch_bytes, keep);
    return build_rows_.reset();
  }
  const std::uint64_t copy_bytes = stored.bytes + stored.rows * IndexPlan::kCopyBytesPerRow;
  const bool is_probed_often = copying_pays(node_, runtime_, stored.rows);
  const std::uint64_t spare_bytes = is_probed_often ? free_bytes_ / 2 - std::min(need, free_bytes_ / 2) : 0;
  const std::uint64_t totals_bytes = begin_early_totals(stored, spare_bytes);
  const bool may_copy = is_probed_often && early_totals_ == nullptr && copy_bytes <= spare_bytes;
  index_memory_.emplace(runtime_.operator_memory, need + (may_copy ? copy_bytes : totals_bytes));
  build_rows_->restore_order();
  const Executor pool(runtime_.pool);
  if (LeadChoice::is_open(conditions_.plan())) lead_choice_.emplace(runtime_, pool, stored, conditions_.plan());
  index_ = may_copy ? std::make_unique<IndexedRows>(runtime_, pool, stored, matcher_.key, ConditionPlan{}, true)
                    : matcher_.index(pool, stored, lead_choice_ ? lead_choice_->lead() : 0);
  lead_is_open_ = lead_choice_ && index_->index().is_ordered();
  // With conditions a key is meant to repeat.
  if (!node_.has_own_conditions()) counters_.duplicate_keys = index_->index().duplicate_keys;
}

std::uint64_t Join::begin_early_totals(const PageList& stored, std::uint64_t spare_bytes) {
  if (offer_ == nullptr || spare_bytes == 0) return 0;
  std::unique_ptr<EarlyTotals> totals = EarlyTotals::plan(runtime_, node_, build_columns_, *offer_);
  if (totals == nullptr || totals->bytes_for(stored.rows) > spare_bytes || !totals->make_slots(stored)) return 0;
  early_totals_ = std::move(totals);
  return early_totals_->bytes_for(stored.rows);
}

void Join::total_early(Task& task, ViewBatch rows) {
  const Arena::Scope scope(task.lane().arena());
  const std::uint32_t all = rows.count;
  early_totals_->take(task, rows);
  task.worker.count_later(counters_of(counters_, node_.sides[kProbe]).matched, all - rows.count);
  task.worker.count_later(counters_.rows_joined, all - rows.count);
  if (rows.count != 0) matcher_.probe(task, rows.cells(task.lane()), index_->index(), {});
}

// The index must mark the build rows that have partials, unless nothing else has marked any or will ask.
void Join::end_early_totals() {
  RowCount& matched = counters_of(counters_, node_.sides[kBuild]).matched;
  const bool are_alone = matched == 0 && !matcher_.reads_build_rows_again();
  early_totals_->give(build_rows_->page_list(), are_alone, [&](Task& task, const Batch& keys) {
    task.worker.count_later(
        matched,
        are_alone ? keys.count : task.lane().probe(keys, matcher_.key, &index_->index(), Mark::kYes).newly_marked);
  });
  early_totals_.reset();
}

// The build rows alone may have misled. No row is marked before the first probe, so the index can still be made anew.
void Join::reconsider_lead(Task& task, const Batch& probe_rows) {
  const std::lock_guard lock(mutex_);
  if (!lead_is_open_) return;
  const ConditionPlan& plan = conditions_.plan();
  lead_choice_->see_probe_rows(sample_rows(runtime_, task, probe_rows, plan, kProbe, LeadChoice::kProbeRows));
  if (index_ == nullptr || lead_choice_->lead() != index_->index().ordered.lead) {
    index_.reset();
    index_ = std::make_unique<IndexedRows>(runtime_, Executor(task), build_rows_->page_list(), matcher_.key,
                                           plan.led_by(lead_choice_->lead()));
  }
  lead_is_open_ = false;
}

// If the probe rows stream by in order, the join ends the reading. Otherwise it can only pass over those beyond.
ScanHints Join::heed_horizon(ScanHints hints, ColumnSet& probe_columns) {
  if (hints.horizon == nullptr || !node_.makes_pairs || node_.is_asof()) return hints;
  matcher_.horizon = hints.horizon;
  matcher_.first_position = probe_columns.add(hints.horizon->column);
  matcher_.stops_at_horizon = index_ && input_traits_[kProbe].is_in_order;
  if (matcher_.stops_at_horizon) hints.horizon = nullptr;
  return hints;
}

void Join::connect_unmatched(Side side, ColumnSet& columns) {
  Sink* sink = parts_.unmatched[side].get();
  if (sink == nullptr) return;
  const bool is_in_order = side == kProbe ? input_traits_[side].is_in_order : is_build_side_in_order();
  if (!index_ || !is_in_order) sink->sort_by({}, input_traits_[side].order);
  matcher_.sides[side].unmatched = columns.add(sink->columns());
  matcher_.sides[side].unmatched_sink = sink;
}

void Join::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  const std::uint32_t stored_width = build_columns_.width();
  const auto is_built = [&](ColumnId column) { return build_columns_.contains(column); };
  const std::size_t probed_columns = columns.size() - std::ranges::count_if(columns, is_built);
  ColumnSet probe_columns(conditions_.leading_columns(kProbe));
  for (const ColumnId column : columns) {
    std::vector<std::uint32_t>& joined = matcher_.sides[is_built(column) ? kBuild : kProbe].joined;
    matcher_.output.push_back(static_cast<std::uint32_t>((is_built(column) ? probed_columns : 0) + joined.size()));
    joined.push_back((is_built(column) ? build_columns_ : probe_columns).add(column));
  }
  connect_unmatched(kProbe, probe_columns);
  connect_unmatched(kBuild, build_columns_);
  conditions_.watch(parts_.places, probe_columns, index_ && input_traits_[kProbe].is_in_order);
  SJ_ASSERT(build_columns_.width() == stored_width, "a join is asked for a column that it did not keep");
  if (!node_.only_counts) matcher_.consumer = consumer;
  if (early_totals_ != nullptr) early_totals_->connect(probe_columns);
  matcher_.give_views = [&](Task& task, const ViewBatch& rows) { give_views(task, rows, consumer); };
  if (index_ && index_->index().holds_records && !matcher_.reads_build_rows_again()) {
    build_rows_.emplace(runtime_, stored_width, 1);
    runtime_.slabs.trim();
  }
  constexpr std::uint32_t kRowsForPartitions = 16384;
  if (hints.goes_to_partitions) matcher_.slice_rows = std::max(matcher_.slice_rows, kRowsForPartitions);

  const Consumer take = [&](Task& task, const Batch& rows) {
    if (repartition_ != nullptr) return repartition_->add(task, rows, kProbe);
    if (early_totals_ != nullptr) return total_early(task, views_of_cells(rows));
    if (lead_is_open_) reconsider_lead(task, rows);
    matcher_.probe(task, rows, index_->index(), {});
  };
  if (hints.horizon != nullptr && hints.horizon->column != node_.sides[kProbe].row_id[0]) hints.horizon = nullptr;
  const Horizon* const horizon = hints.horizon;
  hints = heed_horizon(hints, probe_columns);
  if (!index_) {
    repartition_->begin(kProbe, probe_columns.width());
    hints = hints_for_partitions(runtime_.budget);
  }
  if (parts_.unmatched[kProbe]) {
    hints.ranges = nullptr;
    hints.allows_long_tasks = false;
  }
  const bool takes_views = index_ && !index_->index().is_ordered() && horizon == nullptr &&
                           node_.null_keys != NullKeys::kDrop && !parts_.unmatched[kProbe] && !node_.only_counts;
  const ViewConsumer take_views = [&](Task& task, const ViewBatch& rows) {
    task.worker.count_later(counters_of(counters_, node_.sides[kProbe]).rows, rows.count);
    early_totals_ != nullptr ? total_early(task, rows) : matcher_.probe(task, rows, index_->index());
    return true;
  };
  try {
    parts_.inputs[kProbe]->run(
        probe_columns.columns(), hints, [&](Task& task, const Batch& rows) { admit(task, rows, kProbe, take); },
        takes_views ? take_views : nullptr);
  } catch (const EnoughRows&) {
    // The operators above may still have a fault to raise, and the sort has its rows to give.
    if (!matcher_.stops_at_horizon || !horizon->is_known()) throw;
  }
  if (early_totals_ != nullptr) end_early_totals();
  if (!index_) {
    repartition_->join(matcher_);
  } else if (horizon == nullptr || !horizon->is_known()) {
    matcher_.settle_all_build_rows(build_rows_->page_list(), *index_);
  }
  finish(horizon);
}

void Join::finish(const Horizon* horizon) {
  conditions_.throw_first_fault(horizon);
  repartition_.reset();
  index_.reset();
  index_memory_.reset();
  build_rows_.reset();
  // Some probe rows were left out, so nobody knows which build rows have no match.
  if (horizon != nullptr && horizon->is_known()) return;
  SideCounters& built = counters_of(counters_, node_.sides[kBuild]);
  built.unmatched = built.rows - built.matched - dropped_build_rows_;
  // With the left indexed, the counts show only that the right repeats some key.
  const Side left = node_.left_side();
  if (left == kBuild) counters_.duplicate_keys = counters_.right.matched > counters_.left.matched ? 1 : 0;
  if (parts_.watcher) parts_.watcher->finish(built.matched != 0);
  for (const Side side : {left, other_side(left)}) {
    check_unmatched(node_.sides[side], counters_of(counters_, node_.sides[side]));
    if (parts_.unmatched[side]) parts_.unmatched[side]->finish();
  }
}

}  // namespace saltjoin
