// From what the user typed to the files of an input.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace saltjoin {

struct InputFile {
  std::string path;                   // "-" is standard input.
  std::optional<std::uint64_t> size;  // None: a pipe, which can be read only once.
};

// `path` is a file, "-", a pipe, a glob or a directory. Gives at least one file, or throws.
std::vector<InputFile> list_files(const std::string& path);

}  // namespace saltjoin
