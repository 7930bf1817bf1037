// Parses the clauses of CREATE TABLE and INSERT. Its methods lie in table_parser.cpp and insert_parser.cpp.
#pragma once

#include "sql/parse/parser.hpp"
#include "sql/parse/statements.hpp"

namespace saltjoin::sql {

class StatementParser {
 public:
  StatementParser(Tokens& tokens, Parser& queries) : tokens_(tokens), queries_(queries) {}

  From table_name();
  // All that follows the name in CREATE TABLE.
  TableDefinition table_definition();
  // A list in parentheses, in which only a name is needed for each column.
  std::vector<ColumnDefinition> column_definitions();
  std::vector<Property> properties();
  Name text(std::string_view what);

  // Whether the statement has an INSERT, perhaps after WITH or FROM.
  [[nodiscard]] bool is_at_inserts() const;
  std::vector<InsertClause> inserts();
  // What follows PARTITION.
  std::vector<PartitionItem> partition_items();

 private:
  ColumnType column_type(std::size_t depth);
  ColumnType nested_type(std::size_t depth);
  void column_remarks();
  bool storage_clause(Storage& storage);
  void row_format(Storage& storage);
  bool passed_clause();
  void pass_parentheses();

  InsertClause insert_head();
  std::optional<std::string> partition_constant();

  Tokens& tokens_;
  Parser& queries_;
};

}  // namespace saltjoin::sql
