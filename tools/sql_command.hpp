// `saltjoin sql`, which makes a job of each query of a script.
#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "command.hpp"
#include "saltjoin/job.hpp"
#include "sql/script.hpp"

namespace saltjoin {

// `streams` has the paths of --table that only name a stream. The jobs are not yet complete: see
// driver/script_jobs.hpp.
std::vector<Job> read_queries(const Arguments& arguments, std::set<std::string> streams = {},
                              const sql::ScriptSource& source = {});

// Gets each completed job in turn, with the arguments that concern it.
using RunQuery = std::function<void(const Job&, const Arguments&, const RunOptions&)>;
void run_queries(std::span<const Job> jobs, const Arguments& arguments, const RunOptions& options,
                 const RunQuery& run_query);

}  // namespace saltjoin
