#include "sql_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "flags/declarations.hpp"
#include "function_lists.hpp"
#include "job/message.hpp"
#include "job_options.hpp"
#include "reported_run.hpp"
#include "table_options.hpp"
#include "values.hpp"

namespace saltjoin {
namespace {

// It stops soon after the limit, which the script's reader then names.
std::string read_script_file(const std::string& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> piece{};
  while (file && text.size() <= sql::kMostScriptBytes)
    text.append(piece.data(), file.read(piece.data(), piece.size()).gcount());
  if (!file && !file.eof()) fail_system(path, "read");
  return text;
}

std::pair<std::string, std::string> name_and_value(const std::string& option, const std::string& text,
                                                   const std::string& form) {
  const std::size_t end = text.find('=');
  if (end == 0 || end == std::string::npos) refuse_value(option, text, form);
  return {text.substr(0, end), text.substr(end + 1)};
}

void add_parameter(const std::string& text, sql::Script& script) {
  const auto [head, value] = name_and_value("--param", text, "NAME=VALUE or NAME:TYPE=VALUE");
  const std::size_t colon = head.find(':');
  sql::Parameter& parameter = script.parameters[head.substr(0, colon)] = {value};
  if (colon == std::string::npos) return;
  const std::string type = head.substr(colon + 1);
  if (type == "null") {
    parameter.text.reset();
  } else if (parameter.type = declared_type(type); !parameter.type || type == "binary") {
    refuse_value("--param", text, "a type as in --types, or null");
  }
}

sql::Script read_script_options(const Arguments& arguments) {
  if (arguments.has("QUERY") == arguments.has("--file")) fail_usage("sql needs either a query, in quotes, or -f FILE");
  sql::Script script;
  if (arguments.has("--file")) script.name = parse_text("--file", *arguments.one("--file"));
  script.text = arguments.has("--file") ? read_script_file(script.name) : *arguments.one("QUERY");
  if (arguments.has("--warehouse")) script.warehouse = parse_text("--warehouse", *arguments.one("--warehouse"));
  for (const std::string& text : arguments.all("--table")) {
    const auto [name, path] = name_and_value("--table", text, "NAME=PATH");
    if (!script.tables.emplace(loose_name(name), parse_text("--table", path)).second)
      fail_usage(fmt::format("--table gives the name {} twice", shown(name)));
  }
  for (const std::string& text : arguments.all("--param")) add_parameter(text, script);
  return script;
}

// Each of these names a file, which a second query would replace.
void check_single_result(const Arguments& arguments, std::size_t queries) {
  for (const char* option : {"--output", "--report", "--unmatched", "--rejects"}) {
    if (queries != 1 && arguments.has(option) && arguments.one(option) != "-")
      fail_usage(fmt::format("{} needs exactly one SELECT, and the script has {}", option, queries));
  }
}

void run_sql(const Arguments& arguments, const RunOptions& options, std::ostream& messages) {
  for (const Job& job : read_queries(arguments)) run_and_report(job, arguments, options, messages);
}

std::vector<Option> result_options() {
  std::vector<Option> options = output_options();
  Option& order = *std::ranges::find(options, "--order", &Option::name);
  order.value = "input|any";
  order.help = "A plain select of one table keeps that table's order (default), or takes whatever is fastest";
  return options;
}

}  // namespace

std::vector<Job> read_queries(const Arguments& arguments, std::set<std::string> streams) {
  if (arguments.one("--order") == "key") refuse_value("--order", "key", "input or any; ORDER BY names columns");
  sql::Script script = read_script_options(arguments);
  script.streams = std::move(streams);
  const Statements statements = sql::read_script(std::move(script));
  check_single_result(arguments, statements.size());
  if (!statements.empty()) check_table_names(arguments, statements);
  std::vector<Job> jobs;
  std::size_t readers_of_standard_input = arguments.one("--file") == "-" ? 1 : 0;
  for (const auto& statement : statements) {
    std::vector<InputOptions> inputs;
    for (const sql::TableUse& table : statement->tables) inputs.push_back(read_table(arguments, table));
    readers_of_standard_input += std::ranges::count(inputs, "-", &InputOptions::path);
    jobs.push_back(read_job_with(without_table_options(arguments), std::move(inputs)));
    jobs.back().query = statement;
  }
  if (readers_of_standard_input > 1)
    fail_usage("standard input can be read by only one query, or else hold the script");
  return jobs;
}

Command sql_command() {
  return {
      "sql",
      "Run SQL queries, as Spark and Hive have them, on files",
      {"saltjoin sql \"SELECT name, sum(amount) AS sales FROM 'orders.csv' o JOIN 'products.csv' p ON o.product_id = "
       "p.id GROUP BY name\"",
       "saltjoin sql -f report.sql --warehouse data/ -o report.parquet"},
      concatenate(
          {{{"QUERY", "", "One or more statements, unless -f gives them"},
            {"--file", "FILE", "Read the statements from this file, or from standard input for -", Repeat::kOnce, "-f"},
            {"--table", "NAME=PATH", "Give a name to a file, a directory or a glob", Repeat::kMany},
            {"--warehouse", "DIR", "Each file or folder in it is a table, and db.t is DIR/db.db/t"},
            {"--param", "NAME=VALUE",
             "The value of :NAME, as a text; NAME:TYPE=VALUE gives it one of the types of --types", Repeat::kMany}},
           number_options(),
           table_options(),
           result_options(),
           execution_options()}),
      run_sql,
      {},
      function_lists(Language::kSql)};
}

}  // namespace saltjoin
