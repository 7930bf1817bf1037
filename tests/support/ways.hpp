// The ways to run a job. All of them must give the same bytes.
#pragma once

#include <gtest/gtest.h>

#include <ostream>
#include <string>
#include <string_view>

#include "support/command.hpp"
#include "support/sandbox.hpp"

namespace saltjoin::test {

struct Way {
  std::string_view name;
  std::string_view device;
  std::string_view flags;
};

inline std::ostream& operator<<(std::ostream& out, const Way& way) { return out << way.name; }

inline constexpr Way kEngines[] = {{"Cpu", "cpu", ""}, {"Gpu", "gpu", ""}};

inline constexpr Way kWays[] = {
    {"Cpu", "cpu", ""},
    {"CpuRepartition", "cpu", " --strategy=repartition"},
    {"CpuTinyBatches", "cpu", " --batch-size=7"},
    {"Gpu", "gpu", ""},
    {"GpuRepartition", "gpu", " --strategy=repartition"},
    {"GpuTinyBatches", "gpu", " --batch-size=7"},
};

// Gives each test a Sandbox, and skips it with the reason if its way needs a GPU and there is none.
class WayFixture : public testing::Test {
 protected:
  void SetUp() override;
  [[nodiscard]] virtual Way way() const = 0;

  // Adds the way's flags, and checks that a job that succeeds ran on its device.
  [[nodiscard]] Outcome run(std::string_view command, const TestHooks& hooks = {}) const;

 private:
  Sandbox sandbox_;
};

// Instantiate it with ValuesIn(kWays) or ValuesIn(kEngines), and PrintToStringParamName().
class WayTest : public WayFixture, public testing::WithParamInterface<Way> {
 protected:
  [[nodiscard]] Way way() const override { return GetParam(); }
};

}  // namespace saltjoin::test
