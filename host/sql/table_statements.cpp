#include "sql/table_statements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "job/file_format.hpp"
#include "job/message.hpp"
#include "job/object_url.hpp"
#include "sql/table_formats.hpp"
#include "tables/partitions.hpp"

namespace saltjoin::sql {
namespace {

using Replaces = TableWrite::Replaces;

std::string loose_name_of(const NamedColumn& column) { return loose_name(column.name); }

// With a slash at its end.
std::string full_folder(const std::string& path) {
  if (is_object_url(path)) return path_in(path, "");
  std::error_code ignored;
  return path_in(std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored), "");
}

}  // namespace

void TableStatements::declare_columns(const TableDefinition& definition, DeclaredTable& table) const {
  std::set<std::string> names;
  const auto add = [&](std::vector<NamedColumn>& columns, const ColumnDefinition& column) {
    if (!names.insert(loose_name(column.name.word)).second)
      tokens_.refuse(column.name.text, "the table has two columns of this name");
    columns.push_back({column.name.word, column.type.value_or(ColumnType{})});
  };
  for (const ColumnDefinition& column : definition.columns) {
    if (!column.type) tokens_.refuse(column.name.text, "this column needs a type");
    add(table.columns, column);
  }
  for (const ColumnDefinition& column : definition.partitions) {
    const auto listed = std::ranges::find(table.columns, loose_name(column.name.word), loose_name_of);
    if (column.type || definition.columns.empty()) {
      add(table.partitions, column);
    } else if (listed != table.columns.end()) {
      table.partitions.push_back(std::move(*listed));
      table.columns.erase(listed);
    } else {
      tokens_.refuse(column.name.text, "this is none of the table's columns, so it needs a type");
    }
    const ColumnType& type = table.partitions.back().type;
    if (type.is_nested() || type.kind == ColumnType::Kind::kBinary)
      tokens_.refuse(column.name.text, "a partition column cannot be " + type.name());
  }
  if (table.columns.empty() && !definition.columns.empty())
    tokens_.refuse(definition.partitions[0].name.text, "PARTITIONED BY leaves no column for the files");
}

void TableStatements::check_types(const TableDefinition& definition, const DeclaredTable& table) const {
  const std::optional<FileFormat> format =
      table.text.kind == TextLayout::Kind::kHive ? FileFormat::kText : table.format;
  if (!format || is_typed(*format)) return;
  for (const ColumnDefinition& column : definition.columns) {
    const bool is_binary = column.type->kind == ColumnType::Kind::kBinary;
    if (!is_binary && !(column.type->is_nested() && format == FileFormat::kText)) continue;
    tokens_.refuse(column.name.text,
                   fmt::format("{} is not supported in {}", is_binary ? "BINARY" : "an ARRAY, a MAP or a STRUCT",
                               format_name(*format)));
  }
}

std::optional<TableStatements::Created> TableStatements::create(const From& name, Creation how) {
  const TableDefinition definition = parser_.table_definition();
  const auto table = std::make_shared<ScriptTable>();
  DeclaredTable& declared = table->declared;
  declared.name = name.parts.back().word;
  const std::optional<std::string> location = location_of(definition.storage, script_);
  const bool has_query = definition.query != nullptr;
  if (location && !has_query) declared.text = hives_text();
  if (has_query) declared.format = FileFormat::kParquet;
  apply_storage(definition.storage, script_.source(), declared);
  declare_columns(definition, declared);
  check_types(definition, declared);
  if (definition.like) table->model = table_named(*definition.like);

  if (how.replaces) catalog_.drop_table(name.parts);
  const bool is_known = catalog_.view_of(name.parts) != nullptr || catalog_.declared_as(name.parts) != nullptr ||
                        (has_query && !location && !how.is_temporary && catalog_.has_table(name.parts));
  if (is_known && how.may_exist) return std::nullopt;
  if (is_known) {
    tokens_.refuse(name.text, fmt::format("{} exists; a DROP before this statement lets it make that table anew",
                                          shown(name.text)));
  }
  const TableCatalog::Place place =
      location ? TableCatalog::Place{*location, true} : catalog_.place_for(name, how.is_temporary);
  declared.path = place.path;
  declared.may_be_missing = !location;
  if (!place.is_taken && !has_query && !definition.like && declared.columns.empty())
    tokens_.refuse(name.text, "a new table needs columns, LIKE or AS SELECT");

  const bool was_dropped = catalog_.was_dropped(name.parts);
  const TableWrite anew{.replaces = Replaces::kAll,
                        .makes_anew = true,
                        .replaces_only_parts = location.has_value(),
                        .older_file = place.older_file};
  Created created{{table}};
  if (has_query) {
    refuse_unwritable(declared, name.text);
    created.insertion = {.table = table,
                         .write = anew,
                         .clauses = {{.text = name.text, .skips_existing = how.may_exist, .query = definition.query}},
                         .defines_columns = declared.columns.empty(),
                         .needs_empty_place = !was_dropped};
  } else if (was_dropped && !location && how.is_external) {
    if (!place.older_file.empty()) declared.path = place.older_file;
  } else if (was_dropped && !location) {
    created.table.remaking = anew;
    if (!declared.format && !definition.like) declared.format = FileFormat::kParquet;
  }
  return created;
}

std::shared_ptr<ScriptTable> TableStatements::table_named(const From& name) {
  if (catalog_.view_of(name.parts) != nullptr) tokens_.refuse(name.text, "this is a view, and a table is needed");
  if (const TableCatalog::Declared* declared = catalog_.declared_as(name.parts)) return declared->table;
  return std::make_shared<ScriptTable>(ScriptTable{{.name = name.parts.back().word, .path = catalog_.path_of(name)}});
}

void TableStatements::refuse_unwritable(const DeclaredTable& table, std::string_view text) const {
  if (table.path == "-" || script_.streams.contains(table.path) || table.path.find_first_of("*?") != std::string::npos)
    tokens_.refuse(text, "only a folder or a file can be written, and this table is " + shown(table.path));
  if (const std::string reason = reason_against_writing(table); !reason.empty())
    tokens_.refuse(text, fmt::format("writing a table with {} is not supported", reason));
}

Insertion TableStatements::insertion_for(const InsertClause& clause) {
  Insertion insertion{.clauses = {clause}};
  if (clause.table) {
    insertion.table = table_named(*clause.table);
    insertion.write.replaces = clause.overwrites ? Replaces::kWrittenPartitions : Replaces::kNothing;
    const TableCatalog::Declared* declared = catalog_.declared_as(clause.table->parts);
    if (declared != nullptr && declared->remaking) insertion.write = *declared->remaking;
  } else {
    const std::optional<std::string> path = location_of(clause.storage, script_);
    if (!path) tokens_.refuse(clause.text, "the directory needs a path");
    insertion.table = std::make_shared<ScriptTable>(ScriptTable{{*path, *path, FileFormat::kText, hives_text()}});
    apply_storage(clause.storage, script_.source(), insertion.table->declared);
    insertion.write = {.replaces = Replaces::kAll, .replaces_only_parts = true};
    insertion.defines_columns = true;
  }
  refuse_unwritable(insertion.table->declared, clause.text);
  return insertion;
}

std::vector<Insertion> TableStatements::insert() {
  std::vector<Insertion> insertions;
  for (const InsertClause& clause : parser_.inserts()) {
    Insertion insertion = insertion_for(clause);
    const auto folder_of = [](const Insertion& each) { return full_folder(each.table->declared.path); };
    const auto same = std::ranges::find(insertions, folder_of(insertion), folder_of);
    if (same == insertions.end()) {
      if (!insertions.empty()) insertions.back().goes_with_next = true;
      insertions.push_back(std::move(insertion));
      continue;
    }
    const InsertClause& first = same->clauses[0];
    if (!clause.table || !first.table ||
        catalog_.full_name(clause.table->parts) != catalog_.full_name(first.table->parts))
      tokens_.refuse(clause.text, "another INSERT of this statement writes the same folder");
    if (clause.overwrites != first.overwrites || clause.skips_existing || first.skips_existing) {
      tokens_.refuse(clause.text,
                     "the INSERTs of one statement into one table must all be INTO or all be OVERWRITE, without IF NOT "
                     "EXISTS");
    }
    same->clauses.push_back(clause);
  }
  return insertions;
}

void TableStatements::note_written(const Insertion& insertion) {
  insertion.table->declared.may_be_missing = true;
  const std::optional<From>& name = insertion.clauses[0].table;
  if (TableCatalog::Declared* declared = name ? catalog_.declared_as(name->parts) : nullptr) declared->remaking.reset();
}

void TableStatements::drop() {
  const bool may_lack = tokens_.accept({"if", "exists"});
  const From name = parser_.table_name();
  tokens_.accept("purge");
  if (const TableCatalog::View* view = catalog_.view_of(name.parts)) {
    if (!view->is_temporary) tokens_.refuse(name.text, "this is a view, which DROP VIEW drops");
    return catalog_.drop_view(name.parts);
  }
  if (!may_lack && !catalog_.has_table(name.parts)) catalog_.path_of(name);
  catalog_.drop_table(name.parts);
}

// A relative LOCATION may also start at the table, as it does in Hive.
void TableStatements::add_partition(const DeclaredTable& table) {
  tokens_.expect("partition");
  std::vector<PartitionItem> items = parser_.partition_items();
  const auto place_of = [&](const PartitionItem& item) {
    return std::ranges::find(table.partitions, loose_name(item.column.word), loose_name_of);
  };
  std::ranges::stable_sort(items, {}, place_of);
  std::string folders;
  for (const PartitionItem& item : items) {
    if (!item.is_static) tokens_.refuse(item.column.text, "this column needs a value");
    if (!table.columns.empty() && place_of(item) == table.partitions.end())
      tokens_.refuse(item.column.text, fmt::format("this is no partition column of {}", shown(table.name)));
    folders += partition_prefix(item.column.word);
    append_partition_value(folders, item.value.value_or(""));
    folders += '/';
  }
  const std::string_view first = tokens_.peek().text;
  if (!tokens_.accept("location")) return;
  const std::string location = *location_of({.location = parser_.text("a path")}, script_);
  const std::string root = full_folder(table.path);
  for (const std::string& path : {full_folder(location), path_in(path_in(root, location), "")}) {
    if (!path.starts_with(root)) continue;
    const std::string below = path.substr(root.size());
    if (std::ranges::count(below, '/') == std::ssize(items) &&
        partition_identity(below, table.partitions) == partition_identity(folders, table.partitions))
      return;
  }
  tokens_.refuse(first, fmt::format("partitions are found by listing, so a LOCATION other than {} is not supported",
                                    printable(path_in(table.path, folders))));
}

void TableStatements::alter(std::string_view first) {
  const From name = parser_.table_name();
  if (tokens_.accept({"recover", "partitions"})) return static_cast<void>(table_named(name));
  if (tokens_.is_at("add") && tokens_.is_at_any({"if", "partition"}, 1)) {
    const std::shared_ptr<const ScriptTable> table = table_named(name);
    tokens_.take();
    tokens_.accept({"if", "not", "exists"});
    do {
      add_partition(table->declared);
    } while (tokens_.accept(",") || tokens_.is_at("partition"));
    return;
  }
  if (tokens_.accept("partition")) parser_.partition_items();
  const std::string_view action = tokens_.take().text;
  tokens_.accept({"if", "exists"});
  const std::string object = tokens_.peek().kind == Token::Kind::kWord ? " " + capitals(tokens_.peek().text) : "";
  tokens_.refuse(action.empty() ? first : action,
                 fmt::format("ALTER TABLE ... {}{} is not supported", capitals(action), object));
}

}  // namespace saltjoin::sql
