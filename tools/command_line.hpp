// The whole command as a function, so that tests can run it without a process.
#pragma once

#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "command.hpp"
#include "saltjoin/run_options.hpp"

namespace saltjoin {

// `title` is how messages name the command.
Arguments parse_arguments(const Command& command, const std::string& title, std::span<const std::string> words);

// `args` lacks the program's name. Results go to `options.standard_output`, all else to `messages`.
// Returns the exit status and never throws.
int run_command_line(const std::vector<std::string>& args, RunOptions options, std::ostream& messages);

// A warning for each option that takes one value and was given several.
std::vector<std::string> repeated_options(const Command& command, const Arguments& arguments);

}  // namespace saltjoin
