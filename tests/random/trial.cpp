#include "random/trial.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sstream>
#include <utility>

#include "random/query_scenario.hpp"
#include "support/expect.hpp"

namespace saltjoin::test {
namespace {

std::string sorted_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line + '\n');
  std::sort(lines.begin(), lines.end());
  std::string sorted;
  for (const std::string& line : lines) sorted += line;
  return sorted;
}

void compare_refusal(const Outcome& outcome, const Scenario& scenario) {
  ASSERT_TRUE(ends_with(outcome, 1));
  EXPECT_EQ(files_in().size(), scenario.files.size());
  const auto is_said = [&](const std::string& words) { return outcome.messages.find(words) != std::string::npos; };
  EXPECT_TRUE(std::any_of(scenario.complaints.begin(), scenario.complaints.end(), is_said))
      << "none of " << testing::PrintToString(scenario.complaints) << " is in:\n"
      << outcome.messages;
}

void compare(const Outcome& outcome, const Scenario& scenario) {
  if (!scenario.complaints.empty()) return compare_refusal(outcome, scenario);
  ASSERT_TRUE(ends_with(outcome, 0));
  EXPECT_EQ(files_in().size(), scenario.files.size() + scenario.side_files.size());
  ASSERT_TRUE(scenario.any_order ? same_text(sorted_lines(outcome.out), sorted_lines(scenario.out))
                                 : same_text(outcome.out, scenario.out));
  for (const auto& [path, bytes] : scenario.side_files) EXPECT_TRUE(same_text(read_file(path), bytes)) << path;
  const Report report = outcome.report();
  for (const auto& [pointer, count] : scenario.counters) EXPECT_EQ(report.count(pointer), count) << pointer;
}

std::filesystem::path keep(const Scenario& scenario) {
  std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
  std::replace(name.begin(), name.end(), '/', '-');
  std::filesystem::path folder = std::filesystem::temp_directory_path() / ("saltjoin-failed-" + name);
  std::filesystem::remove_all(folder);
  for (const auto& [path, bytes] : scenario.files) write_file(folder / path, bytes);
  write_file(folder / "expected", scenario.out);
  return folder;
}

}  // namespace

std::vector<Report> TrialTest::try_seeds(std::size_t seeds, const std::function<Trial(Dice&, std::size_t)>& draw) {
  const char* setting = std::getenv("SALTJOIN_FIRST_SEED");
  const std::size_t first = setting == nullptr ? 0 : std::stoull(setting);
  std::vector<Report> reports;
  for (std::size_t seed = first; seed < first + seeds; ++seed) {
    Dice dice(seed);
    const Trial trial = draw(dice, seed);
    const Scenario scenario = (trial.recipe.expressions ? draw_query_scenario : draw_scenario)(dice, trial.recipe);
    const std::string command = scenario.command + trial.flags;
    SCOPED_TRACE(testing::Message() << "seed " << seed << ", hash_bits " << trial.hooks.hash_bits << ", row_memory "
                                    << trial.hooks.row_memory << ": saltjoin " << command
                                    << " --device=" << way().device);
    const Sandbox sandbox;
    write_files(scenario.files);
    const Outcome outcome = run(command, trial.hooks);
    compare(outcome, scenario);
    if (HasFailure()) {
      ADD_FAILURE() << "the inputs and the expected result are in " << keep(scenario);
      break;
    }
    if (outcome.status == 0) reports.push_back(outcome.report());
  }
  return reports;
}

Trial with_any_execution(Dice& dice, Recipe recipe) {
  Trial trial{std::move(recipe), dice.pick({"", "", " --strategy=broadcast", " --strategy=repartition"}), {}};
  if (trial.flags != " --strategy=broadcast") {
    if (dice.percent(30)) trial.flags += " --partitions=" + dice.pick({"1", "2", "7", "64"});
    if (dice.percent(30)) trial.flags += " --salts=" + dice.pick({"off", "2", "3", "16"});
    if (dice.percent(30)) trial.hooks.row_memory = std::size_t{2048} << dice.below(6);
  }
  trial.flags += " --threads=" + dice.pick({"1", "2", "3", "5"});
  if (dice.percent(70)) trial.flags += " --batch-size=" + dice.pick({"1", "7", "64", "300", "2K"});
  if (dice.percent(10)) trial.flags += " --verify";
  if (dice.percent(30)) trial.hooks.hash_bits = 2;
  trial.hooks.copies_records_at_once = dice.percent(50);
  return trial;
}

}  // namespace saltjoin::test
