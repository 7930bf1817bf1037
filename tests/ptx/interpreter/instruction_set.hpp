// The operations that the interpreter knows, by name and type. Their rules are those of NVIDIA's "Parallel Thread
// Execution ISA". To add one that computes a result from its operands, add a line such as this to the file of its kind:
//
//   set.define("min", kIntegers, []<typename T>(T a, T b) { return std::min(a, b); });
#pragma once

#include <string>
#include <unordered_map>
#include <utility>

#include "ptx/interpreter/values.hpp"
#include "ptx/interpreter/warp.hpp"

namespace saltjoin::ptx {

constexpr int kAnyOperandCount = -1;

struct Operation {
  Handler execute;
  int operand_count;  // Without an address.
  Flow flow = Flow::kNext;
};

class InstructionSet {
 public:
  static const InstructionSet& get();

  // `name` is as parse_opcode() gives it. Returns null if it is unknown.
  [[nodiscard]] const Operation* find(const std::string& name) const;

  // Adds an operation under its whole name.
  void add(std::string name, Operation operation);

  // Adds an operation for each type. `Rule` is a lambda without captures, whose parameters are the sources' types.
  template <typename Rule, typename... T>
  void define(const std::string& stem, Types<T...> /*types*/, Rule /*rule*/) {
    (add(stem + type_suffix<T>(), computing<Rule>(&Rule::template operator()<T>)), ...);
  }

 private:
  template <typename Rule, typename Result, typename... Sources>
  static Operation computing(Result (Rule::*)(Sources...) const) {
    return []<std::size_t... kSource>(std::index_sequence<kSource...>) {
      const Handler execute = [](Warp& warp, const Instruction& instruction, Lanes lanes) {
        Register& result = warp[instruction.operands[0]];
        const Register* const sources[] = {&warp[instruction.operands[kSource + 1]]...};
        for_each_lane(lanes, [&](unsigned lane) {
          result[lane] = to_register(Rule{}(from_register<Sources>((*sources[kSource])[lane])...));
        });
      };
      return Operation{execute, 1 + sizeof...(Sources)};
    }
    (std::index_sequence_for<Sources...>{});
  }

  std::unordered_map<std::string, Operation> operations_;
};

void define_integer_instructions(InstructionSet& set);
void define_bit_instructions(InstructionSet& set);
void define_float_instructions(InstructionSet& set);
void define_move_instructions(InstructionSet& set);
void define_memory_instructions(InstructionSet& set);
void define_warp_instructions(InstructionSet& set);

}  // namespace saltjoin::ptx
