#include "help.hpp"

#include <fmt/format.h>

#include <utility>

#include "values.hpp"

namespace saltjoin {
namespace {

constexpr std::size_t kIndent = 30;
constexpr std::size_t kLineWidth = 100;

// A term, and beside it its wrapped meaning.
std::string entry(const std::string& term, const std::string& meaning) {
  std::string text;
  std::string line = "  " + term + " ";
  const auto end_line = [&] {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    line.clear();
  };
  if (line.size() >= kIndent) end_line();
  for (const std::string& word : split(meaning, ' ')) {
    if (line.size() + word.size() > kLineWidth) end_line();
    line = fmt::format("{:<{}}{} ", line, kIndent, word);
  }
  end_line();
  return text;
}

}  // namespace

std::string synopsis(const Command& command, const std::string& words) {
  if (!command.subcommands.empty()) return words + " COMMAND ...";
  std::string text = words;
  for (const Option& option : command.options) {
    if (option.is_positional()) text += " " + signature(option);
  }
  return command.options.empty() ? text : text + " [OPTIONS]";
}

std::string signature(const Option& option) {
  if (option.is_positional()) return option.name + (option.repeat == Repeat::kMany ? "..." : "");
  return (option.alias.empty() ? "" : option.alias + ", ") + option.name + (option.value.empty() ? "" : " ") +
         option.value;
}

std::string help_text(const Command& command, const std::string& words) {
  std::string text = "Examples:\n";
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  text += fmt::format("\n{}.\n\nUsage: {}\n\n", command.summary, synopsis(command, words));
  for (const Command& subcommand : command.subcommands) text += entry(subcommand.name, subcommand.summary);
  std::string heading;  // An option without one stays under the last.
  for (const Option& option : command.options) {
    if (!option.heading.empty() && std::exchange(heading, option.heading) != option.heading) {
      text += "\n" + heading + ":\n";
    }
    text += entry(signature(option), option.help);
  }
  text += entry("-h, --help", command.subcommands.empty() ? "Print this help" : "Print this help, or a command's");
  for (const Glossary& glossary : command.glossaries) {
    text += "\n" + glossary.heading + ":\n";
    for (const auto& [term, meaning] : glossary.entries) text += entry(term, meaning);
  }
  return text;
}

}  // namespace saltjoin
