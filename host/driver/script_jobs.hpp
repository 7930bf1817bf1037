// Runs the jobs of a script in turn. What a statement reads and writes may depend on what the ones before it have
// written, so each job is completed just before it runs.
#pragma once

#include <functional>
#include <optional>
#include <span>

#include "saltjoin/job.hpp"
#include "saltjoin/run_options.hpp"

namespace saltjoin {

// Takes a statement's job as the command line gives it. Each input of a declared table gets the options of its format,
// and its `declared`. The output of a statement that writes a table gets its path, its format, and its `table`. None if
// the statement has nothing to do, as under IF NOT EXISTS.
std::optional<Job> completed_job(Job job);
// Its first half. It looks at no files for a table that has been completed before.
void complete_inputs(Job& job);

// Runs a completed job, or explains it.
using RunJob = std::function<void(const Job&, const RunOptions&)>;

// The first failure ends the script. The jobs of a multi-insert are all complete before any is published.
void run_script(std::span<const Job> jobs, const RunOptions& options, const RunJob& run_job);

// For the tables that the script writes in an object store: finishes what a killed job was publishing there, since the
// script may read such a table before it writes it.
void repair_tables(std::span<const Job> jobs);

}  // namespace saltjoin
