#include "exec/aggregate/aggregate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "exec/aggregate/distinct_counts.hpp"
#include "exec/views/view_totals.hpp"
#include "job/invariant.hpp"
#include "job/message.hpp"
#include "plan/program.hpp"
#include "row/number/marked_number.hpp"
#include "row/record.hpp"

namespace saltjoin {
namespace {

std::string cause_of(ValueKind kind, std::string_view value, Function function, char point) {
  if (kind == ValueKind::kTooManyDigits) return std::string(kIsLongField);
  if (kind == ValueKind::kUnknownDateOrder) return std::string(kLacksDateOrder);
  if (kind == ValueKind::kNotATime)
    return fmt::format("is not a time; {}; --bad-numbers null passes over such values", bad_time_hint(value));
  const std::string hint = bad_number_hint(value, point);
  if (!is_extreme(function) || is_marked_number(cell_of(value))) return "is not a number; " + hint;
  return fmt::format("is not a number; {}text compares text; {}", function == Function::kMin ? "min" : "max", hint);
}

}  // namespace

Aggregate::Aggregate(Runtime& runtime, const AggregateNode& node, Operator& input, Places places, Warnings& warnings,
                     AggregateResults results)
    : runtime_(runtime),
      node_(node),
      input_(input),
      places_(places),
      warnings_(warnings),
      results_(results),
      plan_(node.groups),
      offer_{plan_, node.columns} {
  plan_.key = runtime.key_plan(plan_.key.parts, true);
}

RowTraits Aggregate::prepare() {
  if (node_.phase != AggregateNode::Phase::kFinal && !node_.drops_null_groups && node_.distinct_measures.empty())
    input_.offer_partials(offer_);
  input_traits_ = input_.open();
  return {false, node_.row_id, input_traits_.memory_claims + (plan_.key.parts != 0 ? 1 : 0)};
}

// Without a key there is only one group for each worker.
std::uint64_t Aggregate::memory_share() const {
  const OperatorMemory& memory = runtime_.operator_memory;
  return plan_.key.parts != 0 ? memory.share(input_traits_.memory_claims) : memory.least_share();
}

void Aggregate::add_rows(HashAggregate& groups, const Consumer& give) {
  bool has_group_for_each_lookup_row = false;
  for (const logical::GroupedByLookup& promise : node_.lookups) {
    const auto lookup = input_traits_.lookups.find(promise.position);
    if (lookup == input_traits_.lookups.end()) continue;
    const auto column =
        static_cast<std::uint32_t>(std::ranges::find(node_.row_id, promise.position) - node_.row_id.begin());
    const bool are_distinct = promise.has_whole_key && lookup->second.has_unique_keys;
    groups.allow_dense_groups({column, lookup->second.positions}, are_distinct, lookup->second.bytes);
    has_group_for_each_lookup_row = are_distinct && node_.row_id.size() == 2;
    break;
  }

  for (const Measure& measure : plan_.measures) {
    const ColumnInfo& column = places_.columns[node_.columns[measure.column]];
    if (reads_numbers(measure.function) && measure.type == Type::kUntyped && column.profile.may_be_grouped)
      warnings_.add(grouping_warning(column));
  }

  RowFaults faults(places_, node_.row_id, input_traits_.is_in_order);
  std::mutex mutex;
  scales_.assign(plan_.measures.size(), 0);
  std::vector<std::vector<std::uint32_t>> noted_scales(runtime_.pool.lanes());
  const auto note_scales = [&](const Task& task, const std::vector<std::uint32_t>& scales) {
    if (scales == noted_scales[task.worker.id]) return;
    noted_scales[task.worker.id] = scales;
    const std::lock_guard lock(mutex);
    std::ranges::transform(scales_, scales, scales_.begin(), greater<std::uint32_t>);
  };
  offer_.begin = [&](const std::vector<std::uint32_t>& scales, bool are_alone) -> Consumer {
    faults.throw_first();
    std::ranges::transform(scales_, scales, scales_.begin(), greater<std::uint32_t>);
    if (are_alone && has_group_for_each_lookup_row) return give;
    return std::bind_front(&HashAggregate::add_partials, &groups);
  };
  const ViewConsumer add_views = [&](Task& task, const ViewBatch& rows) {
    if (node_.drops_null_groups || !node_.distinct_measures.empty()) return false;
    const auto timing = task.time(Stage::kAggregate);
    const Arena::Scope scope(task.lane().arena());
    const std::optional<ViewTotals> totals = totals_of_views(task.lane(), rows, plan_);
    if (!totals) return false;
    groups.add_partials(task, totals->partials);
    note_scales(task, totals->scales);
    return true;
  };
  const bool parses =
      !runtime_.engine.device_bytes() && std::ranges::any_of(plan_.measures, [](const Measure& measure) {
        return adds_numbers(measure.function) && measure.type == Type::kUntyped;
      });
  const Consumer add = [&](Task& task, Batch rows) {
    if (parses && add_views(task, views_of_cells(rows))) return;
    // Distinct values are counted in the second stage.
    for (const std::uint32_t measure : node_.distinct_measures) {
      rows.columns[plan_.measures[measure].column] = task.lane().missing(rows.count);
    }
    const Combined combined = groups.add(task, rows);
    if (combined.bad_value) note_bad_value(task, rows, *combined.bad_value, faults);
    task.worker.count_later(results_.bad_numbers, combined.bad_numbers);
    note_scales(task, combined.scales);
  };
  const Consumer add_unless_null = [&](Task& task, const Batch& rows) {
    const Matches keys = task.lane().probe(rows, runtime_.key_plan(node_.group_columns(), false), nullptr, Mark::kNo);
    keep_rows(runtime_.budget, task, rows, keys, Emit::keyed(), add);
  };
  input_.run(node_.columns, {.batch_bytes = runtime_.budget.batch_bytes, .allows_long_tasks = true},
             node_.drops_null_groups ? add_unless_null : add, add_views);
  faults.throw_first();
}

void Aggregate::note_bad_value(Task& task, const Batch& rows, BadValue bad, RowFaults& faults) const {
  for_each_on_host(runtime_.budget, task.worker, rows.slice(bad.row, 1), [&](const HostRow& row) {
    const Measure& measure = plan_.measures[bad.measure];
    const std::string_view value = text_of(row.cells[measure.column]);
    faults.note(row.cells.subspan(plan_.key.parts), node_.columns[measure.column],
                fmt::format("{} in {} {}", shown(value), node_.measure_names[bad.measure],
                            cause_of(bad.kind, value, measure.function, plan_.point)));
  });
}

Column Aggregate::column_of(Task& task, const Batch& groups, ColumnId column) const {
  const auto result = node_.results.find(column);
  if (result == node_.results.end()) {
    const auto place_in = [&](const ColumnIds& ids) { return std::ranges::find(ids, column) - ids.begin(); };
    if (place_in(node_.row_id) != std::ssize(node_.row_id))
      return groups.columns[result_plan_.key.parts + place_in(node_.row_id)];
    SJ_ASSERT(place_in(node_.partials) != std::ssize(node_.partials), "groups are asked for a column of their input");
    return groups.columns[place_in(node_.partials)];
  }
  const std::uint32_t call = result->second.index;
  if (!result->second.is_measure) return groups.columns[call];
  const Measure& measure = result_plan_.measures[call];
  if (is_extreme(measure.function)) return groups.columns[measure.column];
  const Converted totals = task.lane().convert(
      groups.columns[measure.column], groups.count,
      {.kind = Conversion::Kind::kTotal, .type = measure.type, .function = measure.function, .scale = scales_[call]});
  if (totals.has_overflow) refuse_overflow(task, groups, call);
  if (totals.has_rounded) {
    warnings_.add(fmt::format("{} is rounded, half to even, because a number has at most {} digits",
                              node_.measure_names[call], kMostPrintedDigits));
  }
  return totals.cells;
}

void Aggregate::refuse_overflow(Task& task, const Batch& groups, std::size_t call) const {
  const Measure& measure = result_plan_.measures[call];
  std::string which;
  for_each_on_host(runtime_.budget, task.worker, groups, [&](const HostRow& group) {
    Total total{};
    Wide wide{};
    add_total(total, group.cells[measure.column], OwnWide{&wide});
    if (!which.empty() || result_plan_.key.parts == 0 || total.count == 0) return;
    if (value_of_total(total, wide, measure.function, scales_[call]).precision == Precision::kOverflow) {
      which = " of the group " + shown_key(texts_of(group.cells, node_.group_types));
    }
  });
  const ColumnIds& blamed = places_.columns[node_.columns[plan_.measures[call].column]].blamed;
  const Source* source = places_.source_of(blamed.empty() ? node_.row_id[0] : blamed[0]);
  fail(fmt::format("{}{}{} has more than {} digits before the point",
                   source != nullptr ? printable(source->info().schema.path) + ": " : "", node_.measure_names[call],
                   which, kMostPrintedDigits));
}

// Without --group-by there is always one row. Its counts are zero, and all else is null.
void Aggregate::give_group_of_no_rows(const Consumer& take) const {
  const std::array<char, kCountBytes> zero{};
  std::vector<Cell> cells(result_plan_.width(), missing_cell());
  for (const Measure& measure : result_plan_.measures) {
    if (!is_extreme(measure.function)) cells[measure.column] = {zero.data(), kCountBytes, 0};
  }
  const std::string record = make_record(cells);
  Executor(runtime_.pool).for_each(1, [&](Task& task, std::size_t /*item*/) {
    const RowPage page = make_page(std::array<std::string_view, 1>{record}, task.worker.input);
    take(task, task.lane().load({&page, 1}, result_plan_.width()));
  });
}

void Aggregate::produce(const ColumnIds& columns, ScanHints /*hints*/, const Consumer& consumer) {
  const std::size_t counted = node_.phase == AggregateNode::Phase::kPartial ? 0 : node_.distinct_measures.size();
  const Reservation memory(runtime_.operator_memory, memory_share());
  const std::uint64_t budget_bytes = memory.bytes() / (counted > 1 ? counted + 2 : counted + 1);
  HashAggregate groups(runtime_, plan_, budget_bytes);
  std::uint64_t count = 0;
  const Consumer give = [&](Task& task, const Batch& finished) {
    task.worker.count_later(count, finished.count);
    Batch rows{finished.count, {}};
    for (const ColumnId column : columns) rows.columns.push_back(column_of(task, finished, column));
    consumer(task, rows);
  };
  result_plan_ = plan_;
  if (node_.phase == AggregateNode::Phase::kFinal) {
    scales_ = node_.scales;
    input_.run(node_.columns, {runtime_.budget.batch_bytes}, std::bind_front(&HashAggregate::add_partials, &groups));
  } else {
    add_rows(groups, give);
  }
  if (counted == 0) {
    groups.finish(give);
  } else {
    DistinctCounts counts(runtime_, plan_, node_.distinct_measures, budget_bytes);
    result_plan_ = counts.plan();
    groups.finish(std::bind_front(&DistinctCounts::add, &counts));
    counts.finish(give);
  }
  if (node_.phase == AggregateNode::Phase::kPartial) {
    results_.partial_scales = scales_;
    return;
  }
  if (count == 0 && node_.group_columns() == 0) give_group_of_no_rows(give);
  results_.groups = count;
}

}  // namespace saltjoin
