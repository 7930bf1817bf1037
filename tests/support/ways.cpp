#include "support/ways.hpp"

#include <utility>

#include "engine/gpu.hpp"

namespace saltjoin::test {

void WayFixture::SetUp() {
  if (way().device != "gpu") return;
  static const GpuSurvey survey = survey_gpus();
  if (survey.cards.empty()) GTEST_SKIP() << survey.why_none;
}

Outcome WayFixture::run(std::string_view command, const TestHooks& hooks) const {
  std::string line(command);
  const bool takes_a_device = runs_a_job(command);
  if (takes_a_device) line.append(" --device=").append(way().device).append(way().flags);
  Outcome outcome = run_command(line, hooks);
  if (takes_a_device && outcome.status == 0) {
    EXPECT_EQ(outcome.report().text("/device"), way().device) << line;
  }
  return outcome;
}

}  // namespace saltjoin::test
