// `saltjoin inspect`: what the reader makes of an input's start, and which options the input seems to need.
#pragma once

#include <string>

#include "saltjoin/job.hpp"
#include "typed/typed_input.hpp"

namespace saltjoin {

// Lines for a person to read. `point` is the decimal mark.
std::string inspect(const InputOptions& options, char point);
// The part of it that takes Parquet, ORC and Arrow files, and Arrow streams.
std::string inspect_typed(TypedInput input);

}  // namespace saltjoin
