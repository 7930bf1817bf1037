#include "console.hpp"

#include <unistd.h>

#include <iostream>

namespace saltjoin {

Console::Console(RunOptions& options, std::ostream& messages, Progress progress) : bar_(messages) {
  if (options.warn) return;
  options.warn = [this, &messages](const std::string& warning) {
    const std::lock_guard lock(mutex_);
    bar_.erase();
    messages << "saltjoin: warning: " + warning + "\n";
  };
  if (progress == Progress::kHidden || &messages != &std::cerr || ::isatty(STDERR_FILENO) == 0) return;
  options.progress = [this](std::uint64_t done, std::uint64_t total) {
    const std::lock_guard lock(mutex_);
    if (!has_ended_) bar_.update(done, total);
  };
}

void Console::end_progress() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  bar_.erase();
}

}  // namespace saltjoin
