#include "ptx/interpreter/decoder.hpp"

#include <functional>
#include <string>
#include <unordered_map>
#include <utility>

#include "ptx/interpreter/fault.hpp"
#include "ptx/interpreter/instruction_set.hpp"
#include "ptx/interpreter/opcode.hpp"
#include "ptx/interpreter/symbol_table.hpp"

namespace saltjoin::ptx {
namespace {

// A label may be used before it is defined, so its uses are settled when the block that defines it ends.
class Labels {
 public:
  using Settle = std::function<void(std::uint32_t position)>;

  void define(std::string_view name, std::uint32_t position) { positions_[name] = position; }
  void use(std::string_view name, Settle settle) { uses_.emplace_back(name, std::move(settle)); }

  // Hands the uses of other labels to the enclosing block, if there is one.
  void settle(Labels* enclosing) {
    for (auto& [name, settle] : uses_) {
      if (const auto found = positions_.find(name); found != positions_.end()) {
        settle(found->second);
      } else if (enclosing != nullptr) {
        enclosing->use(name, std::move(settle));
      } else {
        throw Fault("unknown label `{}`", name);
      }
    }
  }

 private:
  std::unordered_map<std::string_view, std::uint32_t> positions_;
  std::vector<std::pair<std::string_view, Settle>> uses_;
};

class Decoder {
 public:
  Decoder(const FunctionSource& source, const Module& module) : lexer_(source.body), symbols_(function_, module) {
    function_.name = source.name;
    for (const Declaration& result : source.results) function_.results.push_back(symbols_.declare_variable(result));
    for (const Declaration& parameter : source.parameters) {
      function_.parameters.push_back(source.is_kernel ? symbols_.declare_kernel_parameter(parameter)
                                                      : symbols_.declare_variable(parameter));
    }
  }

  Function run() && {
    read_block(nullptr);
    function_.code.push_back({.flow = Flow::kReturn});
    return std::move(function_);
  }

 private:
  void read_block(Labels* enclosing) {
    lexer_.expect("{");
    symbols_.open_block();
    Labels labels;
    while (!lexer_.accept("}")) read_statement(labels);
    labels.settle(enclosing);
    symbols_.close_block();
  }

  void read_statement(Labels& labels) {
    if (lexer_.peek() == "{") return read_block(&labels);
    if (lexer_.peek() == ".loc") return lexer_.skip_line();
    const std::string_view word = lexer_.take();
    if (lexer_.accept(":")) return read_label(word, labels);
    if (word == ".pragma") return lexer_.skip_past(";");
    if (word == ".reg") {
      read_registers();
    } else if (word == ".local" || word == ".param") {
      symbols_.declare_variable(read_declaration(lexer_));
    } else if (word.starts_with('.')) {
      throw Fault("unknown directive `{}`", word);
    } else {
      function_.code.push_back(read_instruction(word, labels));
    }
    lexer_.expect(";");
  }

  void read_registers() {
    lexer_.take();  // Registers of all types are alike.
    do {
      const std::string_view name = lexer_.take();
      if (lexer_.accept("<")) {
        symbols_.declare_numbered_registers(name);
        lexer_.skip_past(">");
      } else {
        symbols_.declare_register(name);
      }
    } while (lexer_.accept(","));
  }

  // A label names the next instruction, a jump table, or the signature of an indirect call.
  void read_label(std::string_view name, Labels& labels) {
    if (lexer_.accept(".callprototype")) return lexer_.skip_past(";");
    if (!lexer_.accept(".branchtargets")) return labels.define(name, function_.code.size());
    const std::size_t table = function_.jump_tables.size();
    labels.define(name, table);
    std::vector<std::uint32_t>& targets = function_.jump_tables.emplace_back();
    do {
      labels.use(lexer_.take(), [this, table, entry = targets.size()](std::uint32_t position) {
        function_.jump_tables[table][entry] = position;
      });
      targets.emplace_back();
    } while (lexer_.accept(","));
    lexer_.expect(";");
  }

  Instruction read_instruction(std::string_view word, Labels& labels) {
    const char* begin = word.data();
    Instruction instruction;
    if (word == "@") {
      instruction.is_guard_negated = lexer_.accept("!");
      instruction.guard = symbols_.named(lexer_.take());
      word = lexer_.take();
    }
    Opcode opcode = parse_opcode(word);
    if (opcode.name == "bra") {
      instruction.flow = Flow::kBranch;
      read_target(labels);
    } else if (opcode.name == "brx.idx") {
      instruction.flow = Flow::kJumpTable;
      read_operand(instruction);
      lexer_.expect(",");
      read_target(labels);
    } else if (opcode.name == "call") {
      read_call(instruction);
    } else if (opcode.name == "ret" || opcode.name == "exit") {
      instruction.flow = opcode.name == "ret" ? Flow::kReturn : Flow::kExit;
    } else {
      read_operation(instruction, std::move(opcode), word);
    }
    instruction.text = {begin, lexer_.peek().data()};
    return instruction;
  }

  void read_target(Labels& labels) {
    labels.use(lexer_.take(), [this, user = function_.code.size()](std::uint32_t position) {
      function_.code[user].target = position;
    });
  }

  // Reads `(results), function, (arguments), prototype`, of which only the function is always there.
  void read_call(Instruction& instruction) {
    instruction.flow = Flow::kCall;
    instruction.target = function_.calls.size();
    Call call;
    if (lexer_.peek() == "(") {
      call.results = read_variables();
      lexer_.expect(",");
    }
    read_operand(instruction);
    if (lexer_.accept(",") && lexer_.peek() == "(") call.arguments = read_variables();
    while (lexer_.peek() != ";") lexer_.take();
    function_.calls.push_back(std::move(call));
  }

  std::vector<Extent> read_variables() {
    std::vector<Extent> variables;
    for (lexer_.expect("("); !lexer_.accept(")"); lexer_.accept(",")) {
      variables.push_back(symbols_.variable(lexer_.take()));
    }
    return variables;
  }

  void read_operation(Instruction& instruction, Opcode opcode, std::string_view word) {
    for (; lexer_.peek() != ";"; lexer_.accept(",")) {
      // A move to or from a vector is another operation than a plain one.
      if (lexer_.peek() == "{" && opcode.name.starts_with("mov.")) {
        opcode.name.replace(0, 3, instruction.operand_count == 0 ? "unpack" : "pack");
      }
      read_operand(instruction);
    }
    const Operation* operation = InstructionSet::get().find(opcode.name);
    if (operation == nullptr) throw Fault("unknown instruction `{}`", word);
    const bool has_second_result = instruction.second_result != kSinkRegister;
    if ((operation->operand_count != kAnyOperandCount && operation->operand_count != instruction.operand_count) ||
        (has_second_result && !opcode.name.starts_with("shfl."))) {
      throw Fault("unknown instruction: `{}` with these operands", word);
    }
    instruction.execute = operation->execute;
    instruction.flow = operation->flow;
    instruction.space = opcode.space;
    instruction.rounding = opcode.rounding;
  }

  void read_operand(Instruction& instruction) {
    if (lexer_.accept("{")) {
      for (; !lexer_.accept("}"); lexer_.accept(",")) read_operand(instruction);
    } else if (lexer_.accept("[")) {
      instruction.base = read_value();
      if (lexer_.accept("+")) instruction.offset = lexer_.take_number();
      lexer_.expect("]");
    } else if (lexer_.accept("|")) {
      instruction.second_result = read_value();
    } else {
      if (instruction.operand_count == Instruction::kMostOperands) throw Fault("an instruction has too many operands");
      instruction.operands[instruction.operand_count++] = read_value();
    }
  }

  RegisterId read_value() {
    return lexer_.at_number() ? symbols_.literal(lexer_.take_number()) : symbols_.named(lexer_.take());
  }

  Lexer lexer_;
  Function function_;
  SymbolTable symbols_;
};

}  // namespace

Function decode(const FunctionSource& source, const Module& module) { return Decoder(source, module).run(); }

}  // namespace saltjoin::ptx
