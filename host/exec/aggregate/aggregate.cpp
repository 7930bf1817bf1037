#include "exec/aggregate/aggregate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "exec/aggregate/decimal.hpp"
#include "exec/aggregate/hash_aggregate.hpp"
#include "exec/pipeline.hpp"
#include "job/message.hpp"
#include "runtime/batches.hpp"

namespace saltjoin {
namespace {

std::string number_hint(std::string_view value, char point) {
  const char other = point == '.' ? ',' : '.';
  const auto is_number = [](std::string_view text, char mark) {
    Number number{};
    return read_number(cell_of(text), mark, number);
  };
  std::string ungrouped(value);
  std::erase_if(ungrouped, [&](char byte) { return byte == other || byte == '\'' || byte == ' '; });
  std::string swapped(value);
  std::erase(swapped, point);
  const bool ends_in_other = value.rfind(other) + 1 > value.rfind(point) + 1;
  const bool ends_in_three = trimmed(cell_of(value.substr(value.rfind(other) + 1))).size == 3;
  std::string hint;
  if (ends_in_other && is_number(swapped, other))
    hint = fmt::format("if '{0}' is the decimal mark, give --decimal {0}; ", other);
  if (is_number(ungrouped, point) && (hint.empty() || ends_in_three || swapped != value)) {
    hint += "a thousands separator must be removed first; ";
  }
  return hint;
}

class Totals {
 public:
  Totals(Run& run, Format format)
      : run_(run),
        query_(run.query),
        format_(format),
        inputs_(query_.present_inputs(query_.steps.size())),
        scales_(query_.calls.size()),
        lines_(run.pool.size()),
        sorter_(run) {
    plan_ = {run.key_plan(query_.groups.size()), static_cast<std::uint32_t>(inputs_.size())};
    plan_.key.nulls_match = true;
    plan_.point = run.job.aggregation.decimal;
    plan_.bad_numbers_are_null = run.job.aggregation.bad_numbers_are_null;
    const std::vector<OutputColumn> place = positions_in(inputs_);
    for (const Choices& column : query_.groups) columns_.push_back(wanted_as(Role::kValue, column));
    columns_.insert(columns_.end(), place.begin(), place.end());
    std::set<Choices> read_as_numbers;
    for (const BoundCall& call : query_.calls) {
      const Function function = call.function;
      plan_.add_measure(function, Type::kUntyped,
                        reads_numbers(function) && read_as_numbers.insert(call.column).second);
      columns_.push_back(call.column.empty() ? place[0] : wanted_as(Role::kValue, call.column));
      if (is_extreme(function)) columns_.insert(columns_.end(), place.begin(), place.end());
    }
  }

  [[nodiscard]] const GroupPlan& plan() const { return plan_; }
  [[nodiscard]] const std::vector<OutputColumn>& columns() const { return columns_; }
  Scales combine(const AddRows& add, HashAggregate* grouper = nullptr) {
    Pipeline pipeline(run_, query_.steps.size(), columns_);
    if (grouper != nullptr) offer_slots(*grouper, pipeline);
    gather(pipeline, add);
    return scales_;
  }

  // `fill` gives the scales of what it has added.
  void write(Target& target, const std::function<Scales(HashAggregate&)>& fill) {
    HashAggregate grouper(run_, plan_);
    scales_ = fill(grouper);
    grouper.finish([&](Worker& worker, std::span<const Cell> group) { add_line(worker, group); });
    for (const Line& line : lines_) run_.counters.groups += line.groups;
    if (run_.counters.groups == 0 && query_.groups.empty()) add_empty_line();
    for (const Line& line : lines_) check_written(run_, line.flags);
    write_sorted(run_, sorter_, target, true, run_.job.aggregation.limit);
  }

 private:
  struct alignas(64) Line {
    std::string key;
    std::string text;
    std::string number;
    std::uint32_t flags = 0;
    std::uint64_t groups = 0;
  };

  // In a total for each product, say, the product's row decides the group.
  void offer_slots(HashAggregate& grouper, const Pipeline& pipeline) const {
    if (run_.normalization().any() || run_.job.null_keys == NullKeys::kMatch) return;
    for (std::uint32_t place = 1; place < inputs_.size(); ++place) {
      const std::uint32_t input = inputs_[place];
      const BoundStep& step = query_.steps[input - 1];
      const StepCounters& counted = run_.counters.steps[input - 1];
      const std::optional<std::uint64_t> positions = pipeline.scan(input).positions();
      if (!positions || counted.partitions != 0 || step.keeps_unmatched_right()) continue;
      std::set<std::size_t> key_parts;
      const bool decides = std::ranges::all_of(query_.groups, [&](const Choices& column) {
        for (std::size_t part = 0; part < step.right.size(); ++part) {
          const Choices right{step.right[part]};
          Choices bare = step.left[part];
          bare.push_back(right[0]);
          if (column == right || column == step.left[part] || column == bare) return key_parts.insert(part), true;
        }
        return column.size() == 1 && column[0].input == input;
      });
      if (!decides) continue;
      const bool are_distinct = key_parts.size() == step.right.size() && counted.duplicate_keys == 0;
      return grouper.allow_slots({place, *positions}, are_distinct, run_.counters.inputs[input].bytes_read);
    }
  }

  void gather(Pipeline& pipeline, const AddRows& add_rows) {
    const bool is_in_order = pipeline.joined().is_in_order();
    std::vector<Scales> noted(run_.pool.size());
    const Consumer add = [&](Task& task, const Rows& rows) {
      const Combined combined = add_rows(task, rows);
      if (combined.bad_value) note_bad_value(task, rows, *combined.bad_value, pipeline, is_in_order);
      task.worker.count_later(run_.counters.bad_numbers, combined.bad_numbers);
      if (combined.scales == noted[task.worker.id]) return;
      noted[task.worker.id] = combined.scales;
      const std::lock_guard lock(run_.counters_mutex);
      std::ranges::transform(scales_, combined.scales, scales_.begin(), greater<std::uint32_t>);
    };
    const Consumer add_unless_null = [&](Task& task, const Rows& rows) {
      const Matches keys = task.lane().probe(rows, run_.key_plan(plan_.key.parts), nullptr, Mark::kNo);
      keep_rows(run_.budget, task, rows, keys, Emit::keyed(), add);
    };
    const bool drops_nulls = query_.steps.empty() && run_.job.null_keys == NullKeys::kDrop;
    pipeline.joined().pull(columns_, run_.budget.batch_bytes, drops_nulls ? add_unless_null : add);
    if (bad_value_) fail(bad_value_->second);
  }

  // Out of order, the earliest is known only at the end.
  void note_bad_value(Task& task, const Rows& rows, BadValue bad, const Pipeline& pipeline, bool is_in_order) {
    for_each_on_host(run_.budget, task.worker, rows.slice(bad.row, 1), [&](const HostRow& row) {
      std::vector<std::uint64_t> place(run_.job.inputs.size(), kMissingPosition);
      for (std::size_t at = 0; at < inputs_.size(); ++at)
        place[inputs_[at]] = position_of(row.cells[plan_.key.parts + at]);
      const std::uint32_t input = std::ranges::find_if(query_.calls[bad.measure].column, [&](InputColumn choice) {
                                    return place[choice.input] != kMissingPosition;
                                  })->input;
      const std::string_view value = text_of(row.cells[plan_.measures[bad.measure].column]);
      const std::string cause = bad.kind == ValueKind::kTooManyDigits
                                    ? fmt::format("has too many digits for a result of at most {}", kMostPrintedDigits)
                                    : fmt::format(
                                          "is not a number; {}--null names a text that means no value, and "
                                          "--bad-numbers null ignores all such",
                                          number_hint(value, plan_.point));
      const std::string message =
          fmt::format("{}: {} in {} {}", pipeline.scan(input).place_of(place[input]), shown(value),
                      printable(query_.names[query_.groups.size() + bad.measure]), cause);
      if (is_in_order) fail(message);
      const std::lock_guard lock(run_.counters_mutex);
      if (!bad_value_ || place < bad_value_->first) bad_value_ = {place, message};
    });
  }

  std::string_view value_of(std::span<const Cell> group, std::size_t call, std::string& room) const {
    const Measure measure = plan_.measures[call];
    if (is_extreme(measure.function)) return text_of(group[measure.column]);
    if (!print_total(group[measure.column], measure.function, scales_[call], plan_.point, room)) {
      const std::string which =
          plan_.key.parts == 0 ? "" : " of the group " + shown_key(texts_of(group.first(plan_.key.parts)));
      fail(fmt::format("{}: {}{} has more than {} digits",
                       printable(run_.job.inputs[query_.calls[call].column[0].input].path),
                       printable(query_.names[plan_.key.parts + call]), which, kMostPrintedDigits));
    }
    return room;
  }

  void add_line(Worker& worker, std::span<const Cell> group) {
    Line& line = lines_[worker.id];
    ++line.groups;
    line.key.clear();
    line.text.clear();
    const std::size_t parts = plan_.key.parts;
    for (std::size_t output = 0; output < query_.names.size(); ++output) {
      const std::string_view value =
          output < parts ? text_of(group[output]) : value_of(group, output - parts, line.number);
      append_field(line.text, output < parts && value.empty() ? run_.job.fill : value, format_, line.flags);
      line.text += format_.delimiter;
      if (!query_.order_by.empty() && query_.order_by[0].column[0].index == output) add_order_by(line.key, value);
    }
    line.text.back() = '\n';
    if (run_.job.order == Order::kKey) {
      for (const Cell part : group.first(parts)) append_sortable(line.key, part);
    }
    for (const Cell position : group.subspan(parts, plan_.row_id_columns)) {
      std::array<char, kPositionBytes> bytes{};
      line.key.append(bytes.data(), write_sortable_position(bytes.data(), position));
    }
    sorter_.add(worker, line.key, line.text);
  }

  void add_order_by(std::string& key, std::string_view value) const {
    const std::size_t output = query_.order_by[0].column[0].index;
    if (output >= plan_.key.parts && plan_.measures[output - plan_.key.parts].function <= Function::kMax) {
      append_sortable_number(key, value, plan_.point);
    } else {
      append_sortable(key, value.empty() ? as_null(cell_of(value)) : cell_of(value));
    }
    if (!query_.order_by[0].descending) return;
    for (char& byte : key) byte = static_cast<char>(~byte);
  }

  void add_empty_line() {
    const std::array<char, kCountBytes> zero{};
    std::vector<Cell> group(plan_.width(), missing_cell());
    for (const Measure& measure : plan_.measures) {
      if (!is_extreme(measure.function)) group[measure.column] = {zero.data(), kCountBytes, 0};
    }
    add_line(run_.pool.worker(0), group);
    run_.counters.groups = 1;
  }

  Run& run_;
  const Query& query_;
  Format format_;
  std::vector<std::uint32_t> inputs_;
  GroupPlan plan_;
  std::vector<OutputColumn> columns_;
  std::vector<std::uint32_t> scales_;
  std::optional<std::pair<std::vector<std::uint64_t>, std::string>> bad_value_;  // Its place and its message.
  std::vector<Line> lines_;
  ExternalSort sorter_;
};

}  // namespace

void write_totals(Run& run, Target& target, Format format) {
  Totals totals(run, format);
  totals.write(target, [&](HashAggregate& grouper) {
    return totals.combine(std::bind_front(&HashAggregate::add, &grouper), &grouper);
  });
}

GroupPlan group_plan(Run& run) { return Totals(run, {}).plan(); }
std::vector<OutputColumn> grouped_columns(Run& run) { return Totals(run, {}).columns(); }
Scales combine_rows(Run& run, const AddRows& add) { return Totals(run, {}).combine(add); }

void write_partials(Run& run, Target& target, Format format, const Scales& scales,
                    const std::function<void(HashAggregate&)>& add_partials) {
  Totals(run, format).write(target, [&](HashAggregate& grouper) {
    add_partials(grouper);
    return scales;
  });
}

}  // namespace saltjoin
