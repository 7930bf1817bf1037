#include "support/sandbox.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <system_error>

namespace saltjoin::test {

namespace fs = std::filesystem;

Sandbox::Sandbox() : former_(fs::current_path()) {
  std::string root = fs::absolute(fs::temp_directory_path() / "saltjoin-test-XXXXXX");
  if (mkdtemp(root.data()) == nullptr) throw std::system_error(errno, std::generic_category(), root);
  root_ = root;
  fs::create_directory(root_ / "work");
  fs::current_path(root_ / "work");
}

Sandbox::~Sandbox() {
  std::error_code ignored;
  fs::current_path(former_, ignored);
  fs::remove_all(root_, ignored);
}

void write_file(const fs::path& path, std::string_view bytes) {
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + path.string());
}

void write_files(const Files& files) {
  for (const auto& [path, bytes] : files) write_file(path, bytes);
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

Files files_in(const fs::path& directory) {
  Files files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_regular_file()) files[entry.path().lexically_relative(directory)] = read_file(entry.path());
  }
  return files;
}

}  // namespace saltjoin::test
