// Writes saltjoin.join() and its siblings: a keyword for each option, with its type and its help.
// python/saltjoin/_keywords.py turns the keywords' values back into those of the options.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "manual.hpp"
#include "tools/values.hpp"

namespace saltjoin {
namespace {

struct Function {
  Command command;
  std::string returns;
  std::string remarks;
};

std::vector<Function> functions() {
  const std::string of_jobs =
      "Without `output`, the Result is an Arrow stream that is made as it is read. With it, the job has ended when "
      "the call returns. A failure raises saltjoin.Error.";
  return {
      {join_command(), "Result", of_jobs},
      {aggregate_command(), "Result", of_jobs},
      {select_command(), "Result", of_jobs},
      {sql_command(), "Result", of_jobs + " The text has one SELECT, after any other statements."},
      {diff_command(), "Result", of_jobs + " Tables that differ are none: the Result's report then has the status 4."},
      {skew_command(), "Skew", "A failure raises saltjoin.Error."},
      {inspect_command(), "str", "It returns the text that the command prints."}};
}

// Each of these options gives one entry of a dict.
struct DictKeyword {
  std::string name;
  std::string form;
  std::string type;
  std::string help;
};

std::optional<DictKeyword> dict_keyword(const Option& option) {
  if (option.name == "--table")
    return DictKeyword{"tables", "", "Input",
                       "Paths, lists of paths, or objects with __arrow_c_stream__, by their names in the query"};
  if (option.name == "--param")
    return DictKeyword{"params", "PARAMETERS", "Parameter",
                       "The value of each :name in the query, which is never read as SQL"};
  if (option.value == "NAME=VALUE") return DictKeyword{option.name.substr(2), "VARIABLES", "Path | int", option.help};
  return std::nullopt;
}

std::string keyword(const Option& option) {
  if (const auto dict = dict_keyword(option)) return dict->name;
  std::string name = option.name.substr(2);
  std::ranges::replace(name, '-', '_');
  return name;
}

// What one value looks like, without the letter of an input.
std::string bare_value(const Option& option) {
  return option.value.substr(option.is_per_input && has_letter(option.value) ? 2 : 0);
}

// The name of a member of _keywords.Form.
std::string form(const Option& option) {
  if (const auto dict = dict_keyword(option)) return dict->form;
  if (option.value.empty()) return "FLAG";
  if (option.name == "--header" || option.has_optional_letters()) return "LETTERS";
  if (option.value == "NAMES") return "NAMES";
  if (option.repeat == Repeat::kMany) return "REPEATED";
  return option.value.ends_with(",...") ? "LIST" : "SINGLE";
}

std::string type_of_one_value(const Option& option) {
  const std::string value = bare_value(option);
  if (value == "FILE" || value == "DIR") return "Path";
  if (value == "SIZE" || value == "LIMIT" || value == "N" || value.ends_with("|N")) return "int | str";
  if (value == "SHARE") return "float | str";
  // A column may be given by its position.
  if (value == "COLS" || value.starts_with("L=R") || value.starts_with("K[")) return "int | str";
  if (value.find('|') == std::string::npos) return "str";
  return fmt::format("Literal['{}']", fmt::join(split(value, '|'), "', '"));
}

std::string type_of(const Option& option) {
  if (const auto dict = dict_keyword(option)) return fmt::format("Mapping[str, {}] | None", dict->type);
  const std::string its_form = form(option);
  if (its_form == "FLAG") return "bool";
  if (its_form == "LETTERS") return "bool | str | Sequence[str] | Mapping[str, bool] | None";
  std::string type = type_of_one_value(option);
  if (its_form != "SINGLE") type = fmt::format("{0} | Sequence[{0}]", type);
  if (!option.is_per_input) return type + " | None";
  return fmt::format("{0} | Mapping[str, {0}] | None", type);
}

// A library is quiet unless it is asked to speak.
std::string default_of(const Option& option) {
  return option.name == "--quiet" ? "True" : option.value.empty() ? "False" : "None";
}

std::string wrapped(const std::string& text, std::size_t indent, std::size_t hanging_indent) {
  constexpr std::size_t kWidth = 100;
  std::string lines;
  std::string line(indent - 1, ' ');
  for (const std::string& word : split(text, ' ')) {
    if (line.size() + word.size() >= kWidth) lines += std::exchange(line, std::string(hanging_indent - 1, ' ')) + '\n';
    line += ' ' + word;
  }
  return lines + line + '\n';
}

// The help of an option, with other options named by their keywords.
std::string python_help(const Option& option) {
  const std::map<std::string, std::string> differing{
      {"--explain", "Return the plan as text, from the start of each input alone, and do nothing else"},
      {"--quiet", "If false, write the job's summary to sys.stderr"}};
  if (const auto dict = dict_keyword(option)) return dict->help;
  if (differing.contains(option.name)) return differing.at(option.name);
  if (option.name == "--output") return option.help.substr(0, option.help.find(" (default"));
  std::vector<std::string> words = split(option.help, ' ');
  for (std::string& word : words) {
    if (word.starts_with("--")) word = keyword({word});
  }
  return fmt::to_string(fmt::join(words, " "));
}

// What comes before the keywords.
struct Positionals {
  std::string parameters;
  std::string annotated;
  std::string inputs;  // As the body passes them on.
  std::string help;
};

Positionals positionals_of(const Command& command) {
  if (command.name == "sql") {
    return {"query=None,\n    /,\n    *", "query: str | None = None,\n    /,\n    *", "",
            "query: The statements, unless `file` gives them. An option for one table is a dict, as in "
            "delimiter={\"orders\": \";\"}."};
  }
  if (command.options.front().repeat != Repeat::kMany) {
    return {"input,\n    /,\n    *", "input: Input,\n    /,\n    *", "[input]",
            "input: A path, a list of paths, or an object with __arrow_c_stream__."};
  }
  return {"*inputs", "*inputs: Input", "inputs",
          "*inputs: Paths, lists of paths, or objects with __arrow_c_stream__, lettered from a. An option for one of "
          "them is a dict, as "
          "in delimiter={\"b\": \";\"}."};
}

std::span<const Option> named_options(const Command& command) { return std::span(command.options).subspan(1); }

std::string docstring(const Function& function) {
  const Command& command = function.command;
  std::string text = fmt::format("    r\"\"\"{}.\n\n{}\n    Args:\n", command.summary, wrapped(function.remarks, 4, 4));
  text += wrapped(positionals_of(command).help, 8, 12);
  for (const Option& option : named_options(command)) {
    const std::string value = option.value.empty() || dict_keyword(option) ? "" : " (" + bare_value(option) + ")";
    text += wrapped(fmt::format("{}{}: {}.", keyword(option), value, python_help(option)), 8, 12);
  }
  return text + "    \"\"\"\n";
}

// `explain` is that keyword's annotation and default, on which the type of the result depends.
std::string stub(const Function& function, const std::string& explain, const std::string& returns) {
  const Command& command = function.command;
  std::string text = fmt::format("def {}(\n    {},\n", command.name, positionals_of(command).annotated);
  for (const Option& option : named_options(command)) {
    text += fmt::format("    {}: {},\n", keyword(option),
                        option.name == "--explain" ? explain : type_of(option) + " = " + default_of(option));
  }
  return text + fmt::format(") -> {}:\n{}\n", returns, docstring(function));
}

constexpr const char* kNotice = "# The build makes this file from the command's tables of options.\n";

}  // namespace

std::string python_functions() {
  std::string text = std::string(kNotice) +
                     "from saltjoin._calls import call, call_sql\nfrom saltjoin._keywords import Form, Keyword\n";
  for (const Function& function : functions()) {
    const Command& command = function.command;
    const Positionals positionals = positionals_of(command);
    const bool is_sql = command.name == "sql";
    std::string parameters;
    std::string keywords;
    for (const Option& option : named_options(command)) {
      parameters += fmt::format("    {}={},\n", keyword(option), default_of(option));
      if (option.name == "--table") continue;  // Its values are inputs.
      keywords += fmt::format("        Keyword(\"{0}\", {0}, Form.{1}{2}),\n", keyword(option), form(option),
                              !option.is_per_input ? ""
                              : is_sql             ? ", is_per_input=True, takes_names=True"
                                                   : ", is_per_input=True");
    }
    text += fmt::format("\n\ndef {0}(\n    {1},\n{2}):\n{3}    keywords = [\n{4}    ]\n    return {5}\n", command.name,
                        positionals.parameters, parameters, docstring(function), keywords,
                        is_sql ? "call_sql(query, tables, keywords)"
                               : fmt::format("call(\"{}\", {}, keywords)", command.name, positionals.inputs));
  }
  return text;
}

std::string python_stubs() {
  std::string text = std::string(kNotice) + R"(from collections.abc import Mapping, Sequence
from typing import Literal, overload

from saltjoin._inputs import Input, Path
from saltjoin._parameters import Parameter
from saltjoin._result import Result
from saltjoin._skew import Skew

)";
  for (const Function& function : functions()) {
    if (std::ranges::count(function.command.options, "--explain", &Option::name) == 0) {
      text += stub(function, "", function.returns);
    } else {
      text += "@overload\n" + stub(function, "Literal[False] = False", function.returns);
      text += "@overload\n" + stub(function, "Literal[True]", "str");
    }
  }
  return text;
}

}  // namespace saltjoin
