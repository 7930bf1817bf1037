#include "logical/constants.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "engine/plans.hpp"
#include "host_rules/host_rules.hpp"
#include "row/evaluator.hpp"

namespace saltjoin {
namespace {

// Keeps the bytes that values point at, with slack after them.
class ValueStore {
 public:
  TextPool& pool() { return pool_; }

  Value value_of(const Expression& constant) {
    if (!constant.constant) return null_value();
    const Cell cell = cell_of(*constant.constant);
    char* const copy = pool_.take(cell.size);
    copy_cell(copy, cell);
    return load_value({copy, cell.size, 0}, constant.type);
  }

 private:
  static constexpr std::size_t kUsualBytes = 512;

  Arena arena_{allocate_host, kUsualBytes};
  TextPool pool_{arena_};
};

}  // namespace

Expression constant_of(Type type, std::optional<std::string> cell) {
  return {.op = Op::kConstant, .type = type, .constant = std::move(cell)};
}

Expression whole_constant(std::int64_t number) {
  std::array<char, kLongDecimalBytes> cell{};
  return constant_of(Type::kDecimal, std::string(text_of(write_decimal({number, 0}, cell.data()))));
}

Folded fold(const Expression& node, char point) {
  ValueStore store;
  std::vector<Value> values;
  for (const Expression& operand : node.operands) values.push_back(store.value_of(operand));
  values.resize(3, Value(values[0]));
  Evaluator evaluator([&store](std::uint32_t size) { return store.pool().take(size); }, point, nullptr);
  const HostRule host_rule = host_rule_of(node.op);
  Value value = host_rule != nullptr ? apply_host_rule(host_rule, {values[0], values[1], values[2]}, store.pool())
                                     : evaluator.apply(instruction_for(node),
                                                       [&values](int index) -> const Value& { return values[index]; });
  if (fault_of(value) == FaultKind::kNone) value = evaluator.store(value, node.type);
  if (fault_of(value) != FaultKind::kNone || evaluator.has_rounded()) return {std::nullopt, fault_of(value)};
  return {constant_of(node.type, is_null(value) ? std::nullopt : std::optional(std::string(text_of(value))))};
}

void fold_choice(Expression& node) {
  std::vector<Expression>& operands = node.operands;
  const auto become = [&](std::size_t operand) {
    if (!is_constant(operands[operand]) || operands[operand].type != node.type) return;
    if (is_nested(node)) operands[operand].column_type = node.column_type;
    node = Expression(operands[operand]);
  };
  if (node.op == Op::kCase) {
    std::size_t at = 0;
    while (at + 1 < operands.size() && is_constant(operands[at]) && operands[at].constant != "true") at += 2;
    if (at + 1 == operands.size() || is_constant(operands[at])) become(std::min(at + 1, operands.size() - 1));
  } else if (node.op == Op::kCoalesce) {
    become(std::find_if_not(operands.begin(), operands.end() - 1, is_null_constant) - operands.begin());
  }
}

int order_constants(const Expression& a, const Expression& b) {
  ValueStore store;
  return order_values(store.value_of(a), store.value_of(b), a.type);
}

}  // namespace saltjoin
