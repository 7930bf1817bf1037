// A function as the interpreter runs it: decoded once, with every name resolved.
//
// Each operand is a register. Literals, special registers and the addresses of variables get registers of their own,
// which are filled before the first instruction runs.
#pragma once

#include <array>
#include <bit>
#include <cfenv>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ptx/interpreter/declaration.hpp"

namespace saltjoin::ptx {

constexpr unsigned kWarpSize = 32;

// A set of a warp's threads, with a bit for each.
using Lanes = std::uint32_t;

template <typename Visit>
void for_each_lane(Lanes lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<unsigned>(std::countr_zero(lanes)));
}

// A value for each lane. A reader ignores the bits above its type's width.
using Register = std::array<std::uint64_t, kWarpSize>;
using RegisterId = std::uint32_t;

constexpr RegisterId kSinkRegister = 0;  // Takes the results that nothing reads.
constexpr RegisterId kCarryRegister = 1;
constexpr RegisterId kFixedRegisters = 2;

// What an instruction does to the order of execution.
enum class Flow : std::uint8_t {
  kNext,
  kCollective,  // It waits for the lanes that its last operand names.
  kBranch,
  kJumpTable,
  kCall,
  kReturn,
  kExit,
};

enum class StateSpace : std::uint8_t { kGeneric, kGlobal, kLocal, kParameter };

class Warp;
struct Instruction;
using Handler = void (*)(Warp& warp, const Instruction& instruction, Lanes lanes);

struct Instruction {
  static constexpr unsigned kMostOperands = 5;

  Handler execute = nullptr;
  Flow flow = Flow::kNext;
  StateSpace space = StateSpace::kGeneric;
  bool is_guard_negated = false;
  std::uint8_t operand_count = 0;
  int rounding = FE_TONEAREST;
  RegisterId guard = kSinkRegister;                  // The sink stands for no guard.
  std::array<RegisterId, kMostOperands> operands{};  // Results come first. A vector gives one for each element.
  RegisterId second_result = kSinkRegister;          // The p of `d|p`.
  RegisterId base = kSinkRegister;                   // An address is written `[base+offset]`.
  std::uint64_t offset = 0;
  std::uint32_t target = 0;  // The position of an instruction, a jump table or a call, as `flow` says.
  std::string_view text;
};

// The caller's variables that hold a call's arguments and take its results.
struct Call {
  std::vector<Extent> arguments;
  std::vector<Extent> results;
};

struct Constant {
  RegisterId id;
  std::uint64_t value;
};

// A register whose value depends on the thread or on its frame.
struct EntryValue {
  enum class Kind : std::uint8_t { kThreadIndex, kBlockIndex, kBlockSize, kGridSize, kLane, kLocalAddress };

  RegisterId id;
  Kind kind;
  std::uint32_t detail;  // An axis, or an offset in the frame.
};

struct Function {
  std::string_view name;
  std::vector<Extent> parameters;  // A kernel's lie in the parameter window, and any other function's in its frame.
  std::vector<Extent> results;
  std::uint32_t frame_bytes = 0;

  RegisterId register_count = kFixedRegisters;
  std::vector<Constant> constants;
  std::vector<EntryValue> entry_values;

  std::vector<Instruction> code;
  std::vector<std::vector<std::uint32_t>> jump_tables;
  std::vector<Call> calls;

  // Register files that hold the constants already, kept for the next call.
  std::vector<std::vector<Register>> spare_registers;
};

}  // namespace saltjoin::ptx
