// What all runs of a job share: its inputs and their columns, its warnings and its progress.
#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "io/text/text_input.hpp"
#include "job/checks.hpp"
#include "plan/binder.hpp"
#include "runtime/test_hooks.hpp"
#include "saltjoin/counters.hpp"

namespace saltjoin {

class Setup {
 public:
  // Checks the job, and lists the files of its inputs unless they are given.
  Setup(const Job& job, const RunOptions& surroundings, Counters& counters,
        const std::vector<std::vector<InputFile>>& listed = {});

  // Reads each input's first rows, and binds the job's columns.
  void sniff(const Job& job);
  // Instead of sniff(), if another machine has done that.
  void adopt(const Job& job, const std::vector<SniffedFormat>& shapes);
  // Any thread may call these two.
  void warn(const std::string& message);
  void show_progress();

  // Sets the counters to those of a run that has not begun.
  void reset(Counters& counters);
  [[nodiscard]] std::vector<InputFile> files() const;
  [[nodiscard]] std::optional<std::uint64_t> stored_bytes() const;

  const RunOptions& run_options;
  const TestHooks& hooks;
  const std::string temp_dir;
  std::deque<TextInput> inputs;
  Query query;

 private:
  void bind(const Job& job);

  std::mutex mutex_;
  std::vector<std::string>& warnings_;
  std::uint64_t total_bytes_ = 0;
};

}  // namespace saltjoin
