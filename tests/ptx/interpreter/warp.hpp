// Runs a kernel, 32 threads at a time. An instruction is dispatched once for all the lanes that have reached it.
//
// Warps run one after another, so there is no shared memory and no barrier for a block.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "ptx/interpreter/module.hpp"
#include "ptx/interpreter/paths.hpp"

namespace saltjoin::ptx {

using Dimensions = std::array<std::uint32_t, 3>;

struct Launch {
  Dimensions grid{1, 1, 1};
  Dimensions block{1, 1, 1};
  void* const* arguments = nullptr;  // The address of each, as cudaLaunchKernel() takes them.
};

// Throws a Fault that names the instruction and the thread.
void run_kernel(Module& module, std::string_view name, const Launch& launch);

enum class Access : std::uint8_t { kRead, kWrite, kAtomic };

inline StateSpace space_of(Address address) {
  if (address - kLocalWindow < kWindowBytes) return StateSpace::kLocal;
  return address - kParameterWindow < kWindowBytes ? StateSpace::kParameter : StateSpace::kGlobal;
}

class Warp {
 public:
  Warp(Module& module, Function& kernel, const Launch& launch);

  void run(std::uint64_t block, std::uint32_t first_thread, Lanes lanes);

  Register& operator[](RegisterId id) { return registers_[id]; }
  // Returns those of the lanes in which the predicate holds.
  Lanes lanes_where(RegisterId predicate, Lanes lanes);

  // Returns the bytes at an instruction's address, and throws if the lane may not use them. `bytes` is a power of two.
  char* locate(const Instruction& instruction, unsigned lane, std::size_t bytes, Access access) {
    const Address address = registers_[instruction.base][lane] + instruction.offset;
    lane_ = lane;
    if ((address & (bytes - 1)) != 0) throw_misaligned(address, bytes);
    if (space_of(address) == StateSpace::kGlobal && instruction.space <= StateSpace::kGlobal) {
      return memory_.locate(address, bytes);
    }
    return locate_private(instruction.space, address, bytes, access);
  }

 private:
  // The stride is no power of two, so that the lanes' stacks do not compete for the same lines of the host's cache.
  static constexpr std::size_t kStackBytes = (64 << 10) + 64;

  void run_function(Function& function, std::uint32_t frame, Lanes lanes);
  void run_code(const Function& function, std::uint32_t frame, Lanes lanes);
  void execute(const Instruction& instruction, Lanes lanes);
  void jump_by_table(const Function& function, const Instruction& instruction, Lanes lanes, Paths& paths);
  void call(const Instruction& instruction, const Call& call, std::uint32_t frame, Lanes lanes);
  void copy_variables(std::uint32_t from_frame, std::span<const Extent> from, std::uint32_t to_frame,
                      std::span<const Extent> to, Lanes lanes);
  [[nodiscard]] Lanes missing_members(const Instruction& instruction, Lanes lanes);
  void fill(const EntryValue& value, std::uint32_t frame);

  char* stack(unsigned lane) { return stacks_ + lane * kStackBytes; }
  char* locate_private(StateSpace space, Address address, std::size_t bytes, Access access);
  [[noreturn]] static void throw_misaligned(Address address, std::size_t bytes);

  Module& module_;
  const DeviceMemory& memory_;
  Function& kernel_;
  Launch launch_;
  std::vector<char> parameters_;
  char* stacks_;

  std::uint64_t block_ = 0;
  std::uint32_t first_thread_ = 0;
  Lanes live_lanes_ = 0;
  Register* registers_ = nullptr;  // Those of the innermost call.
  std::uint32_t stack_top_ = 0;

  // These two say where a fault happened.
  const Instruction* instruction_ = nullptr;
  unsigned lane_ = 0;
};

}  // namespace saltjoin::ptx
