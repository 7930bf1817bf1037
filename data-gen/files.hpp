// Writes tables as files. The bytes do not depend on the number of threads.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "data-gen/table.hpp"

namespace saltjoin::gen {

struct Destination {
  std::filesystem::path directory;  // Made if it is missing.
  bool overwrite = false;
  unsigned threads = 1;
};

struct WrittenFile {
  std::filesystem::path path;
  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
};

// No file gets its name before all are complete. Throws Error.
std::vector<WrittenFile> write_files(const std::vector<Table>& tables, const Destination& destination);

}  // namespace saltjoin::gen
