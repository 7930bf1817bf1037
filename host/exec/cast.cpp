#include "exec/cast.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "exec/views/text_views.hpp"
#include "job/message.hpp"
#include "plan/program.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

std::string way_out(Cell text, const Conversion& how) {
  const Type type = how.declared.type;
  if (type == Type::kDate || is_timestamp(type)) {
    if (lacks_date_order(text, how.declared.dates)) return fmt::format("; it {}", kLacksDateOrder);
    if (Int128 nanos = 0; !read_timestamp(text, how.declared.dates, nanos)) return "; " + bad_time_hint(text_of(text));
    return type == Type::kDate ? "; date(x) takes the day of a time" : "; it has at most six decimals of a second";
  }
  if (Number number{}; read_number(text, how.point, number, how.declared.thousands)) return "";
  return "; " + number_format_hints(text_of(text), how.point) + "--null takes such a text for null";
}

}  // namespace

Conversion Cast::conversion_for(ColumnId column) const {
  const ColumnType& type = columns_[column].type;
  return {.kind = Conversion::Kind::kCast,
          .point = node_.point,
          .declared = {value_type(type), type.kind == ColumnType::Kind::kInteger ? type.bits : 0, type.precision,
                       static_cast<std::uint32_t>(type.scale), node_.thousands, node_.columns.at(column).dates}};
}

// The rows of its input have the columns that are asked for, and then their position.
void Cast::produce(const ColumnIds& columns, ScanHints hints, const Consumer& consumer) {
  ColumnIds wanted;
  for (const ColumnId column : columns) {
    wanted.push_back(node_.columns.contains(column) ? node_.columns.at(column).text : column);
  }
  wanted.push_back(node_.position);
  input_.run(wanted, hints, [&](Task& task, const Batch& rows) { pass_on(task, rows, columns, consumer); });
}

void Cast::pass_on(Task& task, const Batch& rows, const ColumnIds& columns, const Consumer& consumer) {
  const auto timing = task.time(Stage::kParse);
  const Arena::Scope scope(task.lane().arena());
  const bool makes_views = !runtime_.engine.device_bytes();
  ViewBatch fitted{rows.count, {}};
  for (std::size_t at = 0; at < columns.size(); ++at) {
    ColumnView& view = fitted.columns.emplace_back(view_of_cells(rows.columns[at]));
    if (!node_.columns.contains(columns[at])) continue;
    const Conversion how = conversion_for(columns[at]);
    const bool needs_key = node_.columns.at(columns[at]).as_key && is_held_as_decimal(how.declared.type);
    const std::optional<ColumnView> parsed = makes_views && !(needs_key && how.declared.scale != 0)
                                                 ? view_of_fields({view.cells, rows.count}, how, task.lane().arena())
                                                 : std::nullopt;
    if (parsed) {
      view = *parsed;
      continue;
    }
    Converted values = task.lane().convert(view.cells, rows.count, how);
    if (values.has_overflow) return refuse(task, rows, columns, consumer);
    if (needs_key) values = task.lane().convert(values.cells, rows.count, {Conversion::Kind::kKey, how.declared.type});
    view.cells = values.cells;
  }
  if (makes_views) return give_views(task, fitted, consumer);
  Batch on_device{rows.count, {}};
  for (const ColumnView& view : fitted.columns) on_device.columns.push_back(view.cells);
  consumer(task, on_device);
}

// The rows before the bad value are passed on first, because one of them may fail later, or be the last that --limit
// wants.
void Cast::refuse(Task& task, const Batch& rows, const ColumnIds& columns, const Consumer& consumer) {
  std::uint32_t good_rows = 0;
  std::string cause;
  for_each_on_host(runtime_.budget, task.worker, rows, [&](const HostRow& row) {
    for (std::size_t at = 0; at < columns.size() && cause.empty(); ++at) {
      if (!node_.columns.contains(columns[at])) continue;
      std::array<char, kLongDecimalBytes> bytes{};
      char* buffer = bytes.data();
      Precision precision{};
      convert(row.cells[at], conversion_for(columns[at]), buffer, precision);
      if (precision != Precision::kOverflow) continue;
      const ColumnInfo& column = columns_[columns[at]];
      cause = fmt::format("{} in {} does not fit {} exactly, as --types or CREATE TABLE asks{}",
                          shown(text_of(row.cells[at])), column.name, column.type.name(),
                          way_out(row.cells[at], conversion_for(columns[at])));
    }
    good_rows += cause.empty() ? 1 : 0;
  });
  if (good_rows != 0) pass_on(task, rows.slice(0, good_rows), columns, consumer);
  faults_.note(task, Batch{1, {rows.columns.back() + good_rows}}, {}, cause);
}

}  // namespace saltjoin
