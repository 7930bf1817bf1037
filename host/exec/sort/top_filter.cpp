#include "exec/sort/top_filter.hpp"

#include <array>
#include <iterator>

#include "plan/program.hpp"

namespace saltjoin {

void TopFilter::produce(const std::vector<ColumnRef>& columns, Pace pace, const Consumer& consumer) {
  ColumnSet wanted;
  wanted.add_each(columns);
  const std::uint32_t key = wanted.add(node_.column);
  const Consumer pass_on = [&](Task& task, const Rows& rows) {
    sample(task, {rows.count, {rows.columns[key]}}, workers_[task.worker.id]);
    consumer(task, rows.first_columns(static_cast<std::uint32_t>(columns.size())));
  };
  input_.run(wanted.columns(), pace, [&](Task& task, const Rows& rows) {
    WorkerState& state = workers_[task.worker.id];
    state.rows += rows.count;
    if (!state.filter) return pass_on(task, rows);
    const Arena::Scope scope(task.lane().arena());
    const Selection kept = task.lane().filter({rows.count, {rows.columns[key]}}, *state.filter).selection;
    expand_selection(runtime_.budget, task, rows, kept, {}, pass_on);
  });
}

// Any rows give a true bound. Only a share of them is looked at, in case most pass, as in input that is sorted the
// other way. A device keeps the best rows itself, so only the first values are fetched from it.
void TopFilter::sample(Task& task, const Rows& values, WorkerState& state) const {
  constexpr RowCount kWarmUpRows = 1024;
  const RowCount share = runtime_.engine.device_bytes() ? 0 : state.rows / 256;
  const RowCount allowed = kWarmUpRows + 4 * node_.limit + share - state.sampled_rows;
  const Rows sampled = values.slice(0, static_cast<std::uint32_t>(lesser<RowCount>(allowed, values.count)));
  state.sampled_rows += sampled.count;
  const Conversion order{.kind = Conversion::Kind::kSortKey, .type = node_.type, .descending = node_.descending};
  bool has_improved = false;
  std::string buffer;
  for_each_on_host(runtime_.budget, task.worker, sampled, [&](const HostRow& row) {
    const Cell value = row.cells[0];
    buffer.resize(conversion_bytes(value, order));
    char* unused = buffer.data();
    Precision precision{};
    const std::string_view key = text_of(convert(value, order, unused, precision));
    if (state.best.size() == node_.limit) {
      if (key >= state.best.rbegin()->first) return;
      state.best.erase(std::prev(state.best.end()));
    }
    state.best.emplace(key, is_null(value) ? std::nullopt : std::optional<std::string>(text_of(value)));
    has_improved = true;
  });
  if (!has_improved || state.best.size() < node_.limit) return;
  if (const std::optional<std::string>& bound = state.best.rbegin()->second) state.filter = filter_for(*bound);
}

// Rows that tie with the bound pass, since later keys decide among them. Nulls are least.
Program TopFilter::filter_for(const std::string& bound) const {
  const Type type = node_.type == Type::kUntyped ? Type::kText : node_.type;
  const Expression value{.op = Op::kColumn, .type = type, .column = {{0, 0}}};
  Expression passes{.op = Op::kCompare,
                    .type = Type::kBool,
                    .operands = {value, {.op = Op::kConstant, .type = type, .constant = bound}},
                    .comparison = node_.descending ? Comparison::kGreaterOrEqual : Comparison::kLessOrEqual};
  if (!node_.descending) passes = {Op::kOr, Type::kBool, {passes, {Op::kIsNull, Type::kBool, {value}}}};
  return compile_filter(std::array{passes}, {}).program;
}

}  // namespace saltjoin
