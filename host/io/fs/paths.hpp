// From what the user typed to the files of an input.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace saltjoin {

// The part of a plain file that one task of a cluster reads. It ends at the InputFile's size.
struct Portion {
  std::uint64_t begin = 0;    // Unless it is 0, no header follows.
  bool cr_ends_rows = false;  // Needed unless `begin` is 0.
  bool goes_on = false;       // The file does.
  std::uint64_t first_position = 0;
};

using ReadAt = std::function<void(std::uint64_t offset, std::span<char> to)>;

struct InputFile {
  std::string path;                   // "-" is standard input.
  std::optional<std::uint64_t> size;  // None: a pipe, which can be read only once.
  Portion portion;
  ReadAt read_at;  // If set, `path` is only a name.
};

// `path` is a file, "-", a pipe, a glob or a directory. Gives at least one file, or throws.
std::vector<InputFile> list_files(const std::string& path);

}  // namespace saltjoin
