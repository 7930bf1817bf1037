// The man page, the shells' completions and the Python package's functions, made from the tables that the parser reads.
#pragma once

#include <string>
#include <vector>

#include "tools/command.hpp"

namespace saltjoin {

struct NamedCommand {
  std::string words;  // "saltjoin gen retail"
  const Command* command;
};

// The root first, and each command before its subcommands.
std::vector<NamedCommand> all_commands(const Command& root);

// The words that the option's value may be, with spaces between them; empty if it is free.
std::string choices(const Option& option);

std::string man_page(const Command& root);
std::string bash_completion(const Command& root);
std::string zsh_completion(const Command& root);
std::string python_functions();
std::string python_stubs();

}  // namespace saltjoin
