// The options that hold for all inputs (`--delimiter ';'`) or for one (`--delimiter 'b=;'`).
#pragma once

#include <vector>

#include "command.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

std::vector<Option> input_options();
std::vector<Option> side_options();  // Those of `join` that need a letter.

// One for each INPUT.
std::vector<InputOptions> read_inputs(const Arguments& arguments);

}  // namespace saltjoin
