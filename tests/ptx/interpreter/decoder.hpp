// Turns a function's text into instructions. It throws a Fault at anything that it does not know, run or not.
#pragma once

#include "ptx/interpreter/module.hpp"

namespace saltjoin::ptx {

Function decode(const FunctionSource& source, const Module& module);

}  // namespace saltjoin::ptx
