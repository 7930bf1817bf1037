// Reads a script, and finds what each of its statements reads and writes. Nothing runs before all of it has been read.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "io/fs/input_file.hpp"
#include "job/declared_table.hpp"
#include "job/option_text.hpp"
#include "sql/parse/statements.hpp"
#include "tables/folder_tree.hpp"

namespace saltjoin::sql {

constexpr std::size_t kMostScriptBytes = 16 << 20;

// The value of `:name`.
struct Parameter {
  std::optional<std::string> text;  // None is null.
  std::optional<ColumnType> type;   // None: it is taken as a text in quotes is.
};

struct Script {
  std::string name;  // Of its file, if any.
  std::string text;
  std::string warehouse;
  std::map<std::string, std::string> tables;  // Paths, by names in lower case.
  std::set<std::string> streams;              // The paths that only name a stream.
  std::map<std::string, Parameter> parameters;
  std::map<std::string, std::string> variables;
  // Gives the folder for the tables that last only as long as the script. Without it, there can be none.
  std::function<std::string()> scratch_folder;
  // A cluster sets these two. Otherwise the folders and a table's files are those of this machine or of S3.
  std::function<FolderEntries(const std::string&)> list_folder;
  std::function<std::vector<InputFile>(const std::string&)> list_table;

  [[nodiscard]] OptionText source() const { return {name, text, true}; }
};

// For a cluster, whose tasks read a script as its driver has read it.
struct ScriptSource {
  std::optional<std::string> file_text;  // If given, the script's file is not read.
  std::function<void(Script&)> prepare;  // If given, it is called before the statements are read.
};

// A table that the script declares or writes. Its statements share it, and what only its files or its query can tell is
// filled in when the first of them runs: see driver/script_jobs.hpp.
struct ScriptTable {
  DeclaredTable declared;
  std::shared_ptr<ScriptTable> model;  // Of LIKE.
};

// An input of a query's job. Each place that names a table has its own, unless that table can be read only once.
struct TableUse {
  std::string path;
  std::vector<std::string> names;      // Those by which an option finds it, in lower case. The last is its alias.
  std::shared_ptr<ScriptTable> table;  // Null unless it is declared.
  bool hides_files = false;            // As in DeclaredTable, at this point of the script.
  bool is_stream = false;              // It can be read only once.
};

// What a statement writes into one table or directory.
struct Insertion {
  std::shared_ptr<ScriptTable> table;
  TableWrite write;                   // As far as the text tells.
  std::vector<InsertClause> clauses;  // Only a multi-insert has several. Their rows are put together.
  bool defines_columns = false;       // The query gives the table its columns.
  bool needs_empty_place = false;     // No DROP allows it to replace anything.
  bool goes_with_next = false;        // The next Statement is of the same multi-insert.
};

enum class Explain : std::uint8_t { kNo, kPlan, kAnalyze };

// One job of a script: a query, whose rows are shown or else inserted.
struct Statement {
  // What a table's name stands for: an input, or else a query.
  struct Target {
    std::uint32_t input = 0;
    const NamedQuery* query = nullptr;
  };

  std::shared_ptr<const Script> script;
  std::shared_ptr<const Query> query;  // Of an insertion, the first.
  std::optional<Insertion> insertion;
  Explain explain = Explain::kNo;
  std::set<std::string> skipped_passes;
  std::set<std::string> column_names;  // A table without rows or a header has any of these that is asked for.

  std::vector<TableUse> tables;
  std::map<const From*, Target> targets;
  std::map<const NamedQuery*, std::size_t> uses;
  std::vector<std::shared_ptr<const NamedQuery>> views;  // Those that it reads. Each reads only earlier ones.

  [[nodiscard]] bool writes_table() const { return insertion && explain == Explain::kNo; }
};

std::vector<std::shared_ptr<const Statement>> read_script(Script script);

}  // namespace saltjoin::sql
