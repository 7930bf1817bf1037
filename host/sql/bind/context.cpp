#include "sql/bind/context.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/plans.hpp"
#include "job/message.hpp"
#include "logical/constants.hpp"
#include "logical/properties.hpp"
#include "logical/rewriting.hpp"
#include "row/value.hpp"
#include "sql/parse/parser.hpp"

namespace saltjoin::sql {
namespace {

ColumnInfo described(const ColumnTable& columns, const Value& value) {
  ColumnInfo info = columns.computed(value.expression);
  info.is_always_null |= is_null_constant(value.expression);
  const NumberType& number = value.number;
  if (number.is_open()) return info;
  info.type = column_type_of(number);
  info.profile = {};
  info.has_one_scale |= number.is_integer();
  return info;
}

}  // namespace

Context::Step::Step(Context& context, std::string_view text) : context_(context) {
  constexpr std::size_t kMostJoins = 1000;
  constexpr std::size_t kMostAddedSteps = 200'000;
  if (context.depth > kMostHeight + 2 * kMostNesting || context.plan.joins > kMostJoins ||
      ++context.steps > kMostAddedSteps + context.statement.script->text.size()) {
    context.refuse(text, "the query is too large, once its aliases and subqueries are written out");
  }
  ++context.depth;
}

ColumnIds Context::compute(Node& rows, std::span<Value> values) {
  const IdSet offered = offered_by(rows);
  logical::Project project;
  std::map<std::string, std::size_t> by_text;
  ColumnIds columns;
  for (Value& value : values) {
    Expression& expression = value.expression;
    if (expression.op == Op::kColumn && offered.contains(expression.column)) {
      columns.push_back(expression.column);
      continue;
    }
    if (expression.text.empty()) expression.text = brief(value.text);
    std::size_t& item = by_text.try_emplace(expression.text, project.items.size()).first->second;
    if (item == project.items.size() || project.items[item].value != expression) {
      item = project.items.size();
      project.items.push_back({plan.columns.add(described(plan.columns, value)), expression});
    }
    columns.push_back(project.items[item].column);
    expression = plan.columns.value_of(columns.back());
    expression.text = project.items[item].value.text;
  }
  rows = above(std::move(rows), std::move(project));
  return columns;
}

void Context::state_type(const Value& column) const {
  if (column.number.is_open()) return;
  ColumnInfo info = plan.columns[column.expression.column];
  info.type = column_type_of(column.number);
  plan.columns.replace(column.expression.column, std::move(info));
}

void Context::adopt(Result& result, logical::Relation relation) const {
  result.rows = std::move(relation.rows);
  for (std::size_t at = 0; at < result.values.size(); ++at)
    result.values[at].expression = plan.columns.value_of(relation.columns[at]);
}

Result Context::read_again(Result& result) {
  const ColumnIds columns = compute(result);
  Result again{{}, result.values, result.names};
  adopt(again, logical::read_again(plan, result.rows, columns));
  return again;
}

std::int64_t Context::whole_number(const Value& constant, std::int64_t least) const {
  constexpr Int128 kHuge = std::int64_t{1} << 60;  // No table has so many rows, and two of these add up in 64 bits.
  const Expression value = typer.as(constant.term(), Type::kDecimal).value;
  const Decimal number = value.constant ? reduced(read_decimal(cell_of(*value.constant))) : Decimal{0, 1};
  if (number.scale != 0 || number.units < least) {
    refuse(constant.text, fmt::format("{} is not a constant whole number{}", shown(constant.text),
                                      least < 0 ? "" : fmt::format(" of at least {}", least)));
  }
  return static_cast<std::int64_t>(std::clamp(number.units, -kHuge, kHuge));
}

std::string brief(std::string_view text) {
  constexpr std::size_t kMostBytes = 120;
  std::string line;
  for (const char byte : text) {
    if (line.size() >= kMostBytes && (byte & 0xC0) != 0x80) return line + "...";
    const bool is_space = byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : byte;
  }
  return line;
}

}  // namespace saltjoin::sql
