// Gives each name and literal in a function its register. Names belong to the innermost block that declares them.
#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ptx/interpreter/module.hpp"

namespace saltjoin::ptx {

class SymbolTable {
 public:
  // The table notes in `function` how to fill the registers that it gives out, and how large the frame must be.
  SymbolTable(Function& function, const Module& module) : function_(function), module_(module) {}

  void open_block();
  void close_block();

  void declare_register(std::string_view name);
  // Declares `%r<9>` by its prefix. Only the registers that are used take room.
  void declare_numbered_registers(std::string_view prefix);
  // Places a local variable, or a parameter of a call, in the frame.
  Extent declare_variable(const Declaration& variable);
  Extent declare_kernel_parameter(const Declaration& parameter);

  // A variable's register holds its address.
  RegisterId named(std::string_view name);
  RegisterId literal(std::uint64_t value);
  [[nodiscard]] Extent variable(std::string_view name) const;

 private:
  struct Block {
    std::uint32_t frame_bytes = 0;
    std::unordered_map<std::string_view, RegisterId> registers;
    std::unordered_set<std::string_view> prefixes;
    std::unordered_map<std::string_view, Extent> variables;
  };

  RegisterId entry_value(EntryValue::Kind kind, std::uint32_t detail);
  RegisterId undeclared(std::string_view name);

  Function& function_;
  const Module& module_;
  std::vector<Block> blocks_{1};
  std::unordered_map<std::uint64_t, RegisterId> literals_;
  std::uint32_t kernel_parameter_bytes_ = 0;
};

}  // namespace saltjoin::ptx
