// Gives the clauses and properties of CREATE TABLE their meaning: a format, and how its text is spelled.
#pragma once

#include "job/declared_table.hpp"
#include "job/option_text.hpp"
#include "sql/script.hpp"

namespace saltjoin::sql {

// Hive's text, with its defaults.
TextLayout hives_text();

// Changes what the clauses speak of, and leaves the rest of the table as it is. Refuses what would change a row and is
// not supported.
void apply_storage(const Storage& storage, OptionText source, DeclaredTable& table);

// The path of LOCATION or of the option `path`, if there is one.
std::optional<std::string> location_of(const Storage& storage, const Script& script);

// Empty if the table's files can be written so that they read back the same. Otherwise it says why not.
std::string reason_against_writing(const DeclaredTable& table);

}  // namespace saltjoin::sql
