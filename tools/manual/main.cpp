// Run by the build. Writes its files to the current directory.
#include <fstream>

#include "manual.hpp"

namespace {

bool write_file(const char* path, const std::string& text) {
  return static_cast<bool>(std::ofstream(path) << text << std::flush);
}

}  // namespace

int main() {
  const saltjoin::Command root = saltjoin::root_command();
  const bool written = write_file("saltjoin.1", man_page(root)) && write_file("saltjoin.bash", bash_completion(root)) &&
                       write_file("_saltjoin", zsh_completion(root)) &&
                       write_file("_commands.py", saltjoin::python_functions()) &&
                       write_file("_commands.pyi", saltjoin::python_stubs());
  return written ? 0 : 1;
}
