// What only the GPU engine's host build can show: device failures at every call, and races inside kernels.
#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <string>

#include "cuda/host_build/controls.hpp"
#include "engine/gpu.hpp"
#include "random/trial.hpp"
#include "support/expect.hpp"
#include "support/orders.hpp"

namespace saltjoin::test {
namespace {

namespace host_build = gpu::host_build;

// Leaves the switches as the next test expects them.
class Switches {
 public:
  explicit Switches(unsigned kernel_threads) { host_build::set_kernel_threads(kernel_threads); }
  ~Switches() {
    host_build::fail_at_call(0);
    host_build::set_kernel_threads(1);
  }
  Switches(const Switches&) = delete;
  Switches& operator=(const Switches&) = delete;
};

// Fails the first device call, then a later one, and so on, until the job no longer makes that many. The distance
// between them is one call for short jobs, and grows so that no job is run much more than `most_runs` times.
void fail_each_call(const std::string& command, std::uint64_t most_runs,
                    const std::function<void(const Outcome&)>& check, std::uint64_t row_memory = 0) {
  const TestHooks hooks{.row_memory = row_memory, .auto_prefers_gpu = true};
  const auto run_failing_at = [&](std::uint64_t call) {
    const Sandbox sandbox;
    write_orders(40, 12, 30);
    host_build::fail_at_call(call);
    const Outcome outcome = run_command(command, hooks);
    if (call == 0 || host_build::calls_made() < call) {
      EXPECT_TRUE(ends_with(outcome, 0));
      EXPECT_EQ(outcome.report().text("/device"), "gpu");
      return false;
    }
    SCOPED_TRACE(testing::Message() << "failing at call " << call << ": saltjoin " << command);
    check(outcome);
    return true;
  };
  run_failing_at(0);
  const std::uint64_t stride = 1 + host_build::calls_made() / most_runs;
  std::uint64_t call = 1;
  while (!testing::Test::HasFailure() && run_failing_at(call)) call += stride;
  EXPECT_GT(call, 5U) << "too few calls failed";
}

std::string joined_orders() { return make_orders(40, 12, 30).joined; }

std::string join_with(const char* flags) { return kJoinOrders + std::string(flags); }

void expect_finished_on_the_cpu(const Outcome& outcome) {
  ASSERT_TRUE(ends_with(outcome, 0, {"saltjoin: warning: ", "CPU"}));
  EXPECT_EQ(outcome.report().text("/device"), "cpu");
  EXPECT_EQ(outcome.report().count("/inputs/0/rows_read"), 40U);
}

void expect_whole_file_from_the_cpu(const Outcome& outcome) {
  ASSERT_NO_FATAL_FAILURE(expect_finished_on_the_cpu(outcome));
  EXPECT_TRUE(same_text(read_file("out.csv"), joined_orders()));
}

void expect_failure_without_output(const Outcome& outcome) {
  EXPECT_TRUE(ends_with(outcome, 1, {"GPU"}));
  EXPECT_EQ(files_in().size(), 2U);
}

// Rows that have left cannot be taken back, so the job may also give up.
void expect_no_row_twice(const Outcome& outcome) {
  if (outcome.status == 0 || outcome.out.empty()) {
    expect_finished_on_the_cpu(outcome);
    EXPECT_TRUE(same_text(outcome.out, joined_orders()));
  } else {
    EXPECT_TRUE(ends_with(outcome, 1, {"GPU"}));
    EXPECT_TRUE(same_text(outcome.out, joined_orders().substr(0, outcome.out.size())));
  }
}

TEST(HostBuild, PosesAsAGpuSoThatNoTestOfItIsSkipped) { EXPECT_FALSE(survey_gpus().cards.empty()); }

TEST(HostBuild, IsNotStartedForASmallJob) {
  const Sandbox sandbox;
  const Orders tables = write_orders(10, 10);
  host_build::fail_at_call(0);
  const Outcome outcome = run_command(kJoinOrders);
  ASSERT_TRUE(prints(outcome, tables.joined));
  EXPECT_EQ(outcome.report().text("/device"), "cpu");
  EXPECT_EQ(host_build::calls_made(), 0U);
}

class DeviceFailure : public testing::Test {
  Switches switches_{1};
};

TEST_F(DeviceFailure, AutoFinishesAFileOnTheCpu) {
  fail_each_call(join_with(" --threads 1 -o out.csv"), 400, expect_whole_file_from_the_cpu);
}

TEST_F(DeviceFailure, AutoFinishesASpillingJobOnTheCpu) {
  fail_each_call(join_with(" --threads 1 --salts 2 --partitions 2 -o out.csv"), 150, expect_whole_file_from_the_cpu,
                 2048);
}

TEST_F(DeviceFailure, AutoNeverRepeatsARowOnStandardOutput) {
  fail_each_call(join_with(" --threads 1 --batch-size 128"), 300, expect_no_row_twice);
}

TEST_F(DeviceFailure, AutoStartsTotalsAndSideFilesAfresh) {
  const auto check = [](const Outcome& outcome) {
    ASSERT_NO_FATAL_FAILURE(expect_finished_on_the_cpu(outcome));
    EXPECT_EQ(outcome.out, "count\n0\n");
    EXPECT_TRUE(same_text(read_file("lost.csv"), read_file("orders.csv")));
  };
  fail_each_call(
      "join orders.csv products.csv --on order=product --threads 1 --batch-size 128 --agg count --unmatched a=lost.csv",
      150, check);
}

TEST_F(DeviceFailure, IsAnErrorIfTheGpuWasAskedFor) {
  fail_each_call(join_with(" --device=gpu --threads 1 --group-by name --agg count --order key -o out.csv"), 400,
                 expect_failure_without_output);
}

class ThreadedDeviceFailure : public testing::Test {
  Switches switches_{2};
};

TEST_F(ThreadedDeviceFailure, StopsEveryWorker) {
  fail_each_call(join_with(" --device=gpu --threads 4 --batch-size 64 --partitions 3 -o out.csv"), 25,
                 expect_failure_without_output);
}

TEST_F(ThreadedDeviceFailure, AutoNeverRepeatsARow) {
  fail_each_call(join_with(" --threads 4 --batch-size 64"), 25, expect_no_row_twice);
}

class ThreadedKernels : public TrialTest {
  Switches switches_{3};
};

TEST_P(ThreadedKernels, AgreeWithTheReference) {
  try_seeds(18, [](Dice& dice, std::size_t seed) {
    Recipe recipe{{400, 120}, 60, 40, 10, static_cast<naive::How>(seed % 6), true};
    recipe.groups = dice.percent(40) ? Groups::kSome : Groups::kNone;
    Trial trial{recipe, " --threads=2" + dice.pick({"", " --partitions=3", " --salts=2 --partitions=3"}), {}};
    if (dice.percent(30)) trial.hooks.hash_bits = 2;
    return trial;
  });
}

INSTANTIATE_TEST_SUITE_P(, ThreadedKernels, testing::Values(kEngines[1]), testing::PrintToStringParamName());

}  // namespace
}  // namespace saltjoin::test
