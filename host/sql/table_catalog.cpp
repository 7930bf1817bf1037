#include "sql/table_catalog.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/fs/extensions.hpp"
#include "job/message.hpp"
#include "job/spelling.hpp"
#include "sql/parse/tokens.hpp"
#include "tables/listing.hpp"

namespace saltjoin::sql {
namespace {

bool is_database(const FolderEntry& entry) { return entry.is_folder && loose_name(entry.name).ends_with(".db"); }

bool has_data_extension(const std::string& name) {
  return delimiter_of_extension(name) || format_of(name) != FileFormat::kText;
}

}  // namespace

std::string table_name_of(std::string_view path) {
  while (path.ends_with('/')) path.remove_suffix(1);
  const std::string_view name = last_name_of(path);
  return std::string(name.substr(0, name.find('.')));
}

std::string TableCatalog::database_of(const Names& name) const {
  if (name.size() == 1) return database;
  // Spark prints its own catalog before each name.
  const std::size_t first = name.size() == 3 && loose_name(name[0].word) == "spark_catalog" ? 1 : 0;
  std::string own = loose_name(name[first].word);
  for (std::size_t part = first + 1; part + 1 < name.size(); ++part) own += "." + loose_name(name[part].word);
  return own == "default" ? "" : own;
}

std::string TableCatalog::full_name(const Names& parts) const {
  const std::string own = database_of(parts);
  return own + (own.empty() ? "" : ".") + loose_name(parts.back().word);
}

std::string TableCatalog::view_key(const Names& name) const {
  const auto view = name.size() == 1 ? views_.find(loose_name(name[0].word)) : views_.end();
  return view != views_.end() && view->second.is_temporary ? view->first : full_name(name);
}

const TableCatalog::View* TableCatalog::view_of(const Names& name) const {
  const auto view = views_.find(view_key(name));
  return view == views_.end() ? nullptr : &view->second;
}

void TableCatalog::add_view(const Names& name, View view) {
  const std::string key = view.is_temporary && name.size() == 1 ? loose_name(name[0].word) : view_key(name);
  views_[key] = std::move(view);
}

TableCatalog::Declared* TableCatalog::declared_as(const Names& name) {
  const auto table = declared_.find(full_name(name));
  return table == declared_.end() ? nullptr : &table->second;
}

void TableCatalog::drop_table(const Names& name) {
  declared_.erase(full_name(name));
  dropped_.insert(full_name(name));
}

// A name of --table that has no database is seen in all.
const std::string* TableCatalog::given_path(const Names& name) const {
  auto given = script_.tables.find(full_name(name));
  if (given == script_.tables.end() && name.size() == 1) given = script_.tables.find(loose_name(name[0].word));
  return given == script_.tables.end() || was_dropped(name) ? nullptr : &given->second;
}

std::string TableCatalog::path_of(const From& table) {
  const Name& last = table.parts.back();
  if (table.kind == From::Kind::kPath) return last.word;
  if (const Declared* own = declared_as(table.parts)) return own->table->declared.path;
  if (const std::string* given = given_path(table.parts)) return *given;
  if (table.parts.size() == 2 && last.text.starts_with('`')) {
    // The files themselves show their format.
    const std::string format = loose_name(table.parts[0].word);
    constexpr std::array<std::string_view, 6> kFormats{"parquet", "orc", "arrow", "delta", "csv", "json"};
    if (std::ranges::count(kFormats, format) != 0) return last.word;
    if (format == "text" || format == "avro")
      script_.source().refuse(table.text, "the format " + capitals(format) + " is not supported");
  }
  if (was_dropped(table.parts))
    script_.source().refuse(table.text, fmt::format("there is no table {}, since it was dropped", shown(table.text)));
  const FolderEntries found = entries_for(table.parts);
  if (found.empty()) refuse_unknown(table);
  if (found.size() > 1) refuse_ambiguous(table, found);
  return path_in(folder_of(database_of(table.parts)), found[0].name);
}

bool TableCatalog::has_table(const Names& name) {
  return declared_as(name) != nullptr || given_path(name) != nullptr ||
         (!was_dropped(name) && !entries_for(name).empty());
}

TableCatalog::Place TableCatalog::place_for(const From& table, bool is_temporary) {
  const Names& name = table.parts;
  if (!is_temporary && has_table(name)) return {path_of(table), true};
  // The names become those of folders.
  const auto is_name_byte = [](char byte) { return is_word_byte(byte) || byte == '-'; };
  const std::string own = loose_name(name.back().word);
  if (own.empty() || !std::ranges::all_of(database_of(name) + own, is_name_byte)) {
    script_.source().refuse(table.text,
                            "the name of a table without a LOCATION has only letters, digits, _ and -, as has that of "
                            "its database");
  }
  const std::string folder = is_temporary ? "" : folder_of(database_of(name));
  if (folder.empty()) {
    if (!script_.scratch_folder) script_.source().refuse(table.text, "this table needs a LOCATION, or --warehouse");
    return {path_in(script_.scratch_folder(), fmt::format("{}-{}", ++scratch_tables_, own))};
  }
  Place place{path_in(folder, own)};
  const FolderEntries found = entries_for(name);
  const auto folders = std::ranges::count(found, true, &FolderEntry::is_folder);
  if (folders > 1 || std::ssize(found) - folders > 1) refuse_ambiguous(table, found);
  for (const FolderEntry& entry : found) {
    (entry.is_folder ? place.path : place.older_file) = path_in(folder, entry.name);
    if (entry.is_folder || has_data_extension(entry.name)) continue;
    script_.source().refuse(
        table.text,
        fmt::format("{} has this table's name and may be no data, so it is not replaced", printable(place.older_file)));
  }
  return place;
}

FolderEntries TableCatalog::listed(const std::string& folder) const {
  return script_.list_folder ? script_.list_folder(folder) : list_folder(folder);
}

const FolderEntries& TableCatalog::entries_of(const std::string& folder) {
  if (!listings_.contains(folder)) {
    FolderEntries entries = folder.empty() ? FolderEntries() : listed(folder);
    std::erase_if(entries,
                  [](const FolderEntry& entry) { return entry.name.starts_with('.') || entry.name.starts_with('_'); });
    std::ranges::sort(entries, {}, &FolderEntry::name);
    listings_[folder] = std::move(entries);
  }
  return listings_[folder];
}

// It need not exist. Empty without a warehouse.
std::string TableCatalog::folder_of(const std::string& its_database) {
  if (const auto own = locations_.find(its_database); own != locations_.end()) return own->second;
  if (script_.warehouse.empty() || its_database.empty()) return script_.warehouse;
  const FolderEntries& entries = entries_of(script_.warehouse);
  const std::string name = its_database + ".db";
  const auto found = std::ranges::find(entries, name, [](const FolderEntry& entry) { return loose_name(entry.name); });
  return path_in(script_.warehouse, found == entries.end() ? name : found->name);
}

FolderEntries TableCatalog::entries_for(const Names& name) {
  if (database_of(name).find_first_of("./") != std::string::npos) return {};
  FolderEntries found = entries_of(folder_of(database_of(name)));
  std::erase_if(found, [&](const FolderEntry& entry) {
    return is_database(entry) || loose_name(table_name_of(entry.name)) != loose_name(name.back().word);
  });
  return found;
}

void TableCatalog::refuse_ambiguous(const From& table, const FolderEntries& found) {
  const std::string folder = folder_of(database_of(table.parts));
  script_.source().refuse(
      table.text, fmt::format("{} could be {} or {}; --table NAME=PATH names one", shown(table.text),
                              printable(path_in(folder, found[0].name)), printable(path_in(folder, found[1].name))));
}

void TableCatalog::refuse_unknown(const From& table) {
  const std::string own = database_of(table.parts);
  const std::string folder = own.find('/') == std::string::npos ? folder_of(own) : "";
  const std::string& warehouse = script_.warehouse;
  if (declared_.empty() && !warehouse.empty()) {
    if (listed(warehouse).empty()) fail(printable(warehouse) + ": there is no such folder, or it is empty");
    if (table.parts.size() <= 2 && !own.empty() && !folder.empty() && listed(folder).empty())
      script_.source().refuse(table.text, fmt::format("{} has no folder {}", printable(warehouse), shown(own + ".db")));
  }
  std::vector<std::string> known;
  for (const FolderEntry& entry : entries_of(folder)) {
    if (!is_database(entry)) known.push_back(table_name_of(entry.name));
  }
  for (const auto& [name, path] : script_.tables) known.push_back(name);
  for (const auto& [name, view] : views_) known.push_back(name);
  for (const auto& [name, declared] : declared_) known.push_back(name);
  const std::optional<std::size_t> near = nearest_name(table.parts.back().word, known);
  script_.source().refuse(
      table.text,
      fmt::format("there is no table {}{}; {}", shown(table.text), folder.empty() ? "" : " in " + printable(folder),
                  near ? fmt::format("did you mean {}?", shown(known[*near]))
                       : "a path stands in single quotes, and --table NAME=PATH or --warehouse DIR gives names"));
}

}  // namespace saltjoin::sql
