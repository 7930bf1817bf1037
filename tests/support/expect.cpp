#include "support/expect.hpp"

#include <algorithm>
#include <string>

namespace saltjoin::test {

testing::AssertionResult same_text(std::string_view actual, std::string_view expected) {
  if (actual == expected) return testing::AssertionSuccess();
  constexpr std::size_t kShownBytes = 300;
  const std::string_view common(actual.begin(),
                                std::mismatch(actual.begin(), actual.end(), expected.begin(), expected.end()).first);
  const std::size_t line_start = common.rfind('\n') + 1;
  const auto from_there = [&](std::string_view text) {
    return testing::PrintToString(std::string(text.substr(line_start, kShownBytes)));
  };
  return testing::AssertionFailure() << actual.size() << " bytes, expected " << expected.size() << "; from line "
                                     << std::count(common.begin(), common.end(), '\n') + 1
                                     << ":\n  actual:   " << from_there(actual)
                                     << "\n  expected: " << from_there(expected);
}

testing::AssertionResult ends_with(const Outcome& outcome, int status, Phrases phrases) {
  if (outcome.status != status) {
    return testing::AssertionFailure() << "status " << outcome.status << ", expected " << status << "; it said:\n"
                                       << outcome.messages;
  }
  for (const std::string_view phrase : phrases) {
    if (outcome.messages.find(phrase) == std::string::npos) {
      return testing::AssertionFailure() << "no \"" << phrase << "\" in:\n" << outcome.messages;
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult prints(const Outcome& outcome, std::string_view expected) {
  return outcome.status == 0 ? same_text(outcome.out, expected) : ends_with(outcome, 0);
}

}  // namespace saltjoin::test
