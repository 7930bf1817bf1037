// The statements that declare and write tables, as they are written.
#pragma once

#include "sql/parse/syntax.hpp"

namespace saltjoin::sql {

struct ColumnDefinition {
  Name name;
  std::optional<ColumnType> type;  // PARTITIONED BY may give only a name.
};

// An item of OPTIONS, SERDEPROPERTIES or TBLPROPERTIES. The clauses of ROW FORMAT become the properties that Hive keeps
// for them.
struct Property {
  std::string key;  // In lower case.
  std::string value;
  std::string_view text;
};

// Where a table's files lie, and what they are.
struct Storage {
  std::optional<Name> source;     // USING
  std::optional<Name> stored_as;  // Or its INPUTFORMAT.
  std::optional<Name> serde;      // ROW FORMAT DELIMITED names Hive's default one.
  std::optional<Name> location;
  std::vector<Property> properties;
};

struct TableDefinition {
  std::vector<ColumnDefinition> columns;
  std::vector<ColumnDefinition> partitions;
  Storage storage;
  std::optional<From> like;
  std::shared_ptr<const Query> query;
};

// An item of PARTITION (day='2024-03-01', city).
struct PartitionItem {
  Name column;
  bool is_static = false;
  std::optional<std::string> value;  // None is null.
};

// One INSERT of a statement.
struct InsertClause {
  std::string_view text;
  bool overwrites = false;
  std::optional<From> table;  // Otherwise it writes the directory that `storage` describes.
  Storage storage;
  std::vector<PartitionItem> partition;
  bool skips_existing = false;  // IF NOT EXISTS
  Names columns;
  bool matches_by_name = false;
  std::shared_ptr<const Query> query;
  bool is_local = false;  // LOCAL DIRECTORY
};

}  // namespace saltjoin::sql
