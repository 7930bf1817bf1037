// A file or directory under a hidden name beside its destination, until one rename publishes it.
//
// The hidden name follows from the destination, and a lock guards it. So a rival job is refused, and a rerun removes
// what a killed job left.
#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>

#include "io/fs/destination.hpp"
#include "io/fs/writer.hpp"

namespace saltjoin::out {

class StagedOutput {
 public:
  StagedOutput(Destination destination, bool overwrite);
  StagedOutput(const StagedOutput&) = delete;
  StagedOutput& operator=(const StagedOutput&) = delete;
  ~StagedOutput();  // Removes the draft, or what it has replaced.

  // Nothing is there at first. Whoever creates something does so under hold().
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  void clear() const;

  void publish();
  void retract() noexcept;  // Undoes publish(), if the file system can.

  // Keeps abandon_all() waiting.
  [[nodiscard]] static std::unique_lock<std::recursive_mutex> hold();
  // For a process that a signal is about to end: removes all drafts, and stops for good any thread that touches one.
  static void abandon_all();

 private:
  enum class Published : std::uint8_t { kNot, kAsNew, kByExchange, kForGood };

  void lock();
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

}  // namespace saltjoin::out
