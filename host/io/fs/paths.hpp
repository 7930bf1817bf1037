// Expands the path, directory or glob that the user typed into the files of an input.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/fs/version.hpp"

namespace saltjoin {

// The byte range of an uncompressed file that one task of a cluster reads. It ends at the InputFile's size.
struct Portion {
  std::uint64_t begin = 0;           // Unless it is 0, no header follows.
  bool cr_ends_rows = false;         // Only the file's start shows this, so it is handed on.
  bool goes_on = false;              // The file has more bytes after it.
  std::uint64_t first_position = 0;  // What its first line is numbered, so that positions keep the input's order.
  std::vector<std::uint32_t> column_order;  // As in Body, and handed on like `cr_ends_rows`.
};

using ReadAt = std::function<void(std::uint64_t offset, std::span<char> to)>;

struct InputFile {
  std::string path;                   // "-" is standard input.
  std::optional<std::uint64_t> size;  // None: a pipe, which can be read only once.
  Portion portion;
  ReadAt read_at;       // If set, `path` is only a name.
  std::string folders;  // Those between the input's directory, or its glob's first wildcard, and the file.
  std::optional<FileVersion> version;
};

// `path` is a file, "-", a pipe, a glob or a directory. Gives at least one file, or throws.
std::vector<InputFile> list_files(const std::string& path);

// A warning if links lead to one of the files twice; otherwise empty.
std::string repeated_files_warning(const std::vector<InputFile>& files);

}  // namespace saltjoin
