#include "table_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "input_options.hpp"
#include "job/message.hpp"
#include "job_options.hpp"
#include "sql/table_catalog.hpp"
#include "values.hpp"

namespace saltjoin {
namespace {

bool lists_tables(const Option& option) { return option.name == "--header" || option.has_optional_letters(); }
bool is_for_all(const std::string& list) { return list == "all" || list == "none"; }

// The tables that a value of the option names, in lower case.
std::vector<std::string> tables_in(const Option& option, const std::string& value) {
  if (lists_tables(option)) return is_for_all(value) ? std::vector<std::string>() : split(loose_name(value), ',');
  const std::size_t end = value.find('=');
  if (end == std::string::npos || !is_table_name(value.substr(0, end))) return {};
  return {loose_name(value.substr(0, end))};
}

sql::Names parts_of(const std::string& name) {
  sql::Names parts;
  for (const std::string& part : split(name, '.')) parts.push_back({part});
  return parts;
}

bool has_name(const sql::TableUse& table, const std::string& name) {
  return std::ranges::count(table.names, name) != 0;
}

}  // namespace

std::vector<Option> table_options() {
  std::vector<Option> options = concatenate({input_options(), side_options()});
  for (Option& option : options) {
    option.repeat = Repeat::kMany;
    if (option.heading.starts_with("Reading text"))
      option.heading = "Reading text (for all tables, or after a name or an alias for one: --delimiter 'orders=;')";
    if (has_letter(option.value)) option.value[0] = 't';
    if (option.has_optional_letters()) option.value = kTableNames;
    if (const std::size_t example = option.help.rfind(": a="); example != std::string::npos)
      option.help[example + 2] = 't';
    if (option.name == "--header") {
      option.value = "all|none|t,u";
      option.help = "The tables that have a header (default: those whose first row does not show otherwise)";
    }
    if (option.name.ends_with("unmatched"))
      option.help = option.help.substr(0, option.help.find(';')) + ", at the join where that table is written";
  }
  return options;
}

bool is_table_name(const std::string& word) {
  const auto is_name_byte = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_' || byte == '.' || byte == '-' || byte >= 0x80;
  };
  return !word.empty() && word[0] != '-' && word[0] != '.' && std::ranges::all_of(word, is_name_byte);
}

// How a table is read may be said even if this script does not read it, so that one set of options serves a warehouse.
void check_table_names(const Arguments& arguments, const Statements& statements) {
  const auto is_read = [&](const std::string& name) {
    return std::ranges::any_of(statements, [&](const auto& statement) {
      return std::ranges::any_of(statement->tables, [&](const sql::TableUse& table) { return has_name(table, name); });
    });
  };
  sql::TableCatalog catalog(*statements[0]->script);
  for (const Option& option : table_options()) {
    const bool is_guard = std::ranges::count(side_options(), option.name, &Option::name) != 0;
    for (const std::string& value : arguments.all(option.name)) {
      const std::vector<std::string> names = tables_in(option, value);
      if (is_guard && names.empty())
        fail_usage(fmt::format("{0} needs a table's name or alias: {0} orders={1}", option.name, printable(value)));
      for (const std::string& name : names) {
        if (!is_read(name) && (is_guard || !catalog.has_table(parts_of(name))))
          fail_usage(fmt::format("{}: no table of the query has the name or alias {}", option.name, shown(name)));
      }
    }
  }
}

// The table is taken for the only input of another command, whose letter is `a`.
InputOptions read_table(const Arguments& arguments, const sql::TableUse& table) {
  Arguments own;
  own.add("INPUT", table.path);
  for (const std::string& path : arguments.all(list_argument(table.path))) own.add(list_argument(table.path), path);
  for (const Option& option : table_options()) {
    for (const std::string& value : arguments.all(option.name)) {
      const std::vector<std::string> names = tables_in(option, value);
      if (names.empty()) {
        own.add(option.name, value);
      } else if (std::ranges::any_of(names, [&](const std::string& name) { return has_name(table, name); })) {
        own.add(option.name, lists_tables(option) ? "a" : "a" + value.substr(value.find('=')));
      } else if (lists_tables(option) && !own.has(option.name)) {
        own.add(option.name, "none");
      }
    }
  }
  return read_inputs(own)[0];
}

Arguments without_table_options(const Arguments& arguments) {
  Arguments rest;
  for (const Option& option : concatenate({number_options(), output_options(), execution_options()})) {
    for (const std::string& value : arguments.all(option.name)) rest.add(option.name, value);
  }
  return rest;
}

}  // namespace saltjoin
