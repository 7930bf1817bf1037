// --config: a command's options in a TOML file. Its keys are the long options without their dashes, and `inputs`.
#pragma once

#include "command.hpp"

namespace saltjoin {

Option config_option();

// Adds the file's values for each option that the command line does not give. Does nothing without --config.
void add_config_file(const Command& command, Arguments& arguments);

}  // namespace saltjoin
