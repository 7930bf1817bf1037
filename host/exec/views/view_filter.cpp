#include "exec/views/view_filter.hpp"

#include <algorithm>

namespace saltjoin {

void ViewFilter::Tally::add(std::uint32_t more_tested, std::uint32_t more_passed) {
  tested.fetch_add(more_tested, std::memory_order_relaxed);
  passed.fetch_add(more_passed, std::memory_order_relaxed);
}

double ViewFilter::Tally::share_passed() const {
  return static_cast<double>(passed.load(std::memory_order_relaxed) + 1) /
         static_cast<double>(tested.load(std::memory_order_relaxed) + 2);
}

double ViewFilter::Step::cost_of_dropping() const {
  constexpr double kProgramCost = 8;
  constexpr double kKeysCost = 2;
  const double cost = static_cast<double>(columns.size()) * (lacks_loop        ? kProgramCost
                                                             : keys != nullptr ? kKeysCost
                                                                               : 1);
  return cost / std::max(1 - tally.share_passed(), 1e-3);
}

// A conjunct that may fail must see all rows that those before it keep, so from there on the order is the written one.
ViewFilter::ViewFilter(std::span<const Expression> conjuncts, EvaluationSettings settings,
                       std::span<const KeyFilter> key_filters, ColumnIds ids)
    : ids_(std::move(ids)) {
  const auto first_fixed = std::ranges::find_if(conjuncts, may_fail);
  std::map<ColumnIds, std::vector<Expression>> by_columns;
  for (const Expression& conjunct : std::span(conjuncts.begin(), first_fixed))
    by_columns[columns_of(conjunct)].push_back(conjunct);
  for (auto& [columns, together] : by_columns) add_step(std::move(together), settings);
  for (const KeyFilter& filter : key_filters) {
    const auto column = std::ranges::find(ids_, filter.column);
    if (column == ids_.end()) continue;
    steps_.emplace_back().columns = {static_cast<std::uint32_t>(column - ids_.begin())};
    steps_.back().keys = filter.keys.get();
  }
  free_steps_ = steps_.size();
  for (const Expression& conjunct : std::span(first_fixed, conjuncts.end())) add_step({conjunct}, settings);
}

void ViewFilter::add_step(std::vector<Expression> conjuncts, EvaluationSettings settings) {
  Step& step = steps_.emplace_back();
  step.may_fail = any_may_fail(conjuncts);
  for (const ColumnId column : step.condition.emplace(std::move(conjuncts), settings).program().columns)
    step.columns.push_back(static_cast<std::uint32_t>(std::ranges::find(ids_, column) - ids_.begin()));
}

double ViewFilter::share_kept() const { return tally_.share_passed(); }

std::vector<ViewFilter::Step*> ViewFilter::next_order() {
  constexpr std::uint64_t kTrialRows = 1 << 16;
  std::vector<std::pair<double, Step*>> ranked;
  for (std::size_t at = 0; at < free_steps_; ++at) {
    Step& step = steps_[at];
    // Keys that let most rows pass cost more than they save.
    if (step.keys == nullptr || step.tally.tested <= kTrialRows || step.tally.share_passed() < 0.75)
      ranked.emplace_back(step.cost_of_dropping(), &step);
  }
  std::ranges::stable_sort(ranked, {}, &std::pair<double, Step*>::first);
  std::vector<Step*> order;
  order.reserve(steps_.size());
  for (const auto& [cost, step] : ranked) order.push_back(step);
  for (std::size_t at = free_steps_; at < steps_.size(); ++at) order.push_back(&steps_[at]);
  return order;
}

bool ViewFilter::decide(Step& step, Lane& lane, LazyRows& rows) const {
  for (const std::uint32_t column : step.columns) rows.need(column);
  if (step.keys != nullptr) {
    rows.keep(step.keys->mask_of(rows.views().columns[step.columns[0]], rows.views().count, lane));
    return true;
  }
  std::uint8_t* const mask = step.condition->mask_of(lane, rows.views(), ids_);
  step.lacks_loop.store(mask == nullptr, std::memory_order_relaxed);
  if (mask != nullptr) {
    rows.keep(mask);
    return true;
  }
  if (rows.count() > step.condition->program().most_rows) return false;
  rows.settle();
  const auto [kept, incidents] =
      lane.filter(rows.views().pick(step.columns).cells(lane), step.condition->program().program);
  if (!is_uneventful(incidents)) return false;
  if (kept.count != rows.count()) rows.keep({reinterpret_cast<const std::int32_t*>(kept.kept_rows), kept.count});
  return true;
}

ViewFilter::Outcome ViewFilter::apply(Lane& lane, LazyRows& rows) {
  Outcome outcome;
  const std::uint32_t given = rows.count();
  for (Step* const step : next_order()) {
    const std::uint32_t before = rows.count();
    if (before == 0) break;
    if (!decide(*step, lane, rows)) {
      outcome.is_final = false;
      if (step->may_fail) break;
    }
    step->tally.add(before, rows.count());
    if (step->keys != nullptr) outcome.dropped_by_keys += before - rows.count();
  }
  tally_.add(given, rows.count());
  return outcome;
}

}  // namespace saltjoin
