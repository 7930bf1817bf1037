#include <algorithm>

#include "manual.hpp"
#include "tools/values.hpp"

namespace saltjoin {
namespace {

void add_commands(const Command& command, const std::string& words, std::vector<NamedCommand>& all) {
  all.push_back({words, &command});
  for (const Command& subcommand : command.subcommands) add_commands(subcommand, words + " " + subcommand.name, all);
}

}  // namespace

std::vector<NamedCommand> all_commands(const Command& root) {
  std::vector<NamedCommand> all;
  add_commands(root, root.name, all);
  return all;
}

std::string choices(const Option& option) {
  std::string words;
  if (option.value.find('|') == std::string::npos || option.value.find('=') != std::string::npos) return words;
  for (const std::string& word : split(option.value, '|')) {
    const bool plain = std::ranges::all_of(word, [](char byte) { return byte >= 'a' && byte <= 'z'; });
    if (plain) words += (words.empty() ? "" : " ") + word;
  }
  return words;
}

}  // namespace saltjoin
