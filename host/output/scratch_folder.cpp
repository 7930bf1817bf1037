#include "output/scratch_folder.hpp"

#include <cstdlib>
#include <filesystem>

#include "job/message.hpp"

namespace saltjoin::out {

ScratchFolder::~ScratchFolder() {
  const auto held = StagedOutput::hold();
  on_abandon_.reset();
  remove();
}

const std::string& ScratchFolder::path() {
  if (!path_.empty()) return path_;
  const auto held = StagedOutput::hold();
  std::string name = path_in(temp_dir_, "saltjoin-tables-XXXXXX");
  if (::mkdtemp(name.data()) == nullptr) fail_system(temp_dir_, "make a folder there", "--temp-dir names another");
  on_abandon_.emplace([this] { remove(); });
  return path_ = std::move(name);
}

void ScratchFolder::remove() const {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace saltjoin::out
