#include "plan/query.hpp"

#include "typed/stored.hpp"

namespace saltjoin {

std::vector<std::uint32_t> Query::present_inputs(std::size_t after_steps) const {
  std::vector<std::uint32_t> inputs{0};
  for (std::uint32_t step = 0; step < after_steps; ++step) {
    if (steps[step].adds_columns()) inputs.push_back(step + 1);
  }
  return inputs;
}

Type Query::type_of(InputColumn column) const {
  if (column.input == kComputedInput) return computed[column.index].type;
  if (column.input != kGroupedInput) return value_type(column_type(column));
  if (column.index < groups.size()) return type_of(groups[column.index][0]);
  const BoundCall& call = calls[column.index - groups.size()];
  if (is_extreme(call.function)) return type_of(call.column[0]);
  return adds_numbers(call.function) && is_float(type_of(call.column[0])) ? Type::kFloat64 : Type::kDecimal;
}

ColumnType Query::column_type(InputColumn column) const {
  const auto typed = column_types.find(column);
  return typed == column_types.end() ? ColumnType{} : typed->second;
}

Choices Query::blamed_column(const Choices& column) const {
  if (column[0].input != kComputedInput) return column;
  const std::vector<Choices> operands = columns_of(computed[column[0].index]);
  return operands.empty() ? Choices{} : operands[0];
}

char Query::thousands_of(InputColumn column) const {
  if (type_of(column) != Type::kUntyped) return 0;
  if (column.input == kComputedInput) return computed[column.index].thousands;
  if (column.input != kGroupedInput) return thousands[column.input];
  return thousands_of(column.index < groups.size() ? groups[column.index][0]
                                                   : calls[column.index - groups.size()].column[0]);
}

}  // namespace saltjoin
