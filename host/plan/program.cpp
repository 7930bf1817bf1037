#include "plan/program.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "logical/constants.hpp"
#include "logical/rough_value.hpp"
#include "row/compare.hpp"

namespace saltjoin {
namespace {

// Gives each of some short-lived things a number, and reuses it once the thing has been read for the last time.
class Numbering {
 public:
  // `last_reads` has, for each thing, the last instruction that reads it.
  explicit Numbering(std::vector<std::uint32_t> last_reads)
      : last_reads_(std::move(last_reads)), numbers_(last_reads_.size()) {}

  std::uint32_t define(std::uint32_t thing) {
    if (free_.empty()) free_.push_back(count_++);
    numbers_[thing] = free_.back();
    free_.pop_back();
    return numbers_[thing];
  }
  std::uint32_t read(std::uint32_t thing, std::uint32_t instruction) {
    if (last_reads_[thing] == instruction) {
      free_.push_back(numbers_[thing]);
      last_reads_[thing] = kNever;
    }
    return numbers_[thing];
  }
  [[nodiscard]] std::uint32_t count() const { return count_; }

  static constexpr std::uint32_t kNever = ~std::uint32_t{0};

 private:
  std::vector<std::uint32_t> last_reads_;
  std::vector<std::uint32_t> numbers_;
  std::vector<std::uint32_t> free_;
  std::uint32_t count_ = 0;
};

// What the rows of one run may add to their columns, unless that would make them fewer than kLeastRows.
constexpr std::uint64_t kMostAddedBytes = 64 << 20;
constexpr std::uint64_t kLeastRows = 8;

// About the most bytes by which a row's value can outgrow its columns.
std::uint64_t added_bytes(const Expression& node) {
  constexpr double kBytesPerCount = 16;
  std::uint64_t bytes = is_quoted_text(node) ? node.constant->size() : 0;
  if (node.op == Op::kIn) return added_bytes(node.operands[0]);
  for (const Expression& operand : node.operands) bytes += added_bytes(operand);
  if (node.op == Op::kSequence || node.op == Op::kTimeSequence) return bytes + kMostRepeatedBytes;
  if (node.op != Op::kRepeat && node.op != Op::kPadLeft && node.op != Op::kPadRight) return bytes;
  const double count = rough_value(node.operands[1].constant, Type::kDecimal).value_or(kMostRepeatedBytes);
  const double each = kBytesPerCount + static_cast<double>(node.op == Op::kRepeat ? bytes : 0);
  return bytes + static_cast<std::uint64_t>(std::clamp<double>(count * each, 0, kMostRepeatedBytes));
}

// Walks the trees and emits an instruction for each node, unless an equal one has run for at least the same rows. Until
// finish(), operands are indices into `operands_`, and each result and guard has a number of its own.
class Compiler {
 public:
  explicit Compiler(EvaluationSettings settings) { program_.settings = settings; }

  void add_result(const Expression& expression) {
    begin(expression);
    const std::uint32_t value = emit(expression);
    append(
        {.op = Op::kStore, .type = expression.type, .operands = {value, value, value}, .result = program_.results++});
  }

  void add_conjunct(const Expression& expression) {
    begin(expression);
    open_guard(emit(expression), Test::kIsTrue);
  }

  Compiled finish() {
    program_.columns = static_cast<std::uint32_t>(compiled_.columns.size());
    number_registers();
    number_guards();
    compiled_.most_rows = static_cast<std::uint32_t>(std::max(kMostAddedBytes / (added_bytes_ + 1), kLeastRows));
    return std::move(compiled_);
  }

 private:
  struct Operand {
    enum class Kind : std::uint8_t { kColumn, kConstant, kRegister };
    Kind kind;
    std::uint32_t index;                  // Of the column or the constant.
    std::optional<std::uint32_t> column;  // The first that it is made from.
  };
  struct Computed {
    std::uint32_t guard;
    std::uint32_t operand;
  };
  using Signature = std::tuple<Op, Type, Comparison, bool, std::uint32_t, std::uint32_t, std::uint32_t>;

  void begin(const Expression& expression) {
    compiled_.texts.push_back(expression.text);
    added_bytes_ += added_bytes(expression);
    const ColumnIds columns = columns_of(expression);
    first_column_ = columns.empty() ? std::nullopt : operands_[column_operand(columns[0])].column;
  }

  std::uint32_t new_operand(Operand operand) {
    operands_.push_back(operand);
    return static_cast<std::uint32_t>(operands_.size() - 1);
  }

  std::uint32_t column_operand(ColumnId column) {
    if (!known_columns_.contains(column)) {
      const auto index = static_cast<std::uint32_t>(compiled_.columns.size());
      compiled_.columns.push_back(column);
      known_columns_[column] = new_operand({Operand::Kind::kColumn, index, index});
    }
    return known_columns_[column];
  }

  std::uint32_t new_constant(const Expression& constant) {
    program_.constants.push_back({constant.type, !constant.constant});
    program_.constant_cells.add(constant.constant.value_or(""));
    return new_operand({Operand::Kind::kConstant, static_cast<std::uint32_t>(program_.constants.size() - 1), {}});
  }

  void append(Instruction instruction) {
    instruction.guard = open_guards_.back();
    program_.instructions.push_back(instruction);
    Compiled::Origin& origin = compiled_.origins.emplace_back();
    origin.expression = static_cast<std::uint32_t>(compiled_.texts.size() - 1);
    for (const int operand : {0, 1}) {
      const std::optional<std::uint32_t> column = operands_[instruction.operands[operand]].column;
      origin.columns[operand] = column ? column : first_column_;
    }
  }

  // Until it is closed, what is emitted runs only for the rows whose `value` passes the test.
  void open_guard(std::uint32_t value, Test test) {
    append({.op = Op::kGuard, .test = test, .operands = {value, value, value}, .result = guard_count_});
    open_guards_.push_back(guard_count_++);
  }
  // A guard that nothing has run under is still the last instruction, and is dropped.
  void close_guard() {
    const Instruction& last = program_.instructions.back();
    if (last.op == Op::kGuard && last.result == open_guards_.back()) program_.instructions.pop_back();
    open_guards_.pop_back();
  }

  std::uint32_t compute(Instruction instruction, const std::vector<std::uint32_t>& operands) {
    std::ranges::fill(instruction.operands, operands[0]);
    std::ranges::copy(operands, instruction.operands);
    const auto [a, b, c] = instruction.operands;
    std::optional<Computed>& equal =
        computed_[{instruction.op, instruction.type, instruction.comparison, instruction.never_fails, a, b, c}];
    if (equal && std::ranges::binary_search(open_guards_, equal->guard)) return equal->operand;
    const auto with_column =
        std::ranges::find_if(operands, [&](std::uint32_t operand) { return operands_[operand].column.has_value(); });
    instruction.result = new_operand(
        {Operand::Kind::kRegister, 0, with_column == operands.end() ? std::nullopt : operands_[*with_column].column});
    equal = {open_guards_.back(), instruction.result};
    append(instruction);
    return instruction.result;
  }

  std::uint32_t emit(const Expression& node) {
    switch (node.op) {
      case Op::kColumn: {
        const std::uint32_t cells = column_operand(node.column);
        return is_textual(node.type) ? cells : compute({.op = Op::kLoad, .type = node.type}, {cells});
      }
      case Op::kConstant: {
        const auto [known, is_new] = known_constants_.try_emplace({node.type, node.constant});
        return is_new ? known->second = new_constant(node) : known->second;
      }
      case Op::kAnd: return emit_chain(node, Test::kIsNotFalse);
      case Op::kOr: return emit_chain(node, Test::kIsNotTrue);
      case Op::kCoalesce: return emit_chain(node, Test::kIsNull);
      case Op::kCase: return emit_case(node);
      case Op::kIn: return emit_in(node);
      default: return emit_strict(node);
    }
  }

  std::uint32_t emit_guarded(const Expression& node, std::uint32_t value, Test test) {
    if (node.op == Op::kConstant) return emit(node);
    open_guard(value, test);
    const std::uint32_t result = emit(node);
    close_guard();
    return result;
  }

  // Each operand is evaluated only where the result of those before it passes the test.
  std::uint32_t emit_chain(const Expression& node, Test test) {
    std::uint32_t result = emit(node.operands[0]);
    for (const Expression& operand : std::span(node.operands).subspan(1)) {
      result = compute({.op = node.op}, {result, emit_guarded(operand, result, test)});
    }
    return result;
  }

  std::uint32_t emit_case(const Expression& node) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> branches;
    for (std::size_t at = 0; at + 1 < node.operands.size(); at += 2) {
      const std::uint32_t condition = emit(node.operands[at]);
      branches.emplace_back(condition, emit_guarded(node.operands[at + 1], condition, Test::kIsTrue));
      open_guard(condition, Test::kIsNotTrue);
    }
    std::uint32_t result = emit(node.operands.back());
    for (; !branches.empty(); branches.pop_back()) {
      close_guard();
      result = compute({.op = Op::kChoose}, {branches.back().first, branches.back().second, result});
    }
    return result;
  }

  std::uint32_t emit_in(const Expression& node) {
    const std::uint32_t value = emit(node.operands[0]);
    const std::uint32_t list = new_constant(node.operands[1]);
    for (const Expression& item : std::span(node.operands).subspan(2)) new_constant(item);
    const auto size = static_cast<std::uint32_t>(node.operands.size() - 1);
    return compute({.op = Op::kIn, .type = node.operands[0].type, .list_size = size}, {value, list});
  }

  std::uint32_t emit_strict(const Expression& node) {
    std::vector<std::uint32_t> operands;
    for (const Expression& operand : node.operands) operands.push_back(emit(operand));
    return compute(instruction_for(node), operands);
  }

  void number_registers() {
    std::vector<std::uint32_t> last_reads(operands_.size());
    for (std::uint32_t at = 0; at < program_.instructions.size(); ++at) {
      for (const std::uint32_t operand : program_.instructions[at].operands) last_reads[operand] = at;
    }
    Numbering registers(std::move(last_reads));
    for (std::uint32_t at = 0; Instruction & instruction : program_.instructions) {
      for (std::uint32_t& slot : instruction.operands) {
        const Operand& operand = operands_[slot];
        slot = operand.kind == Operand::Kind::kColumn     ? operand.index
               : operand.kind == Operand::Kind::kConstant ? program_.columns + operand.index
                                                          : program_.first_register() + registers.read(slot, at);
      }
      if (instruction.op != Op::kGuard && instruction.op != Op::kStore) {
        instruction.result = program_.first_register() + registers.define(instruction.result);
      }
      ++at;
    }
    program_.registers = registers.count();
  }

  void number_guards() {
    std::vector<std::uint32_t> last_reads(guard_count_);
    for (std::uint32_t at = 0; const Instruction& instruction : program_.instructions) {
      if (instruction.op == Op::kGuard) last_reads[instruction.result] = at;
      last_reads[instruction.guard] = at++;
    }
    last_reads[0] = last_reads[open_guards_.back()] = Numbering::kNever;
    Numbering guards(std::move(last_reads));
    guards.define(0);
    for (std::uint32_t at = 0; Instruction & instruction : program_.instructions) {
      instruction.guard = guards.read(instruction.guard, at);
      if (const std::uint32_t made = instruction.result; instruction.op == Op::kGuard) {
        guards.define(made);
        instruction.result = guards.read(made, at);  // This frees a guard that nothing runs under.
      }
      ++at;
    }
    program_.kept_guard = guards.read(open_guards_.back(), 0);
    program_.guards = guards.count();
  }

  Compiled compiled_;
  Program& program_ = compiled_.program;
  std::vector<Operand> operands_;
  std::map<ColumnId, std::uint32_t> known_columns_;
  std::map<std::pair<Type, std::optional<std::string>>, std::uint32_t> known_constants_;
  std::map<Signature, std::optional<Computed>> computed_;
  std::vector<std::uint32_t> open_guards_{0};  // In rising order.
  std::uint32_t guard_count_ = 1;
  std::uint64_t added_bytes_ = 0;
  std::optional<std::uint32_t> first_column_;  // Of the current expression.
};

}  // namespace

Compiled compile(std::span<const Expression> expressions, EvaluationSettings settings) {
  Compiler compiler(settings);
  for (const Expression& expression : expressions) compiler.add_result(expression);
  return compiler.finish();
}

Compiled compile_filter(std::span<const Expression> conjuncts, EvaluationSettings settings) {
  Compiler compiler(settings);
  for (const Expression& conjunct : conjuncts) compiler.add_conjunct(conjunct);
  return compiler.finish();
}

}  // namespace saltjoin
