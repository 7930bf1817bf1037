// A fresh, empty working directory for one test, so that commands and messages hold short relative paths.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace saltjoin::test {

using Files = std::map<std::string, std::string>;  // Bytes by relative path.

class Sandbox {
 public:
  Sandbox();
  ~Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;

 private:
  std::filesystem::path former_;
  std::filesystem::path root_;  // The working directory's parent, where reports go.
};

// Creates the folders above it too.
void write_file(const std::filesystem::path& path, std::string_view bytes);
void write_files(const Files& files);
std::string read_file(const std::filesystem::path& path);

// Every file below `directory`, hidden ones too.
Files files_in(const std::filesystem::path& directory = ".");

}  // namespace saltjoin::test
