#include "sql/script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "job/message.hpp"
#include "optimize/optimizer.hpp"
#include "sql/settings.hpp"
#include "sql/substitution.hpp"
#include "sql/table_finder.hpp"
#include "sql/table_formats.hpp"
#include "sql/table_statements.hpp"

namespace saltjoin::sql {
namespace {

class ScriptReader {
 public:
  explicit ScriptReader(Script script)
      : script_(std::make_shared<const Script>(std::move(script))),
        tokens_(script_->source()),
        variables_(script_->variables),
        catalog_(*script_) {}

  std::vector<std::shared_ptr<const Statement>> read() {
    for (std::string_view rest; !(rest = tokens_.next_statement()).empty();) {
      if (const std::optional<Setting> setting = variables_.take_setting(rest, tokens_)) {
        if (setting->key == "saltjoin.skip_passes") read_skipped_passes(*setting);
        continue;
      }
      refuse_command(rest);
      tokens_.cut_statement();
      if (tokens_.is_at_any({"exit", "quit"}) && tokens_.peek(1).kind == Token::Kind::kEnd) break;
      read_statement();
      expect_end();
    }
    return std::move(statements_);
  }

 private:
  void read_skipped_passes(const Setting& setting) {
    const std::vector<std::string_view> known = optional_passes();
    skipped_passes_.clear();
    std::istringstream names(setting.value);
    for (std::string name; std::getline(names, name, ',');) {
      if (std::ranges::count(known, bare_word(name)) == 0)
        tokens_.refuse(setting.statement, fmt::format("{} is none of {}", shown(name), fmt::join(known, ", ")));
      skipped_passes_.insert(bare_word(name));
    }
  }

  // What follows these words is a path or a command for a shell, and need not be tokens.
  void refuse_command(std::string_view rest) const {
    constexpr std::size_t kStartBytes = 100;
    std::istringstream words(std::string(rest.substr(0, std::min(rest.find(';'), kStartBytes))));
    std::string first;
    std::string second;
    words >> first >> second;
    const std::string word = loose_name(first);
    if (word == "add" || word == "load") tokens_.refuse(rest, capitals(first + " " + second) + " is not supported");
    if (word == "dfs" || word == "source") tokens_.refuse(rest, capitals(first) + " is not supported");
    if (word.starts_with('!')) tokens_.refuse(rest, "commands for a shell are not supported");
  }

  void read_statement() {
    const std::string_view first = tokens_.peek().text;
    if (tokens_.accept("create")) return create(first);
    if (tokens_.accept({"drop", "table"})) return tables_.drop();
    if (tokens_.accept({"drop", "view"})) return drop_view();
    if (tokens_.accept({"alter", "table"})) return tables_.alter(first);
    if (tokens_.accept("use")) return use_database();
    if (tokens_.accept({"cache", "table"}) || tokens_.accept({"cache", "lazy", "table"})) return cache_table();
    if (passes_upkeep()) return;
    if (tokens_.accept("drop") || tokens_.accept("alter") || tokens_.accept("analyze")) refuse_object(first);
    tokens_.refuse_unsupported({"cache", "declare", "delete", "desc", "describe", "export", "grant", "import", "merge",
                                "msck", "optimize", "refresh", "reset", "show", "truncate", "update", "vacuum"});
    Explain explain = Explain::kNo;
    if (tokens_.accept("explain")) {
      explain = tokens_.accept("analyze") ? Explain::kAnalyze : Explain::kPlan;
      if (tokens_.is_at_any({"extended", "formatted", "cost"})) tokens_.take();
    }
    if (!statement_parser_.is_at_inserts()) return add({.query = whole_query(), .explain = explain});
    // All queries of a multi-insert see the tables as they were before it.
    const std::vector<Insertion> insertions = tables_.insert();
    for (const Insertion& insertion : insertions) add_insertion(insertion, explain);
    for (const Insertion& insertion : insertions) {
      if (explain == Explain::kNo) tables_.note_written(insertion);
    }
  }

  void add(Statement statement) {
    expect_end();
    statement.script = script_;
    statement.skipped_passes = skipped_passes_;
    statement.column_names = parser_.column_names;
    find_tables(catalog_, statement);
    statements_.push_back(std::make_shared<const Statement>(std::move(statement)));
  }

  void add_insertion(const Insertion& insertion, Explain explain) {
    add({.query = insertion.clauses[0].query, .insertion = insertion, .explain = explain});
  }

  void expect_end() const {
    if (tokens_.peek().kind != Token::Kind::kEnd) tokens_.refuse_next("the end of the statement");
  }

  std::shared_ptr<const Query> whole_query() {
    auto query = std::make_shared<const Query>(parser_.query());
    expect_end();
    return query;
  }

  // The next word says what the statement is about.
  [[noreturn]] void refuse_object(std::string_view first) {
    tokens_.take();
    tokens_.refuse(first, capitals(tokens_.since(first)) + " is not supported");
  }

  // These keep a metastore, its statistics or a cache up to date, and there are none.
  bool passes_upkeep() {
    if (tokens_.accept({"clear", "cache"})) return true;
    if (!tokens_.accept({"msck", "repair", "table"}) && !tokens_.accept({"msck", "table"}) &&
        !tokens_.accept({"repair", "table"}) && !tokens_.accept({"analyze", "table"}) &&
        !tokens_.accept({"refresh", "table"}) && !tokens_.accept({"uncache", "table"})) {
      return false;
    }
    const bool may_lack = tokens_.accept({"if", "exists"});
    const From name = statement_parser_.table_name();
    if (!may_lack && catalog_.view_of(name.parts) == nullptr) catalog_.path_of(name);
    if (tokens_.accept("partition")) statement_parser_.partition_items();
    if (tokens_.is_at_any({"add", "drop", "sync"}) && !tokens_.take().text.empty()) tokens_.expect("partitions");
    if (!tokens_.accept({"compute", "statistics"})) return true;
    if (tokens_.accept({"for", "columns"}) && tokens_.is_at_name() && !tokens_.is_at("noscan")) {
      do {
        tokens_.take_name("a column's name");
      } while (tokens_.accept(","));
    }
    tokens_.accept({"for", "all", "columns"});
    tokens_.accept("noscan");
    return true;
  }

  void cache_table() {
    const From name = statement_parser_.table_name();
    if (tokens_.accept("options")) statement_parser_.properties();
    if (tokens_.peek().kind != Token::Kind::kEnd) return create_view(name, {.is_temporary = true});
    if (catalog_.view_of(name.parts) == nullptr) catalog_.path_of(name);
  }

  // A database may hold only external tables, which leave no trace in the warehouse, so any name is taken for one.
  void use_database() {
    if (tokens_.is_at_name(1) && !tokens_.accept("database") && !tokens_.accept("schema")) tokens_.accept("namespace");
    const std::string name = loose_name(tokens_.take_name("a database").word);
    catalog_.database = name == "default" ? "" : name;
  }

  void create_database() {
    tokens_.accept({"if", "not", "exists"});
    const std::string name = loose_name(tokens_.take_name("a name for the database").word);
    for (;;) {
      if (tokens_.accept("comment")) {
        statement_parser_.text("a comment");
      } else if (tokens_.accept("location")) {
        catalog_.add_database(name == "default" ? "" : name,
                              *location_of({.location = statement_parser_.text("a path")}, *script_));
      } else if (tokens_.accept({"with", "dbproperties"}) || tokens_.accept({"with", "properties"})) {
        statement_parser_.properties();
      } else {
        return;
      }
    }
  }

  void create(std::string_view first) {
    if (tokens_.accept("database") || tokens_.accept("schema")) return create_database();
    Creation how{.replaces = tokens_.accept({"or", "replace"})};
    const bool is_global = tokens_.accept("global");
    how.is_temporary = tokens_.accept("temporary") || tokens_.accept("temp");
    how.is_external = tokens_.accept("external");
    const bool is_view = tokens_.accept("view");
    if (!is_view && !tokens_.accept("table")) refuse_object(first);
    how.may_exist = tokens_.accept({"if", "not", "exists"});
    From name = statement_parser_.table_name();
    if (is_global) name.parts.insert(name.parts.begin(), {"global_temp", name.text});
    // Spark's temporary view of files is a declaration.
    const std::size_t after_list = tokens_.is_at("(") ? tokens_.distance_to_partner() + 1 : 0;
    if (is_view && !tokens_.is_at("using", after_list)) return create_view(name, how);
    std::optional<TableStatements::Created> created = tables_.create(name, how);
    if (!created) return;
    if (created->insertion) {
      add_insertion(*created->insertion, Explain::kNo);
      tables_.note_written(*created->insertion);
    }
    catalog_.add_table(name.parts, std::move(created->table));
  }

  void create_view(const From& name, Creation how) {
    NamedQuery view{name.parts.back()};
    if (tokens_.is_at("(") && !tokens_.is_at_subquery()) {
      for (ColumnDefinition& column : statement_parser_.column_definitions()) {
        if (column.type) tokens_.refuse(column.name.text, "the columns of a view have the types of its query");
        view.columns.push_back(std::move(column.name));
      }
    }
    if (tokens_.accept("comment")) statement_parser_.text("a comment");
    if (tokens_.accept("tblproperties")) statement_parser_.properties();
    tokens_.accept("as");
    view.query = whole_query();
    if (!how.is_temporary && catalog_.declared_as(name.parts) != nullptr)
      tokens_.refuse(name.text, "a table of that name exists");
    if (catalog_.view_of(name.parts) != nullptr && !how.replaces) {
      if (how.may_exist) return;
      tokens_.refuse(name.text, "a view of that name exists; CREATE OR REPLACE VIEW replaces it");
    }
    catalog_.add_view(name.parts,
                      {std::make_shared<const NamedQuery>(std::move(view)), catalog_.database, how.is_temporary});
  }

  void drop_view() {
    const bool may_lack = tokens_.accept({"if", "exists"});
    const From name = statement_parser_.table_name();
    if (catalog_.view_of(name.parts) == nullptr && !may_lack)
      tokens_.refuse(name.text, "there is no view " + shown(catalog_.full_name(name.parts)));
    catalog_.drop_view(name.parts);
  }

  std::shared_ptr<const Script> script_;
  Tokens tokens_;
  Variables variables_;
  Parser parser_{tokens_};
  StatementParser statement_parser_{tokens_, parser_};
  TableCatalog catalog_;
  TableStatements tables_{*script_, tokens_, statement_parser_, catalog_};
  std::set<std::string> skipped_passes_;
  std::vector<std::shared_ptr<const Statement>> statements_;
};

}  // namespace

std::vector<std::shared_ptr<const Statement>> read_script(Script script) {
  if (script.text.size() > kMostScriptBytes)
    fail_usage(fmt::format("a script may have up to {} of text", size_text(kMostScriptBytes)));
  script.text = substituted_text(script);
  return ScriptReader(std::move(script)).read();
}

}  // namespace saltjoin::sql
