#include "exec/expressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <mutex>

#include "exec/program_runner.hpp"
#include "exec/row_faults.hpp"
#include "exec/views/text_views.hpp"
#include "exec/views/view_filter.hpp"
#include "plan/program.hpp"

namespace saltjoin {
namespace {

// Feeds a program from an operator's rows, and deals with what it meets there.
class ProgramFeed {
 public:
  // `run` applies the program to some rows, and passes the outcome on if the incidents allow it.
  using Run = std::function<void(Task&, const Batch& rows, const Batch& operands)>;

  ProgramFeed(Compiled compiled, bool can_fail, const ColumnIds& row_id, const RowTraits& traits,
              ExpressionReports reports)
      : compiled_(std::move(compiled)),
        reports_(reports),
        is_in_order_(traits.is_in_order),
        is_nearly_in_order_(traits.is_nearly_in_order),
        faults_(reports.places, row_id, traits.is_in_order),
        operands_(wanted.add(compiled_.columns)) {
    if (can_fail) row_id_ = wanted.add(row_id);
    if (!is_in_order_) operands_.insert(operands_.end(), row_id_.begin(), row_id_.end());
    for (const Instruction& instruction : program().instructions) warn_of_grouping(instruction);
  }

  [[nodiscard]] const Program& program() const { return compiled_.program; }
  // The program's columns among those that are wanted.
  [[nodiscard]] std::span<const std::uint32_t> operands() const {
    return std::span(operands_).first(compiled_.columns.size());
  }

  // Rows that `shortcut` takes as views do not meet the program. If it `parses` texts, it is offered cells too.
  void feed(Operator& input, ScanHints hints, const ViewConsumer& shortcut, bool parses, const Run& run) {
    run_ = &run;
    const ViewConsumer take_views = [&](Task& task, const ViewBatch& rows) {
      const auto timing = task.time(Stage::kEvaluate);
      const Arena::Scope scope(task.lane().arena());
      return rows.count <= compiled_.most_rows && shortcut(task, rows);
    };
    const Consumer take_cells = [&](Task& task, const Batch& rows) {
      const bool is_taken = parses && take_views(task, views_of_cells(rows));
      if (!is_taken && rows.count <= compiled_.most_rows) {
        apply(task, rows);
      } else if (!is_taken) {
        for (std::uint32_t first = 0; first < rows.count; first += compiled_.most_rows)
          apply(task, rows.slice(first, compiled_.most_rows));
      }
      if (is_nearly_in_order_ && !row_id_.empty()) faults_.throw_once_passed(task, rows.pick(row_id_), hints.horizon);
    };
    input.run(wanted.columns(), hints, take_cells, take_views);
    faults_.throw_first(hints.horizon);
  }

  // If the rows are in order, a fault ends the job here. The rows before it are passed on first, because one of them
  // may fail in a later operator, or be the last that --limit wants.
  void note(Task& task, const Batch& rows, const Incidents& incidents) {
    if (incidents.fault) {
      const Fault& fault = *incidents.fault;
      if (is_in_order_ && fault.row != 0) apply(task, rows.slice(0, fault.row));
      faults_.note(task, rows.pick(row_id_).slice(fault.row, 1), compiled_.column_of(fault), compiled_.describe(fault));
    }
    task.worker.count_later(reports_.bad_numbers, incidents.bad_values);
    if (!incidents.has_rounded) return;
    reports_.warnings.add(fmt::format(
        "a computed number is rounded, half to even, because a number has at most {} digits", kMostPrintedDigits));
  }

  ColumnSet wanted;  // The operator adds the columns that it passes on.

 private:
  void warn_of_grouping(const Instruction& instruction) const {
    const Op op = instruction.op;
    const bool reads_number = op == Op::kToNumber || op == Op::kToOrderedNumber || op == Op::kNumberOrder;
    if (!reads_number || instruction.operands[0] >= program().columns) return;
    const ColumnInfo& column = reports_.places.columns[compiled_.columns[instruction.operands[0]]];
    if (column.profile.may_be_grouped) reports_.warnings.add(grouping_warning(column));
  }

  void apply(Task& task, const Batch& rows) const {
    const auto timing = task.time(Stage::kEvaluate);
    const Arena::Scope scope(task.lane().arena());
    (*run_)(task, rows, rows.pick(operands_));
  }

  const Compiled compiled_;
  ExpressionReports reports_;
  bool is_in_order_;
  bool is_nearly_in_order_;
  RowFaults faults_;
  std::vector<std::uint32_t> operands_;
  std::vector<std::uint32_t> row_id_;
  const Run* run_ = nullptr;
};

// Evaluates expressions over views: by their loops if all have one, and else by the program on cells of their operands.
// None if the program meets an incident. The first expressions have a conversion each.
std::optional<ViewBatch> views_of(Lane& lane, const std::vector<Expression>& expressions,
                                  const std::vector<ConvertedColumn>& conversions, ViewBatch& rows,
                                  const ProgramFeed& feed) {
  ViewValues values(rows, feed.wanted.columns(), feed.program().settings.point, lane.arena());
  ViewBatch made{rows.count, {}};
  for (const Expression& expression : expressions) {
    const std::optional<ColumnView> view = values.view_of(expression);
    if (!view) break;
    made.columns.push_back(*view);
  }
  if (made.columns.size() != expressions.size()) {
    const Evaluated evaluated = lane.evaluate(rows.pick(feed.operands()).cells(lane), feed.program());
    if (!is_uneventful(evaluated.incidents)) return std::nullopt;
    made.columns.resize(expressions.size());
    std::ranges::transform(evaluated.rows.columns, made.columns.begin(), view_of_cells);
  }
  for (std::uint32_t at = 0; at < conversions.size(); ++at) {
    if (const std::optional<Conversion>& how = conversions[at].conversion)
      made.columns[at] =
          view_of_cells(lane.convert(made.pick({&at, 1}).cells(lane).columns[0], rows.count, *how).cells);
  }
  return made;
}

// Takes each column in turn from one of the two.
template <typename Rows>
Rows merged(const Rows& made, const Rows& passed, const std::vector<bool>& are_made) {
  Rows all{passed.count, {}};
  all.columns.reserve(are_made.size());
  auto next_made = made.columns.begin();
  auto next_passed = passed.columns.begin();
  for (const bool is_made : are_made) all.columns.push_back(is_made ? *next_made++ : *next_passed++);
  return all;
}

ViewBatch merged_views(const ViewBatch& made, const ViewBatch& passed, const std::vector<bool>& are_made) {
  ViewBatch all = merged(made, passed, are_made);
  for (ParsedTexts texts : passed.parsed) {
    for (std::uint32_t place = 0; place <= texts.column; ++place) texts.column += are_made[place] ? 1 : 0;
    all.parsed.push_back(texts);
  }
  return all;
}

bool parses_on_host(const Runtime& runtime, std::span<const Expression> expressions) {
  return !runtime.engine.device_bytes() && std::ranges::any_of(expressions, has_parsed_column);
}

}  // namespace

void Filter::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  ProgramFeed feed(compile_filter(node_.conjuncts, node_.evaluation),
                   !node_.is_shortcut && any_may_fail(node_.conjuncts), node_.row_id, traits_, reports_);
  ProgramRunner runner(runtime_, feed.program());
  const std::vector<std::uint32_t> passed = feed.wanted.add(columns);
  std::once_flag has_views;
  std::optional<ViewFilter> view_filter;
  const ViewConsumer shortcut = [&](Task& task, const ViewBatch& rows) {
    if (rows.is_filtered) return give_views(task, rows.pick(passed), consumer), true;
    std::call_once(has_views, [&] {
      view_filter.emplace(node_.conjuncts, node_.evaluation, std::span<const KeyFilter>(), feed.wanted.columns());
    });
    LazyRows left(rows, task.lane().arena());
    if (!view_filter->apply(task.lane(), left).is_final) return false;
    if (dropped_rows_ != nullptr) task.worker.count_later(*dropped_rows_, rows.count - left.count());
    if (left.count() != 0) give_views(task, left.finish().pick(passed), consumer);
    return true;
  };
  const bool parses = parses_on_host(runtime_, node_.conjuncts);
  feed.feed(input_, hints, shortcut, parses, [&](Task& task, const Batch& rows, const Batch& operands) {
    const Filtered filtered = runner.filter(task, operands);
    if (node_.is_shortcut && filtered.incidents.fault) return consumer(task, rows.pick(passed));
    if (!node_.is_shortcut) feed.note(task, rows, filtered.incidents);
    if (dropped_rows_ != nullptr) task.worker.count_later(*dropped_rows_, rows.count - filtered.selection.count);
    if (filtered.selection.count == rows.count) return consumer(task, rows.pick(passed));
    expand_selection(runtime_.budget, task, rows.pick(passed), filtered.selection, {}, consumer);
  });
}

void Compute::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  std::vector<Expression> expressions;
  std::vector<ConvertedColumn> conversions;
  ColumnIds others;
  std::vector<bool> is_computed;
  for (const ColumnId column : columns) {
    const auto computed = node_.columns.find(column);
    is_computed.push_back(computed != node_.columns.end());
    if (!is_computed.back()) {
      others.push_back(column);
      continue;
    }
    expressions.push_back(computed->second.expression);
    conversions.push_back({column, computed->second.conversion});
  }
  if (expressions.empty()) {
    return input_.run(columns, hints, consumer,
                      [&](Task& task, const ViewBatch& rows) { return give_views(task, rows, consumer), true; });
  }
  // A draw is a hash of true positions, which the reader of a range does not know.
  if (std::ranges::count(expressions, Op::kShareOfBits, &Expression::op) != 0) hints.ranges = nullptr;
  expressions.insert(expressions.end(), node_.checks.begin(), node_.checks.end());
  ProgramFeed feed(compile(expressions, node_.evaluation), !node_.is_shortcut && any_may_fail(expressions),
                   node_.row_id, traits_, reports_);
  ProgramRunner runner(runtime_, feed.program());
  const std::vector<std::uint32_t> passed = feed.wanted.add(others);
  const ViewConsumer shortcut = [&](Task& task, ViewBatch rows) {
    const std::optional<ViewBatch> made = views_of(task.lane(), expressions, conversions, rows, feed);
    if (made) give_views(task, merged_views(*made, rows.pick(passed), is_computed), consumer);
    return made.has_value();
  };
  const bool parses = parses_on_host(runtime_, expressions);
  feed.feed(input_, hints, shortcut, parses, [&](Task& task, const Batch& rows, const Batch& operands) {
    const Evaluated evaluated = runner.evaluate(task, operands);
    if (!node_.is_shortcut) feed.note(task, rows, evaluated.incidents);
    Batch made = converted(task, evaluated.rows, conversions);
    if (node_.is_shortcut && evaluated.incidents.fault)
      std::ranges::fill(made.columns, task.lane().missing(rows.count));
    consumer(task, merged(made, rows.pick(passed), is_computed));
  });
}

}  // namespace saltjoin
