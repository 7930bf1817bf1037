#include "sql_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <utility>

#include "driver/prepared_job.hpp"
#include "driver/script_jobs.hpp"
#include "flags/declarations.hpp"
#include "function_lists.hpp"
#include "job/message.hpp"
#include "job_options.hpp"
#include "output/scratch_folder.hpp"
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

sql::Script read_script_options(const Arguments& arguments, const std::optional<std::string>& file_text) {
  if (arguments.has("QUERY") == arguments.has("--file")) fail_usage("sql needs either a query, in quotes, or -f FILE");
  sql::Script script;
  if (arguments.has("--file")) script.name = parse_text("--file", *arguments.one("--file"));
  script.text = file_text                 ? *file_text
                : arguments.has("--file") ? read_script_file(script.name)
                                          : *arguments.one("QUERY");
  if (arguments.has("--warehouse")) script.warehouse = parse_text("--warehouse", *arguments.one("--warehouse"));
  for (const std::string& text : arguments.all("--table")) {
    const auto [name, path] = name_and_value("--table", text, "NAME=PATH");
    if (!script.tables.emplace(loose_name(name), parse_text("--table", path)).second)
      fail_usage(fmt::format("--table gives the name {} twice", shown(name)));
  }
  for (const std::string& text : arguments.all("--param")) add_parameter(text, script);
  for (const char* option : {"--hiveconf", "--hivevar", "--define"}) {
    for (const std::string& text : arguments.all(option)) {
      auto [name, value] = name_and_value(option, text, "NAME=VALUE");
      script.variables[name] = std::move(value);
    }
  }
  const auto scratch =
      std::make_shared<out::ScratchFolder>(temp_dir_of({.temp_dir = arguments.one("--temp-dir").value_or("")}));
  script.scratch_folder = [scratch] { return scratch->path(); };
  return script;
}

bool shows_rows(const Job& job) { return !job.query->writes_table(); }

// Each of these names a file, which a second job would replace.
void check_single_result(const Arguments& arguments, std::span<const Job> jobs) {
  const auto queries = std::ranges::count_if(jobs, shows_rows);
  if (queries != 1 && arguments.has("--output") && arguments.one("--output") != "-")
    fail_usage(fmt::format("--output (-o) needs exactly one SELECT, and the script has {}", queries));
  if (queries != 1 && jobs.size() != 1 && arguments.has("--report") && arguments.one("--report") != "-") {
    fail_usage(fmt::format("--report needs exactly one SELECT, or else one INSERT, and the script has {}",
                           queries == 0 ? jobs.size() : queries));
  }
  for (const auto& [option, file] :
       {std::pair("--unmatched", &InputOptions::unmatched), std::pair("--rejects", &InputOptions::rejects)}) {
    std::map<std::string, const Job*> writers;
    for (const Job& job : jobs) {
      for (const InputOptions& input : job.inputs) {
        const std::string& path = input.*file;
        if (path.empty() || path == "-" || writers.try_emplace(path, &job).first->second == &job) continue;
        fail_usage(
            fmt::format("{} needs exactly one SELECT or INSERT that reads its table, and the script has more", option));
      }
    }
  }
}

void check_streams(const Arguments& arguments, const Statements& statements) {
  std::set<std::string> taken;
  if (arguments.one("--file") == "-") taken.insert("-");
  for (const auto& statement : statements) {
    for (const sql::TableUse& table : statement->tables) {
      if (!table.is_stream || taken.insert(table.path).second) continue;
      if (table.path == "-") fail_usage("standard input can be read by only one query, or else hold the script");
      fail_usage(fmt::format("{} is a stream, which only one query can read; CREATE TABLE ... AS SELECT keeps its rows",
                             shown(table.names[0])));
    }
  }
}

void run_sql(const Arguments& arguments, const RunOptions& options, std::ostream& messages) {
  run_queries(read_queries(arguments), arguments, options,
              [&](const Job& job, const Arguments& own, const RunOptions& its_options) {
                run_and_report(job, own, its_options, messages);
              });
}

std::vector<Option> result_options() {
  std::vector<Option> options = output_options();
  Option& order = *std::ranges::find(options, "--order", &Option::name);
  order.value = "input|any";
  order.help = "A plain select of one table keeps that table's order (default), or takes whatever is fastest";
  return options;
}

}  // namespace

std::vector<Job> read_queries(const Arguments& arguments, std::set<std::string> streams,
                              const sql::ScriptSource& source) {
  if (arguments.one("--order") == "key") refuse_value("--order", "key", "input or any; ORDER BY names columns");
  sql::Script script = read_script_options(arguments, source.file_text);
  script.streams = std::move(streams);
  if (source.prepare) source.prepare(script);
  const Statements statements = sql::read_script(std::move(script));
  check_streams(arguments, statements);
  if (!statements.empty()) check_table_names(arguments, statements);
  std::vector<Job> jobs;
  for (const auto& statement : statements) {
    std::vector<InputOptions> inputs;
    for (const sql::TableUse& table : statement->tables) inputs.push_back(read_table(arguments, table));
    jobs.push_back(read_job_with(without_table_options(arguments), std::move(inputs)));
    jobs.back().query = statement;
  }
  check_single_result(arguments, jobs);
  return jobs;
}

void run_queries(std::span<const Job> jobs, const Arguments& arguments, const RunOptions& options,
                 const RunQuery& run_query) {
  // The report is that of the one SELECT, if there is one.
  Arguments for_tables;
  for (const char* option : {"--quiet", "--explain"}) {
    if (arguments.has(option)) for_tables.add(option, "");
  }
  if (!arguments.has("--explain")) repair_tables(jobs);
  run_script(jobs, options, [&](const Job& job, const RunOptions& its_options) {
    run_query(job, shows_rows(job) || jobs.size() == 1 ? arguments : for_tables, its_options);
  });
}

Command sql_command() {
  return {
      "sql",
      "Run SQL queries and scripts, as Spark and Hive have them, on files",
      {"saltjoin sql \"SELECT name, sum(amount) AS sales FROM 'orders.csv' o JOIN 'products.csv' p ON o.product_id = "
       "p.id GROUP BY name\"",
       "saltjoin sql -f report.sql --warehouse data/ -o report.parquet",
       "saltjoin sql -f nightly.hql --warehouse s3://shop/warehouse/ --define day=2024-03-01"},
      concatenate(
          {{{"QUERY", "", "One or more statements, unless -f gives them"},
            {"--file", "FILE", "Read the statements from this file, or from standard input for -", Repeat::kOnce, "-f"},
            {"--table", "NAME=PATH", "Give a name to a file, a directory or a glob", Repeat::kMany},
            {"--warehouse", "DIR", "Each file or folder in it is a table, and db.t is DIR/db.db/t"},
            {"--param", "NAME=VALUE",
             "The value of :NAME, as a text; NAME:TYPE=VALUE gives it one of the types of --types", Repeat::kMany},
            {"--define", "NAME=VALUE", "The value of ${NAME}, ${hivevar:NAME} and ${hiveconf:NAME}", Repeat::kMany},
            {"--hivevar", "NAME=VALUE", "The same as --define", Repeat::kMany},
            {"--hiveconf", "NAME=VALUE", "The same as --define", Repeat::kMany}},
           number_options(),
           table_options(),
           result_options(),
           execution_options()}),
      run_sql,
      {},
      function_lists(Language::kSql)};
}

}  // namespace saltjoin
