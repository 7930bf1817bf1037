// Takes from an opcode the modifiers that many operations share, so that the instruction set need not list them.
#pragma once

#include <string>
#include <string_view>

#include "ptx/interpreter/function.hpp"

namespace saltjoin::ptx {

// `ld.volatile.global.v2.u32` is named `ld.u32`, and `add.rz.f64` is named `add.f64`. The four ways to round to a
// whole number leave `.whole` in the name, as in `cvt.whole.s32.f64`.
struct Opcode {
  std::string name;
  StateSpace space = StateSpace::kGeneric;
  int rounding = FE_TONEAREST;
};

Opcode parse_opcode(std::string_view word);

}  // namespace saltjoin::ptx
