// Expands the path, directory or glob that the user typed into the files of an input.
#pragma once

#include <string>
#include <vector>

#include "io/fs/input_file.hpp"
#include "io/fs/transfer_budget.hpp"
#include "saltjoin/job.hpp"
#include "tables/table_folders.hpp"

namespace saltjoin {

// `path` is a file, "-", a pipe, a glob or a directory, or such an s3:// URL. Gives at least one file, in the order of
// their names, or throws.
std::vector<InputFile> list_files(const std::string& path, const TransferBudget& budget = {},
                                  TableFolders tables = TableFolders::kListed);
// The files to read rows from. It refuses the folder of a table format, unless the options ask for its raw files.
std::vector<InputFile> list_input_files(const InputOptions& input, const TransferBudget& budget = {});

// What lies right in a folder, on this machine or in an object store. Nothing if it is missing.
FolderEntries list_folder(const std::string& folder);

class NoDataFiles : public Error {
 public:
  explicit NoDataFiles(const std::string& message) : Error(Status::kFailed, message) {}
};

// Throws that.
[[noreturn]] void fail_without_files(const std::string& path);

// A warning if links lead to one of the files twice; otherwise empty.
std::string repeated_files_warning(const std::vector<InputFile>& files);

}  // namespace saltjoin
