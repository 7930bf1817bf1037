#include "logical/expression.hpp"

#include <algorithm>
#include <utility>

#include "host_rules/host_rules.hpp"
#include "logical/constants.hpp"
#include "logical/operations.hpp"
#include "typed/stored.hpp"

namespace saltjoin {
namespace {

void collect_columns(const Expression& expression, ColumnIds& columns) {
  if (expression.op == Op::kColumn && std::ranges::count(columns, expression.column) == 0) {
    columns.push_back(expression.column);
  }
  for (const Expression& operand : expression.operands) collect_columns(operand, columns);
}

}  // namespace

bool node_may_fail(const Expression& node) { return !node.never_fails && operation_may_fail(node); }

Op conversion_to(Type type) {
  switch (type) {
    case Type::kDecimal: return Op::kToNumber;
    case Type::kDate: return Op::kToDate;
    case Type::kBool: return Op::kToBool;
    case Type::kTimestamp: return Op::kToTimestamp;
    case Type::kZonedTimestamp: return Op::kToZonedTimestamp;
    default: return Op::kToFloat;
  }
}

bool operator==(const Expression& a, const Expression& b) {
  return a.op == b.op && a.type == b.type && a.column == b.column && a.constant == b.constant &&
         a.comparison == b.comparison && a.duration_scale == b.duration_scale && a.never_fails == b.never_fails &&
         a.operands == b.operands;
}

const ColumnType* known_type(const Expression& value) {
  const ColumnType* const type = value.column_type.get();
  return type != nullptr && value_type(*type) == value.type ? type : nullptr;
}

bool is_nested(const Expression& value) {
  const ColumnType* const type = known_type(value);
  return type != nullptr && !type->children.empty();
}

void adopt_nested_type(Expression& choice) {
  std::optional<ColumnType> common;
  ColumnProfile profile;
  for (const Expression* operand : value_operands(choice)) {
    if (operand->is_always_null) continue;
    if (!is_nested(*operand)) return;
    profile = common ? common_profile(profile, operand->profile) : operand->profile;
    common = common_type(common.value_or(*operand->column_type), *operand->column_type);
    if (!common) return;
  }
  if (!common) return;
  choice.column_type = std::make_shared<const ColumnType>(std::move(*common));
  choice.profile = profile;
}

ColumnIds columns_of(const Expression& expression) {
  ColumnIds columns;
  collect_columns(expression, columns);
  return columns;
}

std::vector<const Expression*> value_operands(const Expression& node) {
  std::vector<const Expression*> operands;
  for (std::size_t at = 0; at < node.operands.size(); ++at) {
    const bool is_condition = node.op == Op::kCase && at % 2 == 0 && at + 1 != node.operands.size();
    const bool is_zone = (node.op == Op::kToWallClock || node.op == Op::kFromWallClock) && at == 1;
    const bool is_flag = (node.op == Op::kRemainder || node.op == Op::kFloatRemainder) && at == 2;
    if (!is_condition && !is_zone && !is_flag && !is_null_constant(node.operands[at]))
      operands.push_back(&node.operands[at]);
  }
  return operands;
}

bool runs_on_host(const Expression& expression) {
  return host_rule_of(expression.op) != nullptr ||
         std::ranges::any_of(expression.operands, [](const Expression& operand) { return runs_on_host(operand); });
}

bool may_fail(const Expression& expression) {
  return node_may_fail(expression) || std::ranges::any_of(expression.operands, may_fail);
}

bool any_may_fail(const std::vector<Expression>& expressions) { return std::ranges::any_of(expressions, may_fail); }

Instruction instruction_for(const Expression& node) {
  const Expression& first = node.operands[0];
  const Expression& second = node.operands[node.operands.size() > 1 ? 1 : 0];
  Instruction instruction{.op = node.op,
                          .type = first.type,
                          .comparison = node.comparison,
                          .never_fails = node.never_fails,
                          .thousands = {first.thousands, second.thousands},
                          .dates = first.profile.dates};
  // Only an ordering of two untyped values looks whether they are numbers.
  const bool may_be_numbers = second.type == Type::kUntyped && is_ordering(node.comparison);
  if (node.op == Op::kCompare && first.type == Type::kUntyped && !may_be_numbers) instruction.type = Type::kText;
  return instruction;
}

void split_conjuncts(Expression expression, std::vector<Expression>& conjuncts) {
  if (expression.op != Op::kAnd) return conjuncts.push_back(std::move(expression));
  for (Expression& operand : expression.operands) split_conjuncts(std::move(operand), conjuncts);
}

}  // namespace saltjoin
