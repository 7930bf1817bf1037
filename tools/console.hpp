// Standard error while a job runs: its warnings, and on a terminal its progress.
#pragma once

#include <cstdint>
#include <mutex>
#include <ostream>

#include "report/progress_bar.hpp"
#include "saltjoin/run_options.hpp"

namespace saltjoin {

enum class Progress : std::uint8_t { kHidden, kOnTerminal };

class Console {
 public:
  // Points the options' callbacks at this console, unless the caller already listens to warnings.
  Console(RunOptions& options, std::ostream& messages, Progress progress);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { bar_.erase(); }

  // Takes the progress bar away for good.
  void end_progress();

 private:
  std::mutex mutex_;
  ProgressBar bar_;
  bool has_ended_ = false;
};

}  // namespace saltjoin
