// The statements that declare, write, drop and keep up tables. They change the catalog as they are read, so that each
// later statement finds its tables before any has run.
#pragma once

#include "sql/parse/statement_parser.hpp"
#include "sql/table_catalog.hpp"

namespace saltjoin::sql {

// What stands between CREATE and TABLE or VIEW.
struct Creation {
  bool replaces = false;
  bool is_temporary = false;
  bool is_external = false;
  bool may_exist = false;
};

class TableStatements {
 public:
  TableStatements(const Script& script, Tokens& tokens, StatementParser& parser, TableCatalog& catalog)
      : script_(script), tokens_(tokens), parser_(parser), catalog_(catalog) {}

  // Each reads the rest of its statement. The first gives the table to add, and what its query writes if it has one.
  // The caller adds it once that query has found its own tables.
  struct Created {
    TableCatalog::Declared table;
    std::optional<Insertion> insertion;
  };
  std::optional<Created> create(const From& name, Creation how);
  // One for each table that the statement writes.
  std::vector<Insertion> insert();
  void drop();
  void alter(std::string_view first);

  // For after the queries of a statement have found their tables.
  void note_written(const Insertion& insertion);

 private:
  void declare_columns(const TableDefinition& definition, DeclaredTable& table) const;
  void check_types(const TableDefinition& definition, const DeclaredTable& table) const;
  std::shared_ptr<ScriptTable> table_named(const From& name);
  Insertion insertion_for(const InsertClause& clause);
  void refuse_unwritable(const DeclaredTable& table, std::string_view text) const;
  void add_partition(const DeclaredTable& table);

  const Script& script_;
  Tokens& tokens_;
  StatementParser& parser_;
  TableCatalog& catalog_;
};

}  // namespace saltjoin::sql
