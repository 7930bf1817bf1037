// Turns the chunks of a text input into rows. Workers parse chunks side by side, guessing that each begins a row. The
// chunks are then accepted in order: one that follows an open quote is parsed again, and only then is anything counted,
// refused or passed on. So errors and line numbers do not depend on timing.
#pragma once

#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "exec/source.hpp"
#include "io/text/chunker.hpp"

namespace saltjoin {

constexpr const char* kRejectsHeader = "file,line,cause,row\n";

// A portion of a file ends inside quotes, so the next portion does not begin with a row.
class WrongCut : public Error {
 public:
  WrongCut() : Error(Status::kFailed, "a file was cut inside a row") {}
};

// Applies --max-bad-rows. `first` is the place and cause of the first bad row. A percentage is judged only at the end.
void check_bad_rows(const InputOptions& options, const InputCounters& counters, const std::string& first, bool at_end);

// How far the reading of an input has come. A row's position is its line, counted through all files from 0.
struct TextProgress {
  // "FILE:LINE" of a row that was passed on.
  [[nodiscard]] std::string locate(const TextInput& input, std::uint64_t position) const;

  mutable std::mutex mutex;  // Guards the next two, which any worker may read.
  std::vector<std::uint64_t> file_starts;
  std::uint64_t bytes = 0;
  std::uint64_t lines = 0;
  std::string first_bad_row;  // Its place and its cause.
};

class TextReader {
 public:
  struct Options {
    KeyNormalization normalization;
    Target* rejects = nullptr;
    Warn warn;
    std::function<void()> on_progress;
  };

  TextReader(TextInput& input, const std::vector<ColumnRef>& columns, Options options, InputCounters& counters,
             TextProgress& progress);

  // Either of these reads the whole input.
  void read_in_parallel(Runtime& runtime, std::size_t batch_bytes, const Consumer& consumer);
  void read_alone(Task& task, std::size_t batch_bytes, const Consumer& consumer);

 private:
  struct Batch {
    Text text{};
    Parsed parsed;
    std::uint64_t first_line = 0;
    std::exception_ptr fault;  // It comes after the rows.
  };

  Batch parse(Task& task, std::string_view text, const Chunk& chunk) const;
  Batch load_and_parse(Task& task, const Chunk& chunk) const;
  void accept(Task& task, const Chunk& chunk, Batch& batch);
  void judge_bad_rows(const Chunk& chunk, const Batch& batch);
  void pass_on(Task& task, const Batch& batch, const Consumer& consumer) const;
  void finish() const;

  TextInput& input_;
  const std::vector<ColumnRef>& columns_;
  Options options_;
  InputCounters& counters_;
  TextProgress& progress_;
  ParsePlan plan_;

  bool file_has_rows_ = false;
  std::string open_row_;  // From the start of a row whose quote is still open.
  std::size_t retry_size_ = 0;
  std::string last_line_;
  bool has_failed_ = false;
};

}  // namespace saltjoin
