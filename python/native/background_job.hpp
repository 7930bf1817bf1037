// One call of a command, on a thread of its own, so that the caller's thread stays free for signals and warnings.
// A result that is a stream waits here for its reader. Nothing here knows Python.
#pragma once

#include <arrow/c/abi.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "report/table.hpp"

namespace saltjoin::python {

enum class Phase : std::uint8_t {
  kRunning,
  kHasRows,   // They are for take_batch().
  kComplete,  // It publishes nothing before allow_publishing(), so a late Ctrl-C or warning can still stop it.
  kEnded,
};

// What the caller waits for. Until the end, the job goes on past unread rows, as long as they fit in kMostHeldBytes.
enum class Until : std::uint8_t { kRows, kEnd };

class BackgroundJob final : ResultStream {
 public:
  // The thread shares the ownership, so a job that is stuck in a system call can be left behind.
  static std::shared_ptr<BackgroundJob> start(Call call);

  // Returns early unless the job is running and has no new warning.
  Phase wait(Until until, std::chrono::milliseconds patience);
  std::vector<std::string> take_warnings();
  void allow_publishing();

  void request_stop();
  // False if the patience has run out first.
  bool wait_for_end(std::chrono::milliseconds patience);

  // Whether the result is a stream, which is known once the job has rows or has ended well.
  [[nodiscard]] bool has_begun() const override;
  void export_schema(ArrowSchema& schema) const { export_schema_(schema); }
  // Gives a released array after the last batch. Call it when wait() has told of rows or of the end.
  ArrowArray take_batch();

  // The result's columns, and the first of the rows that wait. It takes none of them.
  Excerpt preview(std::size_t most_rows);

  // Only after the end.
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

 private:
  static constexpr std::uint64_t kAheadBytes = 16 << 20;
  static constexpr std::uint64_t kMostHeldBytes = 1 << 30;

  struct Batch {
    Batch(const ArrowArray& its_array, std::uint64_t its_bytes) : array(its_array), bytes(its_bytes) {}
    Batch(Batch&& other) noexcept : array(std::exchange(other.array, {})), bytes(other.bytes) {}
    ~Batch() {
      if (array.release != nullptr) array.release(&array);
    }

    ArrowArray array;
    std::uint64_t bytes;
  };

  void run(Call call);
  void add_warning(const std::string& text);
  void begin(ExportSchema export_schema) override;
  void add(const ArrowArray& array, std::uint64_t bytes) override;
  void wait_for_leave_to_publish();
  [[nodiscard]] Phase phase_for(Until until) const;

  std::stop_source stop_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Phase phase_ = Phase::kRunning;  // Never kHasRows.
  std::vector<std::string> warnings_;
  ExportSchema export_schema_;
  std::deque<Batch> batches_;
  std::uint64_t bytes_ = 0;  // Of the batches.
  std::uint64_t most_bytes_ = kAheadBytes;
  Outcome outcome_;
};

}  // namespace saltjoin::python
