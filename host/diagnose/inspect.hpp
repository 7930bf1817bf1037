// `saltjoin inspect`: what the reader makes of an input's start, and which options the input seems to need.
#pragma once

#include <string>

#include "io/fs/paths.hpp"
#include "saltjoin/job.hpp"

namespace saltjoin {

// Lines for a person to read. `point` is the decimal mark.
std::string inspect(const InputOptions& options, char point);
// The part of it that takes Parquet, ORC and Arrow files.
std::string inspect_typed(const std::string& path, const std::vector<InputFile>& files);

}  // namespace saltjoin
