#include "sql/bind/windows.hpp"

#include <algorithm>
#include <limits>

#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/predicates.hpp"
#include "logical/rough_value.hpp"
#include "row/value.hpp"
#include "sql/bind/aggregate_functions.hpp"
#include "sql/types/arithmetic.hpp"
#include "sql/types/casts.hpp"

namespace saltjoin::sql {
namespace {

using logical::FrameBound;
using logical::WindowFunction;

struct WindowFunctionInfo {
  std::string_view name;
  WindowFunction function;
  std::size_t least_arguments;
  std::size_t most_arguments;
};
constexpr std::array<WindowFunctionInfo, 12> kWindowFunctions{{{"row_number", WindowFunction::kRowNumber, 0, 0},
                                                               {"rank", WindowFunction::kRank, 0, 0},
                                                               {"dense_rank", WindowFunction::kDenseRank, 0, 0},
                                                               {"percent_rank", WindowFunction::kPercentRank, 0, 0},
                                                               {"cume_dist", WindowFunction::kCumeDist, 0, 0},
                                                               {"ntile", WindowFunction::kNtile, 1, 1},
                                                               {"lag", WindowFunction::kShift, 1, 3},
                                                               {"lead", WindowFunction::kShift, 1, 3},
                                                               {"first", WindowFunction::kFirstValue, 1, 2},
                                                               {"last", WindowFunction::kLastValue, 1, 2},
                                                               {"first_value", WindowFunction::kFirstValue, 1, 2},
                                                               {"last_value", WindowFunction::kLastValue, 1, 2}}};

const WindowFunctionInfo* window_function_of(const Syntax& call) {
  const auto* found = std::ranges::find(kWindowFunctions, call.word, &WindowFunctionInfo::name);
  return found == kWindowFunctions.end() ? nullptr : found;
}

// The parts of a window, wherever they are written.
struct WindowParts {
  std::span<const Syntax> partition;
  std::span<const SortItem> order;
  const Frame* frame = nullptr;
};

// A window may add to one of the first so many that WINDOW names.
WindowParts parts_of(const Context& context, const Select& select, const WindowSpec& window, std::size_t named) {
  const WindowParts own{window.partition, window.order, window.frame ? &*window.frame : nullptr};
  if (!window.base) return own;
  const Name& name = *window.base;
  while (named != 0 && !is_same_name(select.windows[named - 1].first.word, name.word)) --named;
  if (named == 0) context.refuse(name.text, "WINDOW has given no such name before");
  const WindowParts base = parts_of(context, select, select.windows[named - 1].second, named - 1);
  if (!own.partition.empty() || (!own.order.empty() && !base.order.empty()) ||
      (own.frame != nullptr && base.frame != nullptr))
    context.refuse(name.text, "a window may add only an order or a frame that the named one lacks");
  return {base.partition, own.order.empty() ? base.order : own.order, own.frame == nullptr ? base.frame : own.frame};
}

bool sort_alike(const PendingWindows::Window& one, const PendingWindows::Window& other) {
  const auto is_same = [](const SortValue& a, const SortValue& b) {
    return a.descending == b.descending && a.value.expression == b.value.expression;
  };
  return std::ranges::equal(one.partition, other.partition, {}, &Value::expression, &Value::expression) &&
         std::ranges::equal(one.order, other.order, is_same);
}

class WindowCall final : public Totals {
 public:
  WindowCall(ExpressionBinder& binder, Node& rows, const Syntax& call, WindowParts spec)
      : binder_(binder),
        context_(binder.context),
        columns_(context_.plan.columns),
        rows_(rows),
        call_(call),
        spec_(spec) {}

  Value bind() {
    for (const Syntax& part : spec_.partition) window.partition.push_back(binder_.bind(part));
    bind_order_and_frame();
    const WindowFunctionInfo* info = window_function_of(call_);
    if (info == nullptr && is_aggregate(call_)) return bind_aggregate(binder_, call_, *this);
    if (info == nullptr)
      context_.refuse(call_.text, "the window function " + printable(call_.word) + " is not supported");
    check_arguments(context_, call_, info->least_arguments, info->most_arguments);
    const bool takes_values = info->function >= WindowFunction::kShift;
    if (call_.clauses->is_distinct || call_.clauses->filter || (call_.clauses->ignores_nulls && !takes_values))
      context_.refuse(call_.text, call_.word + " takes no such clause");
    return takes_values ? bind_other_row(info->function) : bind_ranking(info->function);
  }

  ColumnId total(Function function, std::optional<Value> argument, bool is_distinct, std::string_view text) override {
    if (is_distinct) context_.refuse(text, "DISTINCT in a window is not supported");
    logical::Window::Call call{.function = WindowFunction::kCount, .frame = frame_};
    if (function == Function::kSum) {
      call.function = WindowFunction::kSum;
      argument = as_number(context_.typer, std::move(*argument));
    } else if (is_extreme(function)) {
      call.function = function == Function::kMin ? WindowFunction::kMin : WindowFunction::kMax;
      call.sort_key = context_.compute(rows_, value_of(context_.typer.sortable(argument->term())));
    }
    if (argument) call.argument = context_.compute(rows_, std::move(*argument));
    return add(call,
               is_extreme(function) ? columns_.group(*call.argument) : columns_.measure(function, call.argument, ""));
  }

  ColumnId any_value(Value argument) override {
    logical::Window first{.partition = context_.compute(rows_, window.partition)};
    const ColumnId column = context_.compute(rows_, std::move(argument));
    first.calls = {{.function = WindowFunction::kFirstValue,
                    .argument = column,
                    .ignores_nulls = true,
                    .result = columns_.add(columns_.group(column))}};
    rows_ = above(std::move(rows_), first);
    return first.calls[0].result;
  }

  ColumnId over_partition(PartitionCall call, std::string_view text) override {
    PendingWindows own;
    const ColumnId result = own.add(context_, rows_, window.partition, call, text);
    own.place(context_, rows_);
    return result;
  }

  [[nodiscard]] bool is_window() const override { return true; }

  // Without an order, all rows of a partition are peers.
  [[nodiscard]] bool covers_partition() const override {
    return std::ranges::all_of(frame_, [this](const FrameBound& bound) {
      return bound.kind == FrameBound::Kind::kPartition ||
             (bound.kind == FrameBound::Kind::kPeers && window.order.empty());
    });
  }

  std::optional<ColumnId> over_frame(WindowFunction function, const Term& argument,
                                     const std::optional<Term>& key) override {
    logical::Window::Call call{
        .function = function, .argument = context_.compute(rows_, value_of(argument)), .frame = frame_};
    if (key) call.sort_key = context_.compute(rows_, value_of(*key));
    return add(call, columns_.group(*call.argument));
  }

  PendingWindows::Window window;

 private:
  ColumnId add(logical::Window::Call call, ColumnInfo result) {
    result.name = printable(brief(call_.text));
    result.origin = Origin::kMeasure;
    result.blamed.clear();
    window.node.calls.push_back(call);
    return window.node.calls.back().result = columns_.add(std::move(result));
  }

  Value bind_ranking(WindowFunction function) {
    logical::Window::Call call{.function = function};
    if (function == WindowFunction::kNtile) call.count = context_.whole_number(binder_.bind(call_.operands[0]), 1);
    if (function == WindowFunction::kPercentRank || function == WindowFunction::kCumeDist) {
      const ColumnInfo share{.type = {.kind = ColumnType::Kind::kFloat, .bits = 64}, .value_type = Type::kFloat64};
      return context_.value_of(add(call, share), call_.text);
    }
    NumberType number = NumberType::integer(64);
    number.most_digits = 15;
    return context_.value_of(add(call, columns_.measure(Function::kCountRows, {}, "")), call_.text, number);
  }

  Value bind_other_row(WindowFunction function) {
    const std::vector<Syntax>& arguments = call_.operands;
    logical::Window::Call call{.function = function, .ignores_nulls = call_.clauses->ignores_nulls, .frame = frame_};
    Values values{binder_.bind(arguments[0])};
    if (function == WindowFunction::kShift) {
      call.frame = {};
      call.count = arguments.size() > 1
                       ? context_.whole_number(binder_.bind(arguments[1]), std::numeric_limits<std::int64_t>::min())
                       : 1;
      if (call_.word == "lag") call.count = -call.count;
      if (arguments.size() > 2) values.push_back(binder_.bind(arguments[2]));
    } else {
      call.ignores_nulls |= arguments.size() > 1 && constant_truth(context_.typer, binder_.bind(arguments[1]).term());
    }
    unify(context_.typer, values);
    const ColumnIds columns = context_.compute(rows_, values);
    call.argument = columns[0];
    if (columns.size() > 1) call.fallback = columns[1];
    ColumnInfo result = columns_.one_of(Origin::kMeasure, columns);
    result.choices.clear();
    result.is_field = result.has_one_scale = false;
    return context_.value_of(add(call, std::move(result)), call_.text, values[0].number);
  }

  void bind_order_and_frame() {
    const auto has_offset = [](const FrameEnd& end) {
      return end.kind == FrameEnd::Kind::kPreceding || end.kind == FrameEnd::Kind::kFollowing;
    };
    const Frame usual{.ends = {{{FrameEnd::Kind::kFirstRow}, {FrameEnd::Kind::kCurrentRow}}}};
    const Frame& frame = spec_.frame != nullptr ? *spec_.frame : usual;
    const auto* by_value = frame.counts_rows ? frame.ends.end() : std::ranges::find_if(frame.ends, has_offset);
    if (by_value != frame.ends.end() && spec_.order.size() != 1)
      context_.refuse(frame.text, "a RANGE with an offset needs an ORDER BY of one value");
    for (const SortItem& item : spec_.order) {
      Value key = binder_.bind(item.value);
      if (by_value != frame.ends.end()) key = measurable(std::move(key), by_value->offset);
      add_sort_values(context_.typer, std::move(key), item, window.order);
      window.node.nulls_come_first = item.nulls_first.value_or(!item.descending);
    }
    for (const std::size_t at : {0, 1}) {
      const FrameEnd& end = frame.ends[at];
      const bool precedes = end.kind == FrameEnd::Kind::kPreceding;
      if (!has_offset(end)) {
        if (end.kind == FrameEnd::Kind::kCurrentRow)
          frame_[at].kind = frame.counts_rows ? FrameBound::Kind::kRows : FrameBound::Kind::kPeers;
      } else if (frame.counts_rows) {
        frame_[at] = {FrameBound::Kind::kRows,
                      context_.whole_number(binder_.bind(end.offset), 0) * (precedes ? -1 : 1)};
      } else {
        frame_[at] = {FrameBound::Kind::kValue, 0,
                      context_.compute(rows_, bound_by(end.offset, precedes != window.order.back().descending))};
      }
    }
  }

  // The key as what an offset can be added to, and in the type that this gives.
  Value measurable(Value key, const Syntax& offset) {
    Typer& typer = context_.typer;
    const bool is_time =
        key.type() == Type::kDate || is_timestamp(key.type()) || key.expression.profile.kind == ColumnKind::kTimes;
    if (!is_time && offset.kind != Syntax::Kind::kInterval) {
      key = as_number(typer, std::move(key));
      return is_float(key.type()) ? as_float(typer, std::move(key)) : key;
    }
    key = as_time(typer, std::move(key));
    const bool has_time =
        spec_.frame->ends[0].offset.interval.has_time || spec_.frame->ends[1].offset.interval.has_time;
    return has_time && key.type() == Type::kDate ? value_of(typer.convert(std::move(key).term(), Type::kTimestamp))
                                                 : key;
  }

  Value bound_by(const Syntax& offset, bool subtracts) {
    Value key = window.order.back().value;
    if (offset.kind == Syntax::Kind::kInterval) {
      if (offset.interval.months < 0 || offset.interval.micros < 0)
        context_.refuse(offset.text, "an offset cannot be negative");
      return shifted(context_.typer, std::move(key), subtracts ? reversed(offset.interval) : offset.interval);
    }
    const Value distance = binder_.bind(offset);
    if (rough_value(distance.expression.constant, distance.type()).value_or(-1) < 0 ||
        distance.type() != Type::kDecimal || is_timestamp(key.type()))
      context_.refuse(offset.text, "an offset is a constant number that is not negative, or for a time an INTERVAL");
    key.number = {};  // A bound may lie beyond the key's type.
    return calculate(context_.typer, subtracts ? "-" : "+", std::move(key), distance);
  }

  ExpressionBinder& binder_;
  Context& context_;
  ColumnTable& columns_;
  Node& rows_;
  const Syntax& call_;
  WindowParts spec_;
  std::array<FrameBound, 2> frame_;
};

}  // namespace

bool needs_window(const Syntax& call) { return window_function_of(call) != nullptr; }

void find_windows(const Syntax& syntax, std::size_t visible_items, std::vector<FoundCall>& calls) {
  if (syntax.clauses != nullptr && syntax.clauses->window) return calls.push_back({&syntax, visible_items});
  for_each_part(syntax, [&](const Syntax& part) { find_windows(part, visible_items, calls); });
}

void bind_windows(ExpressionBinder& binder, Node& rows, const Select& select, const std::vector<FoundCall>& calls) {
  Context& context = binder.context;
  PendingWindows windows;
  std::map<const Syntax*, Value> values;
  for (const auto& [call, visible_items] : calls) {
    binder.visible_items = visible_items;
    WindowCall bound(binder, rows, *call, parts_of(context, select, *call->clauses->window, select.windows.size()));
    values[call] = bound.bind();
    windows.add(std::move(bound.window));
  }
  windows.place(context, rows);
  binder.known.merge(values);
}

void PendingWindows::add(Window window) {
  const auto alike = std::ranges::find_if(windows_, [&](const Window& other) { return sort_alike(other, window); });
  if (alike == windows_.end()) return windows_.push_back(std::move(window));
  std::ranges::move(window.node.calls, std::back_inserter(alike->node.calls));
}

ColumnId PendingWindows::add(Context& context, Node& rows, Values partition, const PartitionCall& call,
                             std::string_view text) {
  std::optional<ColumnId> argument;
  if (call.argument) argument = context.compute(rows, typed_value(*call.argument));
  const logical::Window::Call made = window_call_for(context.plan.columns, call, argument, printable(brief(text)));
  Window window{std::move(partition), {}, {.calls = {made}}};
  for (const auto& [value, descending] : call.order) window.order.push_back({value_of(value), descending});
  add(std::move(window));
  return made.result;
}

void PendingWindows::place(Context& context, Node& rows) {
  for (Window& window : std::exchange(windows_, {})) {
    window.node.partition = context.compute(rows, window.partition);
    window.node.order = order_keys(context, rows, window.order);
    rows = above(std::move(rows), std::move(window.node));
  }
}

void add_sort_values(Typer& typer, Value value, const SortItem& item, std::vector<SortValue>& keys) {
  if (item.nulls_first == item.descending) keys.push_back({{null_test(value.expression), value.text}, item.descending});
  keys.push_back({value_of(typer.sortable(value.term()), value.number), item.descending});
}

std::vector<logical::OrderKey> order_keys(Context& context, Node& rows, const std::vector<SortValue>& keys) {
  Values values;
  for (const SortValue& key : keys) values.push_back(key.value);
  std::vector<logical::OrderKey> order;
  for (const ColumnId column : context.compute(rows, values)) order.push_back({column, keys[order.size()].descending});
  return order;
}

}  // namespace saltjoin::sql
