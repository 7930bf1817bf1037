#include <fmt/format.h>

#include <map>

#include "manual.hpp"
#include "tools/help.hpp"

namespace saltjoin {
namespace {

constexpr const char* kEnding = R"(.SH EXIT STATUS
.TP
0
Done.
.TP
1
Bad data, a failed read or write, too few resources, or a limit that an option sets.
.TP
2
Wrong usage, such as an unknown column, an undecided delimiter or a refused output.
.TP
3
Verification failed.
.SH SEE ALSO
The manual in
.IR share/doc/saltjoin ,
below the prefix of the installation.
)";

// One line of text that roff prints as it is.
std::string roff(const std::string& text) {
  const std::map<char, std::string> escapes{{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'"', "\\(dq"}};
  std::string line = "\\&";
  for (const char byte : text) line += escapes.contains(byte) ? escapes.at(byte) : std::string(1, byte);
  return line + '\n';
}

std::string examples(const Command& command) {
  std::string text = ".PP\n.EX\n";
  for (const std::string& example : command.examples) text += roff(example);
  return text + ".EE\n";
}

// Options that an earlier command has explained are only named.
std::string options(const NamedCommand& named, std::map<std::string, std::string>& explained_by) {
  std::string text;
  std::map<std::string, std::string> shared;
  for (const Option& option : named.command->options) {
    const auto [first, is_new] = explained_by.emplace(option.name + option.help, named.words);
    if (is_new) {
      text += ".TP\n.B " + roff(signature(option)) + roff(option.help + ".");
    } else {
      shared[first->second] += ", " + option.name;
    }
  }
  for (const auto& [words, names] : shared)
    text += ".PP\n" + roff(fmt::format("As in {}: {}.", words, names.substr(2)));
  return text;
}

}  // namespace

std::string man_page(const Command& root) {
  std::string page =
      fmt::format(".TH SALTJOIN 1 \"\" \"{}\"\n.nr HY 0\n.nh\n.ad l\n.SH NAME\nsaltjoin \\- {}\n.SH SYNOPSIS\n",
                  version_line(), root.summary);
  std::string sections;
  std::map<std::string, std::string> explained_by;
  for (const NamedCommand& named : all_commands(root)) {
    const Command& command = *named.command;
    if (!command.run) continue;
    page += roff(synopsis(command, named.words)) + ".br\n";
    sections += ".SS " + roff(named.words) + roff(command.summary + ".") + examples(command);
    sections += options(named, explained_by);
  }
  return page + roff("saltjoin [COMMAND] --help") + ".br\n" + roff("saltjoin --version") + ".SH COMMANDS\n" + sections +
         kEnding;
}

}  // namespace saltjoin
