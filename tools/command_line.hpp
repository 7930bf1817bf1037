// The whole command as a function, so that tests can run it without a process.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "driver/rig.hpp"

namespace saltjoin {

// `args` lacks the program's name. Results go to `rig.standard_output`, all else to `messages`.
// Returns the exit status and never throws.
int run_command_line(const std::vector<std::string>& args, Rig rig, std::ostream& messages);

}  // namespace saltjoin
