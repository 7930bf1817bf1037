// Which files in the folder of a table go when a script replaces its rows, and what those are called that it adds.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "output/destination.hpp"

namespace saltjoin::out {

// Whether a reader takes the file for rows, or it holds the checksums of such a file. `path` is below the table.
bool is_data_or_checksum(std::string_view path);

// For each file in a folder that is replaced: refuses one that may belong to something other than the table.
void refuse_unless_tables_own(const Destination& destination, const std::string& path);

// Refuses a table whose folder holds more than a table can: the folder in which the job runs, or its warehouse.
void refuse_enclosing_folder(const Destination& destination);

// Gives `parts` names that come after those of the `older` parts beside them. All are names without folders.
std::vector<std::string> names_after(std::span<const std::string> older, std::span<const std::string> parts);

// These two are for this machine's disks. `below` is a folder of the table, and is empty or ends in a slash.
void refuse_foreign_files(const Destination& destination, const std::string& below);
// Gives the draft that will replace that folder all of it that stays, as hard links where those can be made.
void carry_other_files(const Destination& destination, const std::string& below, const std::filesystem::path& draft);

// Removes the file of a dropped table, once the folder that takes its name is there.
void remove_older_file(const TableWrite& table);

}  // namespace saltjoin::out
