#include "report/progress_bar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "job/message.hpp"

namespace saltjoin {
namespace {

constexpr std::chrono::milliseconds kInterval{100};
constexpr std::size_t kCells = 24;
constexpr const char* kEraseToLineEnd = "\033[K";
// A line that has wrapped in a narrow terminal could not be drawn over.
constexpr const char* kWrappingOff = "\033[?7l";
constexpr const char* kWrappingOn = "\033[?7h";

std::string progress_text(std::uint64_t done, std::uint64_t total, double seconds) {
  const std::string speed = size_text(static_cast<std::uint64_t>(static_cast<double>(done) / seconds));
  if (total == 0) return fmt::format("{} read, {}/s", size_text(done), speed);
  const double share = std::min(1.0, static_cast<double>(done) / static_cast<double>(total));
  return fmt::format("[{:<{}}] {:3}%  {} of {} read, {}/s", std::string(static_cast<std::size_t>(share * kCells), '#'),
                     kCells, static_cast<int>(share * 100), size_text(done), size_text(total), speed);
}

}  // namespace

void ProgressBar::update(std::uint64_t done, std::uint64_t total) {
  const Clock::time_point now = Clock::now();
  if (now - drawn_ < kInterval) return;
  drawn_ = now;
  visible_ = true;
  const std::chrono::duration<double> elapsed = now - started_;
  terminal_ << fmt::format("\r{}{}{}{}", kWrappingOff, progress_text(done, total, elapsed.count()), kEraseToLineEnd,
                           kWrappingOn)
            << std::flush;
}

void ProgressBar::erase() {
  if (std::exchange(visible_, false)) terminal_ << '\r' << kEraseToLineEnd << std::flush;
}

}  // namespace saltjoin
