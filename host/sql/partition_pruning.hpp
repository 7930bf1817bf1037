// Finds the partitions of a declared table that a query can need, before any of its files is opened.
#pragma once

#include <optional>
#include <vector>

#include "io/fs/input_file.hpp"
#include "logical/plan.hpp"

namespace saltjoin::sql {

// What a plan would know of the input if it had no files. None unless it is a declared table with partitions, whose
// declaration gives all types.
std::optional<SourceInfo> outline_of(const InputOptions& input);

// Takes a plan that was made with that outline, and leaves out the files whose rows its filters would all drop.
void prune_partitions(const logical::Plan& plan, std::uint32_t input, const DeclaredTable& table,
                      std::vector<InputFile>& files);

}  // namespace saltjoin::sql
