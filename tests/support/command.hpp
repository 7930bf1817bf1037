// Runs the whole command inside the test's process, in the current Sandbox.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/test_hooks.hpp"
#include "support/report.hpp"

namespace saltjoin::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string messages;
  std::string report_json;  // Empty if no report was written.

  [[nodiscard]] Report report() const { return Report(report_json); }
};

// Whether it is `join`, `aggregate`, `select`, or `sql` with one statement.
bool runs_a_job(std::string_view command);

// `command` is what follows "saltjoin" in a shell: spaces part the words, and single quotes keep them together.
// Outside those, \' is a quote, and a whole word may stand in double quotes.
std::vector<std::string> split_words(std::string_view command);

// A job also gets a --report outside the working directory.
Outcome run_command(std::string_view command, const TestHooks& hooks = {});

}  // namespace saltjoin::test
