#include <fmt/format.h>

#include "manual.hpp"

namespace saltjoin {
namespace {

// Where nothing is offered, bash falls back on file names.
constexpr const char* kScript = R"sh(# shellcheck shell=bash
_saltjoin() {{
  local current=$2 previous=$3 words=
  case "saltjoin ${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}}
complete -o default -F _saltjoin saltjoin
)sh";

std::string arm(const NamedCommand& named) {
  std::string subcommands;
  for (const Command& subcommand : named.command->subcommands) subcommands += subcommand.name + " ";
  std::string names = "--help";
  std::string values;
  for (const Option& option : named.command->options) {
    if (!option.is_positional()) names += " " + option.name;
    if (!choices(option).empty()) values += fmt::format("        {}) words='{}' ;;\n", option.name, choices(option));
  }
  return fmt::format(
      "    '{} '*)\n      case $previous in\n{}        *) [[ $current == -* ]] && words='{}' || words='{}' ;;\n"
      "      esac ;;\n",
      named.words, values, names, subcommands);
}

}  // namespace

std::string bash_completion(const Command& root) {
  std::string arms;
  // The first arm that fits wins, so a subcommand goes before its parent.
  for (const NamedCommand& named : all_commands(root)) arms.insert(0, arm(named));
  return fmt::format(kScript, arms);
}

}  // namespace saltjoin
