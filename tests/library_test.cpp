// The public library's progress, cancelling and counters, and the limits that it finds in a container.
#include <gtest/gtest.h>

#include <filesystem>
#include <stop_token>
#include <vector>

#include "runtime/machine.hpp"
#include "saltjoin/saltjoin.hpp"
#include "support/orders.hpp"
#include "support/sandbox.hpp"

namespace saltjoin::test {
namespace {

class ThreadedLibrary : public testing::Test {
  Sandbox sandbox_;

 protected:
  const Orders tables = write_orders(5000, 50);
  const Job job{.inputs = {{.path = "orders.csv"}, {.path = "products.csv"}},
                .steps = {{.on = "product"}},
                .output = {.path = "out.csv"},
                .execution = {.threads = 4, .batch_size = 1024}};
  Counters counters;
};

TEST_F(ThreadedLibrary, ProgressRisesToTheSizeOfTheInputs) {
  std::vector<std::uint64_t> done;
  const std::uint64_t all = tables.orders.size() + tables.products.size();
  const auto note = [&](std::uint64_t bytes, std::uint64_t total) {
    EXPECT_EQ(total, all);
    done.push_back(bytes);
  };
  run(job, {.progress = note}, counters);
  ASSERT_GT(done.size(), 10U);
  EXPECT_LT(done.front(), all / 2);
  EXPECT_GT(done.back(), all - 100);
  EXPECT_EQ(read_file("out.csv"), tables.joined);
}

TEST_F(ThreadedLibrary, ACancelledJobStopsEarlyAndPublishesNothing) {
  std::stop_source stop;
  const auto cancel = [&](std::uint64_t bytes, std::uint64_t total) {
    if (bytes > total / 4) stop.request_stop();
  };
  try {
    run(job, {.progress = cancel, .stop = stop.get_token()}, counters);
    FAIL() << "the job ran to its end";
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "the job was cancelled");
  }
  EXPECT_LT(counters.inputs[0].rows_read, 2500U);
  EXPECT_EQ(files_in().size(), 2U);
}

TEST_F(ThreadedLibrary, AFailedJobKeepsItsCounters) {
  write_file("orders.csv", tables.orders + "short\n");
  EXPECT_THROW(run(job, {}, counters), Error);
  EXPECT_EQ(counters.inputs[0].rows_read, 5000U);
  EXPECT_EQ(counters.inputs[0].bad_rows, 1U);
  EXPECT_EQ(counters.inputs[1].rows_read, 50U);
}

TEST(Container, LeavesItsLeastLimitLessWhatCannotBeReclaimed) {
  const Sandbox sandbox;
  write_files({{"proc/meminfo", "MemAvailable: 1000 kB\n"},
               {"proc/self/cgroup", "0::/pod\n"},
               {"sys/fs/cgroup/pod/memory.max", "max\n"},
               {"sys/fs/cgroup/pod/memory.stat", "anon 1000\nfile 90000\nshmem 200\n"}});
  EXPECT_EQ(free_memory("."), 1024000U);
  write_file("sys/fs/cgroup/pod/memory.max", "9000\n");
  EXPECT_EQ(free_memory("."), 7800U);
  write_file("sys/fs/cgroup/pod/memory.high", "5000\n");
  EXPECT_EQ(free_memory("."), 3800U);
}

}  // namespace
}  // namespace saltjoin::test
