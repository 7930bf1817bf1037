// The options that hold for all inputs (`--delimiter ';'`) or for one (`--delimiter 'b=;'`).
#pragma once

#include <vector>

#include "command.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

std::vector<Option> input_options();
std::vector<Option> side_options();  // Those of `join` that need a letter.

// Whether a value begins like `a-c=`, and so is meant for a step of the join and not for an input.
bool names_a_step(const std::string& text);

// One for each INPUT.
std::vector<InputOptions> read_inputs(const Arguments& arguments);

// The Python module gives a list of paths as one INPUT, which only names it, and as the values of this argument.
inline std::string list_argument(const std::string& input) { return "PATHS OF " + input; }

}  // namespace saltjoin
