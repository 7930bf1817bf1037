#include "ptx/interpreter/instruction_set.hpp"

namespace saltjoin::ptx {

const InstructionSet& InstructionSet::get() {
  static const InstructionSet kAll = [] {
    InstructionSet set;
    define_integer_instructions(set);
    define_bit_instructions(set);
    define_float_instructions(set);
    define_move_instructions(set);
    define_memory_instructions(set);
    define_warp_instructions(set);
    return set;
  }();
  return kAll;
}

const Operation* InstructionSet::find(const std::string& name) const {
  const auto found = operations_.find(name);
  return found == operations_.end() ? nullptr : &found->second;
}

void InstructionSet::add(std::string name, Operation operation) {
  operations_[name] = operation;
  // An operation on an unsigned type also serves the untyped one.
  if (const std::size_t type = name.rfind('.'); type != std::string::npos && name[type + 1] == 'u') {
    name[type + 1] = 'b';
    operations_[name] = operation;
  }
}

}  // namespace saltjoin::ptx
