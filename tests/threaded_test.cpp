// Many workers and small batches, with and without failures. CI runs the suites named Threaded* under TSan.
#include <gtest/gtest.h>

#include <string>

#include "support/expect.hpp"
#include "support/orders.hpp"
#include "support/ways.hpp"

namespace saltjoin::test {
namespace {

constexpr const char* kPlans[] = {"", " --strategy repartition", " --salts 3", " --order key"};

class ThreadedJobs : public WayTest {
 protected:
  [[nodiscard]] Outcome run_busily(const std::string& flags, const TestHooks& hooks = {}) const {
    return run(kJoinOrders + flags + " --threads 8 --batch-size 256", hooks);
  }
};

TEST_P(ThreadedJobs, KeepTheOrderWhileSpilling) {
  const Orders tables = write_orders(2000, 900, 30);
  const Outcome outcome = run_busily(" --verify -o out.csv", {.row_memory = 8192});
  ASSERT_TRUE(ends_with(outcome, 0));
  EXPECT_TRUE(same_text(read_file("out.csv"), tables.joined));
  EXPECT_GT(outcome.report().count("/spilled_bytes"), 0U);
}

TEST_P(ThreadedJobs, CompressAndReadManyPartsAtOnce) {
  const Orders tables = write_orders(2000, 50);
  ASSERT_TRUE(ends_with(run_busily(" -o out/ --part-size 2K --compress gz"), 0));
  EXPECT_GT(files_in("out").size(), 2U);
  EXPECT_TRUE(prints(run("join out products.csv --on product --how semi --threads 8 --batch-size 256"), tables.joined));
}

TEST_P(ThreadedJobs, ReportTheEarliestOfManyBadRows) {
  write_file("orders.csv", write_orders(700, 50).orders + repeated("short\n\"open\no,p1\n", 500));
  for (const char* plan : kPlans) EXPECT_TRUE(ends_with(run_busily(plan), 1, {"orders.csv:702: 1 field"})) << plan;
}

TEST_P(ThreadedJobs, ReportTheEarliestOfManyNonNumbers) {
  const Orders tables = write_orders(0, 50);
  std::string orders = tables.orders + repeated("5,p1\n", 700);
  for (int i = 0; i < 500; ++i) orders += "x,p" + std::to_string(i % 50) + "\n";
  write_file("orders.csv", orders);
  for (const std::string plan : kPlans) {
    EXPECT_TRUE(ends_with(run_busily(plan + " --group-by name --agg sum(order)"), 1, {"orders.csv:702:"})) << plan;
  }
}

TEST_P(ThreadedJobs, AFailureWhileWritingWakesEveryWorker) {
  const Orders tables = write_orders(700, 50);
  write_file("orders.csv", tables.orders + "\"o,1\",p1\n" + repeated("o,p1\n", 2000));
  const Files before = files_in();
  for (const std::string plan : kPlans) {
    EXPECT_TRUE(ends_with(run_busily(plan + " --out-quote none -o out/"), 1, {"--out-quote"})) << plan;
    EXPECT_TRUE(ends_with(run_busily(plan + " --max-rows 900 -o out.csv"), 1, {"--max-rows"})) << plan;
  }
  EXPECT_EQ(files_in(), before);
}

TEST_P(ThreadedJobs, RejectsKeepTheInputsOrder) {
  std::string orders = write_orders(100, 50).orders;
  std::string rejects = "file,line,cause,row\n";
  for (int line = 102; line < 2000; line += 21) {
    orders += "short\n" + repeated("\"two\nlines\",p1\n", 10);
    rejects += "orders.csv," + std::to_string(line) + ",\"1 field, expected 2\",short\n";
  }
  write_file("orders.csv", orders);
  ASSERT_TRUE(ends_with(run_busily(" --rejects bad.csv"), 0));
  EXPECT_TRUE(same_text(read_file("bad.csv"), rejects));
}

INSTANTIATE_TEST_SUITE_P(, ThreadedJobs, testing::ValuesIn(kEngines), testing::PrintToStringParamName());

}  // namespace
}  // namespace saltjoin::test
