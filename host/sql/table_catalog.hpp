// The tables that a script can name at some point of its text: its views, those that it has declared, those of --table,
// and the files and folders of the warehouse, less those that it has dropped.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "sql/script.hpp"
#include "tables/folder_tree.hpp"

namespace saltjoin::sql {

class TableCatalog {
 public:
  struct View {
    std::shared_ptr<const NamedQuery> query;
    std::string database;       // The one in use where it was made.
    bool is_temporary = false;  // It is in no database, so it is seen in all.
  };

  struct Declared {
    std::shared_ptr<ScriptTable> table;
    // It has taken the name of a dropped table, whose files stay until it is first written.
    std::optional<TableWrite> remaking;
  };

  // Where a table without a location lies.
  struct Place {
    std::string path;
    bool is_taken = false;
    std::string older_file;  // See TableWrite.
  };

  explicit TableCatalog(const Script& script) : script_(script) {}

  // Its database and its own name in lower case, with a dot between them. The database `default` is left out.
  [[nodiscard]] std::string full_name(const Names& parts) const;

  // Each gives null if the name is not one of those.
  [[nodiscard]] const View* view_of(const Names& name) const;
  [[nodiscard]] Declared* declared_as(const Names& name);
  // Takes a path, or a name that is no view's. Throws if there is no such table.
  std::string path_of(const From& table);
  bool has_table(const Names& name);
  [[nodiscard]] bool was_dropped(const Names& name) const { return dropped_.contains(full_name(name)); }

  // That of the table of this name, unless it was dropped.
  Place place_for(const From& table, bool is_temporary);
  void add_database(const std::string& name, std::string location) { locations_.emplace(name, std::move(location)); }
  void add_view(const Names& name, View view);
  void add_table(const Names& name, Declared table) { declared_[full_name(name)] = std::move(table); }
  void drop_view(const Names& name) { views_.erase(view_key(name)); }
  void drop_table(const Names& name);

  std::string database;  // The one in use, in lower case. Empty for `default`.

 private:
  [[nodiscard]] std::string database_of(const Names& name) const;
  [[nodiscard]] std::string view_key(const Names& name) const;
  [[nodiscard]] const std::string* given_path(const Names& name) const;
  [[nodiscard]] FolderEntries listed(const std::string& folder) const;
  const FolderEntries& entries_of(const std::string& folder);
  std::string folder_of(const std::string& its_database);
  FolderEntries entries_for(const Names& name);
  [[noreturn]] void refuse_ambiguous(const From& table, const FolderEntries& found);
  [[noreturn]] void refuse_unknown(const From& table);

  const Script& script_;
  std::map<std::string, View> views_;  // These three go by full names.
  std::map<std::string, Declared> declared_;
  std::set<std::string> dropped_;
  std::map<std::string, std::string> locations_;  // Of databases.
  std::map<std::string, FolderEntries> listings_;
  std::size_t scratch_tables_ = 0;
};

// The name of the table that a file or a folder is: its own, without its extensions.
std::string table_name_of(std::string_view path);

}  // namespace saltjoin::sql
