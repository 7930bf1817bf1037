// An input as a stream. Workers parse chunks side by side, guessing that each begins a row; chunks are then accepted
// in order, and only then is anything counted, refused or passed on.
#pragma once

#include <cstdint>
#include <exception>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "driver/run.hpp"
#include "exec/row_source.hpp"
#include "io/text/chunker.hpp"

namespace saltjoin {

// A portion of a file ends inside quotes, so the next portion does not begin with a row.
class WrongCut : public Error {
 public:
  WrongCut() : Error(Status::kFailed, "a file was cut inside a row") {}
};

// `first` is the place and the cause of the first bad row. A share is judged only at the end.
void check_bad_rows(const InputOptions& options, const InputCounters& counters, const std::string& first, bool at_end);

class TextScan final : public RowSource {
 public:
  static constexpr const char* kRejectsHeader = "file,line,cause,row\n";

  // `rejects` may be null.
  TextScan(Run& run, std::uint32_t input, InputCounters& counters, Target* rejects)
      : run_(run), input_(run.setup.inputs[input]), counters_(counters), rejects_(rejects) {}

  [[nodiscard]] bool is_in_order() const override { return true; }

  [[nodiscard]] std::string place_of(std::uint64_t position) const override;
  [[nodiscard]] std::optional<double> expected_rows() const override;
  [[nodiscard]] std::optional<std::uint64_t> positions() const override { return lines_; }

  // These two are for after the pull.
  [[nodiscard]] std::uint64_t lines_of_last_file() const { return lines_ - file_starts_.back(); }
  [[nodiscard]] const std::string& first_bad_row() const { return first_bad_row_; }

 private:
  struct Batch {
    Text text{};
    Parsed parsed;
    std::uint64_t first_line = 0;
    std::exception_ptr fault;  // It comes after the rows.
  };

  void produce(const std::vector<ColumnRef>& slots, std::size_t batch_bytes, const Consumer& consumer) override;
  void plan_parsing(const std::vector<ColumnRef>& slots);
  Batch parse(Task& task, std::string_view text, const Chunk& chunk) const;
  void accept(Task& task, const Chunk& chunk, Batch& batch);
  void judge_bad_rows(const Chunk& chunk, const Batch& batch);

  Run& run_;
  TextInput& input_;
  InputCounters& counters_;
  Target* rejects_;
  ParsePlan plan_;

  std::vector<std::uint64_t> file_starts_;  // Each file's first line. Guarded like the counters.
  std::uint64_t lines_ = 0;
  bool file_has_rows_ = false;
  std::string open_row_;  // From the start of a row whose quote is still open.
  std::size_t retry_size_ = 0;
  std::string last_line_;
  std::string first_bad_row_;
  bool has_failed_ = false;
};

}  // namespace saltjoin
