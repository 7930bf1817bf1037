// Lists the files of a table that a script has declared or writes.
#pragma once

#include <vector>

#include "io/fs/input_file.hpp"
#include "io/fs/transfer_budget.hpp"
#include "job/warnings.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

// All that lie at the input's path. Unlike any other input, a table may have none.
std::vector<InputFile> files_at_table(const InputOptions& input, const TransferBudget& budget);

// Those that hold the rows of a declared table, or else one of no bytes.
std::vector<InputFile> list_declared_files(const InputOptions& input, const TransferBudget& budget, const Warn& warn);
// The same, for a cluster, which has listed all that lie there.
std::vector<InputFile> declared_files_among(const InputOptions& input, std::vector<InputFile> files,
                                            const std::function<bool()>& has_empty_folder, const Warn& warn);

}  // namespace saltjoin
