// Samples of a step's keys, to say why rows did not match.
#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

#include "driver/run.hpp"

namespace saltjoin {

class KeyHints {
 public:
  KeyHints(Run& run, std::size_t step)
      : run_(run), step_(step), key_(run.key_plan(run.query.steps[step].left.size())) {}

  // Any worker may call these two.
  void see_right(Task& task, const Rows& rows);
  void see_unmatched_left(Task& task, const Rows& rows, const Matches& matches);

  void warn() const;

 private:
  using Key = std::vector<std::string>;

  // The parts of its keys, one after another.
  struct Sample {
    std::size_t most_keys = 0;
    std::atomic<int> batches_left = 256;
    std::size_t keys = 0;
    std::string text;
    std::vector<std::size_t> starts{0};
  };

  void add(Task& task, const Rows& rows, Sample& sample);
  [[nodiscard]] Key key_of(const Sample& sample, std::size_t index, KeyNormalization how = {}) const;
  [[nodiscard]] std::string first_keys(const Sample& sample) const;
  // An unmatched left key and the right key that it would match, or nothing.
  [[nodiscard]] std::string example(KeyNormalization how) const;

  Run& run_;
  std::size_t step_;
  KeyPlan key_;
  std::mutex mutex_;
  Sample left_{4096};
  Sample right_{32768};
};

}  // namespace saltjoin
