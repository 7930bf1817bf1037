// A subcommand as a table. The parser, --help, the man page and the completions are all made from it.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "saltjoin/run_options.hpp"

namespace saltjoin {

enum class Repeat : std::uint8_t {
  kOnce,          // The last one given holds, with a warning.
  kOncePerInput,  // The same, but once for all inputs and once for each letter.
  kMany,
};

struct Option {
  std::string name;   // "--output", or a positional's name in capitals.
  std::string value;  // As in the manual: "N", "FILE", "DIR", "a|b|c". Empty: a flag or a positional.
  std::string help;
  Repeat repeat = Repeat::kOnce;
  std::string alias;          // "-o"
  std::string heading;        // What --help lists it under.
  bool is_per_input = false;  // A value may be for some inputs only, as in `b=;`.

  [[nodiscard]] bool is_positional() const { return !name.starts_with('-'); }
  // A flag that holds for all inputs, unless the letters of some follow it.
  [[nodiscard]] bool has_optional_letters() const { return value.starts_with('['); }
};

inline std::vector<Option> under(const std::string& heading, std::vector<Option> options) {
  for (Option& option : options) option.heading = heading;
  return options;
}

inline std::vector<Option> per_input(std::vector<Option> options) {
  for (Option& option : options) option.is_per_input = true;
  return options;
}

// What the user typed, by option name. A flag that was given has one empty value.
class Arguments {
 public:
  void add(const std::string& name, std::string value) { values_[name].push_back(std::move(value)); }
  [[nodiscard]] bool has(const std::string& name) const { return values_.contains(name); }
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const {
    return has(name) ? values_.at(name) : std::vector<std::string>{};
  }
  [[nodiscard]] std::optional<std::string> one(const std::string& name) const {
    return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
  }

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

// A list that --help has after the options.
struct Glossary {
  std::string heading;
  std::vector<std::pair<std::string, std::string>> entries;  // Each is a term and its meaning.
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;
  std::vector<Option> options;
  // Throws Error. Empty for a command that only groups others.
  std::function<void(const Arguments&, RunOptions, std::ostream& messages)> run;
  std::vector<Command> subcommands;
  std::vector<Glossary> glossaries;
};

std::string version_line();

Command root_command();
Command join_command();
Command aggregate_command();
Command select_command();
Command sql_command();
Command diff_command();
Command inspect_command();
Command skew_command();
Command gen_command();
Command info_command();
Command self_test_command();
Command task_command();

}  // namespace saltjoin
