#include "support/command.hpp"

#include <filesystem>
#include <sstream>
#include <utility>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include "support/sandbox.hpp"
#include "tools/command_line.hpp"

namespace saltjoin::test {
namespace {

constexpr const char* kReportPath = "../report.json";
constexpr const char* kStandardOutputPath = "../standard-output";

}  // namespace

std::vector<std::string> split_words(std::string_view command) {
  std::vector<std::string> words;
  bool quoted = false;
  bool in_word = false;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char byte = command[at];
    if (byte == '"' && !in_word && at + 1 < command.size() && command[at + 1] != ' ') {
      words.emplace_back(command.substr(at + 1, command.find('"', at + 1) - at - 1));
      at += words.back().size() + 1;
      continue;
    }
    if (byte == ' ' && !quoted) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (byte == '\'' && !quoted && words.back().ends_with('\\')) {
      words.back().back() = byte;
    } else if (byte == '\'') {
      quoted = !quoted;
    } else {
      words.back() += byte;
    }
  }
  return words;
}

bool runs_a_job(std::string_view command) {
  return command.starts_with("join ") || command.starts_with("aggregate ") || command.starts_with("select ") ||
         (command.starts_with("sql ") && !command.starts_with("sql -f") && command.find(';') == std::string_view::npos);
}

Outcome run_command(std::string_view command, const TestHooks& given_hooks) {
  TestHooks hooks = given_hooks;
  hooks.trusts_card = true;  // The self-test needs the program, so the tests that run the program cover it.
  std::vector<std::string> args = split_words(command);
  if (runs_a_job(command)) args.push_back(std::string("--report=") + kReportPath);
  std::filesystem::remove(kReportPath);
  std::filesystem::remove(kStandardOutputPath);  // Quicker than truncating, which makes some file systems flush.

  const int standard_output = open(kStandardOutputPath, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  std::ostringstream messages;
  const int status = run_command_line(args, {.standard_output = standard_output, .test_hooks = &hooks}, messages);
  close(standard_output);
  return {status, read_file(kStandardOutputPath), messages.str(),
          std::filesystem::exists(kReportPath) ? read_file(kReportPath) : ""};
}

}  // namespace saltjoin::test
