// A private folder for the tables that last only as long as their script.
#pragma once

#include <optional>
#include <string>

#include "output/staged_output.hpp"

namespace saltjoin::out {

class ScratchFolder {
 public:
  explicit ScratchFolder(std::string temp_dir) : temp_dir_(std::move(temp_dir)) {}
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();  // Removes it with all that it holds, as a signal does.

  // The first call makes it.
  const std::string& path();

 private:
  void remove() const;

  std::string temp_dir_;
  std::string path_;
  std::optional<OnAbandon> on_abandon_;
};

}  // namespace saltjoin::out
