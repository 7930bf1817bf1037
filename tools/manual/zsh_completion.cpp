#include <fmt/format.h>

#include <algorithm>

#include "manual.hpp"

namespace saltjoin {
namespace {

// For the inside of single quotes, in an argument of _arguments or _values.
std::string escaped(const std::string& text) {
  std::string out;
  for (const char byte : text) {
    if (std::string_view("[]:\\").find(byte) != std::string_view::npos) out += '\\';
    out += byte == '\'' ? "'\\''" : std::string(1, byte);
  }
  return out;
}

std::string function_name(std::string words) {
  std::ranges::replace(words, ' ', '_');
  return "_" + words;
}

std::string action(const Option& option) {
  if (option.value == "FILE") return "_files";
  if (option.value == "DIR") return "_files -/";
  return choices(option).empty() ? " " : "(" + choices(option) + ")";
}

std::string specification(const Option& option, const std::string& name) {
  const char* repeat = option.repeat == Repeat::kOnce ? "" : "*";
  if (option.is_positional()) return fmt::format(" \\\n    '{}:{}:_files'", repeat, name);
  if (option.value.empty()) return fmt::format(" \\\n    '{}[{}]'", name, escaped(option.help));
  return fmt::format(" \\\n    '{}{}{}[{}]:{}:{}'", repeat, name, name == option.alias ? "+" : "=",
                     escaped(option.help), escaped(option.value), action(option));
}

std::string options_body(const Command& command) {
  std::string body = "  _arguments -S '--help[Print help]'";
  for (const Option& option : command.options) {
    body += specification(option, option.name);
    if (!option.alias.empty()) body += specification(option, option.alias);
  }
  return body + "\n";
}

std::string subcommands_body(const NamedCommand& named) {
  std::string values;
  for (const Command& subcommand : named.command->subcommands) {
    values += fmt::format(" \\\n      '{}[{}]'", subcommand.name, escaped(subcommand.summary));
  }
  return fmt::format(
      "  if ((CURRENT == 2)); then\n    _values command{}\n  else\n    shift words\n    ((CURRENT--))\n"
      "    _call_function - {}_$words[1]\n  fi\n",
      values, function_name(named.words));
}

}  // namespace

std::string zsh_completion(const Command& root) {
  std::string script = "#compdef saltjoin\n";
  for (const NamedCommand& named : all_commands(root)) {
    script += fmt::format("\n{}() {{\n{}}}\n", function_name(named.words),
                          named.command->subcommands.empty() ? options_body(*named.command) : subcommands_body(named));
  }
  return script + "\n_saltjoin \"$@\"\n";
}

}  // namespace saltjoin
