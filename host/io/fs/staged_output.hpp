// A file or directory under a hidden name beside its destination, until one rename publishes it.
//
// The hidden name follows from the destination, and a lock guards it. So a rival job is refused, and a rerun removes
// what a killed job left.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <vector>

#include "io/fs/destination.hpp"
#include "io/fs/writer.hpp"

namespace saltjoin::out {

class StagedOutput {
 public:
  StagedOutput(Destination destination, bool overwrite);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();  // Removes the hidden output or, once that is published, what it has replaced.

  // Nothing is there at first. Whoever creates something does so under hold().
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void clear() const;  // Removes what is there.

  void publish();
  void retract() noexcept;  // Undoes publish(), if the file system can.

  // A lock that keeps abandon_all() waiting, so that it cannot miss a file that is just being created.
  [[nodiscard]] static std::unique_lock<std::recursive_mutex> hold();
  // For a process that a signal is about to end: removes all staged outputs, and stops for good any thread that touches
  // one.
  static void abandon_all();

 private:
  // How retract() can undo it: by a rename, by another exchange, or not at all.
  enum class Published : std::uint8_t { kNot, kAsNew, kByExchange, kForGood };

  void lock();
  void go_without_lock();
  void replace();
  void remove() const;

  Destination destination_;
  bool overwrite_;
  std::filesystem::path path_;
  std::filesystem::path lock_path_;
  std::filesystem::path aside_path_;
  std::optional<Writer> lock_;
  Published published_ = Published::kNot;
};

// Makes the missing folders above a destination. If the job publishes nothing in them, they are removed again.
class NewFolders {
 public:
  explicit NewFolders(const Destination& destination);
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;
  ~NewFolders();

 private:
  std::vector<std::filesystem::path> made_;  // The innermost first.
};

}  // namespace saltjoin::out
