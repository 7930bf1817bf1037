#include "sql/partition_pruning.hpp"

#include <algorithm>
#include <map>

#include "job/declared_table.hpp"
#include "logical/constants.hpp"
#include "logical/predicates.hpp"
#include "row/cast.hpp"
#include "tables/partitions.hpp"
#include "typed/stored.hpp"

namespace saltjoin::sql {
namespace {

using Known = std::optional<Expression>;  // A constant, or none where the folders do not decide the value.

// As the scan would read it.
Known partition_constant(const InputFile& file, const NamedColumn& column) {
  const ColumnType& type = column.type;
  const std::optional<std::string> text = partition_value(file, column.name);
  if (!text || type.is_text()) return constant_of(value_type(type), text);
  if (type.kind == ColumnType::Kind::kFloat) return std::nullopt;
  const std::string padded = *text + std::string(kSlackBytes, '\0');
  Cell cell = cell_of({padded.data(), text->size()});
  std::array<char, kLongDecimalBytes + kSlackBytes> bytes{};
  const DeclaredType declared{value_type(type), type.kind == ColumnType::Kind::kInteger ? type.bits : 0, type.precision,
                              static_cast<std::uint32_t>(type.scale)};
  if (!cast_field(cell, declared, '.', bytes.data())) return std::nullopt;
  return constant_of(declared.type, std::string(text_of(cell)));
}

class FolderEvaluator {
 public:
  FolderEvaluator(const logical::Plan& plan, const DeclaredTable& table, const InputFile& file)
      : plan_(plan), table_(table), file_(file) {}

  // Whether the condition is sure to be false or null.
  [[nodiscard]] bool rejects(const Expression& condition) const {
    const auto is_rejected = [this](const Expression& part) { return rejects(part); };
    if (condition.op == Op::kAnd) return std::ranges::any_of(condition.operands, is_rejected);
    if (condition.op == Op::kOr) return std::ranges::all_of(condition.operands, is_rejected);
    const Known value = evaluate(condition);
    return value && value->constant != truth_constant(true).constant;
  }

 private:
  [[nodiscard]] Known evaluate(const Expression& expression) const {
    if (is_constant(expression)) return expression;
    if (expression.op == Op::kColumn) {
      const ColumnInfo& column = plan_.columns[expression.column];
      if (column.origin != Origin::kField || column.index < kPartitionColumns) return std::nullopt;
      const NamedColumn& partition = table_.partitions[column.index - kPartitionColumns];
      return value_type(partition.type) == expression.type ? partition_constant(file_, partition) : std::nullopt;
    }
    const Op op = expression.op;
    if (op == Op::kIn) return membership(expression);
    if (op == Op::kAnd || op == Op::kOr || op == Op::kCase || op == Op::kCoalesce || expression.operands.empty() ||
        expression.operands.size() > 3)
      return std::nullopt;
    Expression node = expression;
    for (Expression& operand : node.operands) {
      Known value = evaluate(operand);
      if (!value) return std::nullopt;
      operand = std::move(*value);
    }
    return fold(node, plan_.evaluation.point).constant;
  }

  [[nodiscard]] Known membership(const Expression& test) const {
    const Known value = evaluate(test.operands[0]);
    if (!value) return std::nullopt;
    if (!value->constant) return constant_of(Type::kBool, {});
    return truth_constant(std::any_of(test.operands.begin() + 1, test.operands.end(),
                                      [&](const Expression& item) { return order_constants(*value, item) == 0; }));
  }

  const logical::Plan& plan_;
  const DeclaredTable& table_;
  const InputFile& file_;
};

}  // namespace

std::optional<SourceInfo> outline_of(const InputOptions& input) {
  const DeclaredTable* table = input.declared.get();
  const auto is_open = [](const NamedColumn& column) { return column.type.kind == ColumnType::Kind::kUntyped; };
  if (table == nullptr || table->partitions.empty() || table->columns.empty() ||
      std::ranges::any_of(table->columns, is_open) || std::ranges::any_of(table->partitions, is_open)) {
    return std::nullopt;
  }
  Schema schema{.path = input.path, .has_names = true, .width = static_cast<std::uint32_t>(table->columns.size())};
  for (const NamedColumn& column : table->columns) schema.names.push_back(column.name);
  for (const NamedColumn& column : table->partitions) schema.partition_names.push_back(column.name);
  return SourceInfo{.schema = std::move(schema), .expected_bytes = 0, .can_read_twice = true};
}

void prune_partitions(const logical::Plan& plan, std::uint32_t input, const DeclaredTable& table,
                      std::vector<InputFile>& files) {
  const auto is_its_scan = [&](const logical::Node* node) {
    const auto* scan = node->as<logical::Scan>();
    return scan != nullptr && scan->table == input;
  };
  std::vector<const logical::Node*> filters = plan.nodes<logical::Filter>();
  std::erase_if(filters, [&](const logical::Node* filter) { return !is_its_scan(filter->inputs.data()); });
  if (std::ssize(filters) != std::ranges::count_if(plan.nodes<logical::Scan>(), is_its_scan) || filters.empty()) return;
  std::map<std::string, bool> verdicts;  // By the folders.
  std::erase_if(files, [&](const InputFile& file) {
    if (file.logged != nullptr) return false;
    const auto [verdict, is_new] = verdicts.try_emplace(file.folders);
    if (!is_new) return verdict->second;
    const FolderEvaluator evaluator(plan, table, file);
    return verdict->second = std::ranges::all_of(filters, [&](const logical::Node* filter) {
             return std::ranges::any_of(filter->as<logical::Filter>()->conjuncts,
                                        [&](const Expression& conjunct) { return evaluator.rejects(conjunct); });
           });
  });
}

}  // namespace saltjoin::sql
