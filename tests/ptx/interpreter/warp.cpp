#include "ptx/interpreter/warp.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <numeric>
#include <utility>

#include "ptx/interpreter/fault.hpp"

namespace saltjoin::ptx {
namespace {

constexpr std::uint32_t kFrameAlignment = 64;
// A loop gives way after this many rounds, in case it spins on what another lane has yet to write.
constexpr unsigned kRoundsPerTurn = 1 << 12;

std::uint64_t volume(Dimensions size) { return std::uint64_t{size[0]} * size[1] * size[2]; }

std::uint64_t coordinate(std::uint64_t number, Dimensions size, std::uint32_t axis) {
  for (std::uint32_t lower = 0; lower < axis; ++lower) number /= size[lower];
  return number < size[axis] ? number : number % size[axis];
}

std::vector<Register> take_registers(Function& function) {
  if (function.spare_registers.empty()) {
    Register garbage;
    garbage.fill(kGarbageWord);
    std::vector<Register> registers(function.register_count, garbage);
    for (const Constant& constant : function.constants) registers[constant.id].fill(constant.value);
    return registers;
  }
  std::vector<Register> registers = std::move(function.spare_registers.back());
  function.spare_registers.pop_back();
  return registers;
}

}  // namespace

// Blocks and warps run backwards, so that a kernel which counts on their natural order fails.
void run_kernel(Module& module, std::string_view name, const Launch& launch) {
  Warp warp(module, module.function(name), launch);
  const auto threads = static_cast<std::uint32_t>(volume(launch.block));
  for (std::uint64_t block = volume(launch.grid); block-- != 0;) {
    for (std::uint32_t end = threads; end != 0;) {
      const std::uint32_t first = (end - 1) / kWarpSize * kWarpSize;
      warp.run(block, first, ~Lanes{0} >> (kWarpSize - (end - first)));
      end = first;
    }
  }
}

Warp::Warp(Module& module, Function& kernel, const Launch& launch)
    : module_(module), memory_(module.memory()), kernel_(kernel), launch_(launch) {
  thread_local const std::unique_ptr<char[]> kStacks(new char[kWarpSize * kStackBytes]);
  stacks_ = kStacks.get();
  void* const* argument = launch.arguments;
  for (const Extent parameter : kernel.parameters) {
    parameters_.resize(parameter.offset + parameter.bytes);
    std::memcpy(&parameters_[parameter.offset], *argument++, parameter.bytes);
  }
}

void Warp::run(std::uint64_t block, std::uint32_t first_thread, Lanes lanes) {
  block_ = block;
  first_thread_ = first_thread;
  live_lanes_ = lanes;
  try {
    run_function(kernel_, 0, lanes);
  } catch (const Fault& fault) {
    throw Fault("{}\n  at `{}`\n  in thread {} of block {}", fault.what(),
                instruction_ == nullptr ? "the start" : instruction_->text, first_thread + lane_, block);
  }
}

// `frame` is the offset of the function's variables in each lane's stack.
void Warp::run_function(Function& function, std::uint32_t frame, Lanes lanes) {
  // Every call takes some of the stack, so that an endless recursion overflows it.
  const std::uint32_t top = frame + (function.frame_bytes / kFrameAlignment + 1) * kFrameAlignment;
  if (top > kStackBytes) throw Fault("the stack overflows");
  std::vector<Register> registers = take_registers(function);
  Register* const caller_registers = std::exchange(registers_, registers.data());
  const std::uint32_t caller_top = std::exchange(stack_top_, top);
  for (const EntryValue& value : function.entry_values) fill(value, frame);
  run_code(function, frame, lanes);
  stack_top_ = caller_top;
  registers_ = caller_registers;
  function.spare_registers.push_back(std::move(registers));
}

void Warp::fill(const EntryValue& value, std::uint32_t frame) {
  Register& values = registers_[value.id];
  switch (value.kind) {
    case EntryValue::Kind::kBlockIndex: return values.fill(coordinate(block_, launch_.grid, value.detail));
    case EntryValue::Kind::kBlockSize: return values.fill(launch_.block[value.detail]);
    case EntryValue::Kind::kGridSize: return values.fill(launch_.grid[value.detail]);
    case EntryValue::Kind::kLocalAddress: return values.fill(kLocalWindow + frame + value.detail);
    case EntryValue::Kind::kLane: return std::iota(values.begin(), values.end(), 0);
    case EntryValue::Kind::kThreadIndex:
      for (unsigned lane = 0; lane < kWarpSize; ++lane) {
        values[lane] = coordinate(first_thread_ + lane, launch_.block, value.detail);
      }
  }
}

void Warp::run_code(const Function& function, std::uint32_t frame, Lanes lanes) {
  Paths paths;
  unsigned rounds = 0;
  unsigned stalls = 0;  // How many paths in a row have had to wait without a step.
  for (Path path{0, lanes};;) {
    if (path.lanes == 0 || path.position >= paths.first_ready_position()) {
      paths.add(path);
      const std::optional<Path> next = paths.take_next();
      if (!next) return;
      path = *next;
    }
    const Instruction& instruction = function.code[path.position];
    instruction_ = &instruction;
    lane_ = std::countr_zero(path.lanes);
    if (instruction.flow == Flow::kCollective) {
      path.lanes |= paths.take_aside(path.position);
      if (missing_members(instruction, path.lanes) != 0) {
        if (++stalls > 2 * kWarpSize) throw Fault("the warp waits for lanes that never come");
        paths.set_aside({path.position, std::exchange(path.lanes, 0)});
        continue;
      }
    }
    stalls = 0;

    Lanes enabled = path.lanes;
    if (instruction.guard != kSinkRegister) {
      enabled = lanes_where(instruction.guard, path.lanes) ^ (instruction.is_guard_negated ? path.lanes : 0);
    }
    ++path.position;
    if (enabled == 0) continue;
    switch (instruction.flow) {
      case Flow::kNext:
      case Flow::kCollective: execute(instruction, enabled); break;
      case Flow::kBranch:
        paths.add({path.position, path.lanes & ~enabled});
        if (instruction.target < path.position && ++rounds % kRoundsPerTurn == 0) {
          paths.set_aside({instruction.target, std::exchange(enabled, 0)});
        }
        path = {instruction.target, enabled};
        break;
      case Flow::kJumpTable:
        jump_by_table(function, instruction, enabled, paths);
        path.lanes &= ~enabled;
        break;
      case Flow::kCall:
        call(instruction, function.calls[instruction.target], frame, enabled);
        path.lanes &= live_lanes_;
        break;
      case Flow::kReturn:
      case Flow::kExit:
        if (instruction.flow == Flow::kExit || &function == &kernel_) live_lanes_ &= ~enabled;
        path.lanes &= ~enabled;
        break;
    }
  }
}

void Warp::execute(const Instruction& instruction, Lanes lanes) {
  if (instruction.rounding == FE_TONEAREST) return instruction.execute(*this, instruction, lanes);
  std::fesetround(instruction.rounding);
  instruction.execute(*this, instruction, lanes);
  std::fesetround(FE_TONEAREST);
}

Lanes Warp::lanes_where(RegisterId predicate, Lanes lanes) {
  Lanes holding = 0;
  for_each_lane(lanes, [&](unsigned lane) { holding |= static_cast<Lanes>(registers_[predicate][lane] & 1) << lane; });
  return holding;
}

Lanes Warp::missing_members(const Instruction& instruction, Lanes lanes) {
  const Register& members = registers_[instruction.operands[instruction.operand_count - 1]];
  Lanes named = 0;
  for_each_lane(lanes, [&](unsigned lane) { named |= static_cast<Lanes>(members[lane]); });
  return named & live_lanes_ & ~lanes;
}

void Warp::jump_by_table(const Function& function, const Instruction& instruction, Lanes lanes, Paths& paths) {
  const std::vector<std::uint32_t>& table = function.jump_tables[instruction.target];
  for_each_lane(lanes, [&](unsigned lane) {
    lane_ = lane;
    const auto entry = static_cast<std::uint32_t>(registers_[instruction.operands[0]][lane]);
    if (entry >= table.size()) throw Fault("entry {} of a jump table of {} is taken", entry, table.size());
    paths.add({table[entry], Lanes{1} << lane});
  });
}

// Lanes that call the same function go together.
void Warp::call(const Instruction& instruction, const Call& call, std::uint32_t frame, Lanes lanes) {
  const Register& addresses = registers_[instruction.operands[0]];
  while (lanes != 0) {
    const Address address = addresses[std::countr_zero(lanes)];
    Lanes callers = 0;
    for_each_lane(lanes, [&](unsigned lane) { callers |= Lanes{addresses[lane] == address} << lane; });
    lanes &= ~callers;
    Function& callee = module_.function_at(address);
    copy_variables(frame, call.arguments, stack_top_, callee.parameters, callers);
    run_function(callee, stack_top_, callers);
    copy_variables(stack_top_, callee.results, frame, call.results, callers);
  }
}

void Warp::copy_variables(std::uint32_t from_frame, std::span<const Extent> from, std::uint32_t to_frame,
                          std::span<const Extent> to, Lanes lanes) {
  if (!std::ranges::equal(from, to, {}, &Extent::bytes, &Extent::bytes))
    throw Fault("a call does not fit its function");
  for (std::size_t variable = 0; variable < from.size(); ++variable) {
    const std::uint32_t source = from_frame + from[variable].offset;
    const std::uint32_t target = to_frame + to[variable].offset;
    if (target + to[variable].bytes > kStackBytes) throw Fault("the stack overflows");
    for_each_lane(lanes,
                  [&](unsigned lane) { std::memcpy(stack(lane) + target, stack(lane) + source, to[variable].bytes); });
  }
}

// The parameters of a call lie in the stack, as local variables do.
char* Warp::locate_private(StateSpace space, Address address, std::size_t bytes, Access access) {
  const StateSpace actual = space_of(address);
  const bool is_call_parameter = space == StateSpace::kParameter && actual == StateSpace::kLocal;
  if (space != StateSpace::kGeneric && space != actual && !is_call_parameter) {
    throw Fault("{:#x} is not in the instruction's state space", address);
  }
  const std::size_t offset = address % kWindowBytes;
  if (actual == StateSpace::kLocal) {
    if (access == Access::kAtomic) throw Fault("an atomic operation on local memory");
    if (offset + bytes > stack_top_) throw Fault("an access outside live memory: offset {} of the stack", offset);
    return stack(lane_) + offset;
  }
  if (access != Access::kRead) throw Fault("a kernel's parameter is written");
  if (offset + bytes > parameters_.size()) {
    throw Fault("an access outside live memory: offset {} of the kernel's parameters", offset);
  }
  return &parameters_[offset];
}

void Warp::throw_misaligned(Address address, std::size_t bytes) {
  throw Fault("a misaligned access: {} bytes at {:#x}", bytes, address);
}

}  // namespace saltjoin::ptx
