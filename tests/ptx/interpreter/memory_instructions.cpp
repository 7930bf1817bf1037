// Loads, stores and atomics. An address is the same in every state space, so converting one changes nothing.
#include <algorithm>
#include <cstring>

#include "ptx/interpreter/instruction_set.hpp"

namespace saltjoin::ptx {
namespace {

template <typename T>
void load(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const unsigned count = instruction.operand_count;
  for_each_lane(lanes, [&](unsigned lane) {
    const char* bytes = warp.locate(instruction, lane, count * sizeof(T), Access::kRead);
    for (unsigned element = 0; element < count; ++element) {
      T value;
      std::memcpy(&value, bytes + element * sizeof(T), sizeof(T));
      warp[instruction.operands[element]][lane] = to_register(value);
    }
  });
}

template <typename T>
void store(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const unsigned count = instruction.operand_count;
  for_each_lane(lanes, [&](unsigned lane) {
    char* bytes = warp.locate(instruction, lane, count * sizeof(T), Access::kWrite);
    for (unsigned element = 0; element < count; ++element) {
      const T value = from_register<T>(warp[instruction.operands[element]][lane]);
      std::memcpy(bytes + element * sizeof(T), &value, sizeof(T));
    }
  });
}

// `Rule` makes the new value of the old one and the sources. `atom` gives the old value back, and `red` does not.
template <typename T, typename Rule, bool kHasResult>
void update(Warp& warp, const Instruction& instruction, Lanes lanes) {
  const Register& first = warp[instruction.operands[kHasResult ? 1 : 0]];
  const Register& second = warp[instruction.operands[2]];
  for_each_lane(lanes, [&](unsigned lane) {
    char* bytes = warp.locate(instruction, lane, sizeof(T), Access::kAtomic);
    T old;
    std::memcpy(&old, bytes, sizeof(T));
    const T value = Rule{}(old, from_register<T>(first[lane]), from_register<T>(second[lane]));
    std::memcpy(bytes, &value, sizeof(T));
    if (kHasResult) warp[instruction.operands[0]][lane] = to_register(old);
  });
}

template <typename Rule, typename... T>
void define_atomic(InstructionSet& set, const std::string& name, Types<T...> /*types*/, Rule /*rule*/) {
  (set.add("atom." + name + type_suffix<T>(), {update<T, Rule, true>, name == "cas" ? 3 : 2}), ...);
  (set.add("red." + name + type_suffix<T>(), {update<T, Rule, false>, 1}), ...);
}

void test_space(Warp& warp, const Instruction& instruction, Lanes lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    warp[instruction.operands[0]][lane] = space_of(warp[instruction.operands[1]][lane]) == instruction.space;
  });
}

}  // namespace

void define_memory_instructions(InstructionSet& set) {
  (kIntegers + kBytes + kFloats).for_each([&]<typename T>() {
    set.add("ld" + type_suffix<T>(), {load<T>, kAnyOperandCount});
    set.add("ldu" + type_suffix<T>(), {load<T>, kAnyOperandCount});
    set.add("st" + type_suffix<T>(), {store<T>, kAnyOperandCount});
  });
  set.define("cvta", Types<U64>{}, []<typename T>(T address) { return address; });
  set.define("cvta.to", Types<U64>{}, []<typename T>(T address) { return address; });
  set.add("isspacep", {test_space, 2});

  constexpr Types<U32, U64> kWords;
  constexpr auto kNumbers = kWords + Types<S32, S64>{};
  define_atomic(set, "add", kNumbers + kFloats, []<typename T>(T old, T a, T) { return old + a; });
  define_atomic(set, "min", kNumbers, []<typename T>(T old, T a, T) { return std::min(old, a); });
  define_atomic(set, "max", kNumbers, []<typename T>(T old, T a, T) { return std::max(old, a); });
  define_atomic(set, "and", kWords, []<typename T>(T old, T a, T) { return old & a; });
  define_atomic(set, "or", kWords, []<typename T>(T old, T a, T) { return old | a; });
  define_atomic(set, "xor", kWords, []<typename T>(T old, T a, T) { return old ^ a; });
  define_atomic(set, "inc", kWords, []<typename T>(T old, T a, T) { return old >= a ? 0 : old + 1; });
  define_atomic(set, "dec", kWords, []<typename T>(T old, T a, T) { return old == 0 || old > a ? a : old - 1; });
  define_atomic(set, "exch", kWords, []<typename T>(T, T a, T) { return a; });
  define_atomic(set, "cas", kUnsigned, []<typename T>(T old, T a, T b) { return old == a ? b : old; });

  for (const char* name : {"fence", "membar", "prefetch.L1", "prefetch.L2"}) {
    set.add(name, {[](Warp&, const Instruction&, Lanes) {}, 0});
  }
}

}  // namespace saltjoin::ptx
