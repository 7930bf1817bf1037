// The text of --help.
#pragma once

#include <string>

#include "command.hpp"

namespace saltjoin {

// `words` lead to the command: "saltjoin gen retail".
std::string help_text(const Command& command, const std::string& words);

std::string synopsis(const Command& command, const std::string& words);  // saltjoin join INPUT... [OPTIONS]
std::string signature(const Option& option);                             // -o, --output FILE

}  // namespace saltjoin
