// The plan that a job takes, as its report shows it. The result is the same under any plan.
#include <gtest/gtest.h>

#include <string>

#include "support/expect.hpp"
#include "support/orders.hpp"
#include "support/ways.hpp"

namespace saltjoin::test {
namespace {

using namespace std::string_literals;

constexpr const char* kManyPartitions = " --strategy repartition --partitions 16 --batch-size 64K";

double imbalance(const Report& report) {
  return report.real("/steps/0/largest_partition_rows") / report.real("/steps/0/mean_partition_rows");
}

using Planner = WayTest;

TEST_P(Planner, BroadcastsALookupThatFits) {
  const Orders tables = write_orders(500, 50);
  const Outcome outcome = run(kJoinOrders);
  ASSERT_TRUE(prints(outcome, tables.joined));
  EXPECT_EQ(outcome.report().text("/strategy"), "broadcast");
  EXPECT_TRUE(outcome.report().text("/steps/0/reason").starts_with("the index of b needs at most"));
  EXPECT_EQ(outcome.messages.find("the index of"), std::string::npos);
}

TEST_P(Planner, SaltsAndPartitionsImplyRepartition) {
  const Orders tables = write_orders(60, 20);
  const Outcome salted = run(kJoinOrders + " --salts 3"s);
  ASSERT_TRUE(prints(salted, tables.joined));
  EXPECT_EQ(salted.report().text("/strategy"), "repartition");
  EXPECT_EQ(salted.report().count("/salted_keys"), 20U);
  const Outcome parted = run(kJoinOrders + " --partitions 5"s);
  ASSERT_TRUE(prints(parted, tables.joined));
  EXPECT_EQ(parted.report().count("/steps/0/partitions"), 5U);
}

TEST_P(Planner, RepartitionsWhenTheLookupDoesNotFit) {
  const Orders tables = write_orders(4000, 4000);
  const Outcome outcome = run(kJoinOrders + " --batch-size 4K"s, {.row_memory = 16384});
  ASSERT_TRUE(prints(outcome, tables.joined));
  EXPECT_EQ(outcome.report().text("/strategy"), "repartition");
  EXPECT_GT(outcome.report().count("/spilled_bytes"), 0U);
}

TEST_P(Planner, ASmallLeftFiltersALargeRight) {
  const Orders tables = write_orders(10, 100000);
  const Outcome outcome = run(kJoinOrders + " --batch-size 64K"s, {.row_memory = 262144});
  ASSERT_TRUE(prints(outcome, tables.joined));
  EXPECT_EQ(outcome.report().text("/strategy"), "broadcast");
  EXPECT_GT(outcome.report().count("/steps/0/filtered_rows"), 90000U);
  EXPECT_EQ(outcome.report().count("/steps/0/right/unmatched"), 99990U);
}

TEST_P(Planner, SaltingLevelsThePartitions) {
  const Orders tables = write_orders(100000, 5003, 50);
  const Outcome salted = run(kJoinOrders + std::string(kManyPartitions));
  ASSERT_TRUE(prints(salted, tables.joined));
  EXPECT_LE(imbalance(salted.report()), 1.25);
  EXPECT_EQ(salted.report().text("/steps/0/hot_keys/0/key/0"), "p0");
  EXPECT_TRUE(ends_with(salted, 0, {"p0"}));

  const Outcome plain = run(kJoinOrders + std::string(kManyPartitions) + " --salts off");
  ASSERT_TRUE(prints(plain, tables.joined));
  EXPECT_GT(imbalance(plain.report()), 6);
  EXPECT_EQ(plain.report().count("/salted_keys"), 0U);
}

TEST_P(Planner, FindsAKeyThatIsHotOnlyAtTheEnd) {
  const Orders tables = write_orders(60000, 5003);
  write_file("orders.csv", tables.orders + repeated("late,p7\n", 40000));
  const Outcome outcome = run(kJoinOrders + std::string(kManyPartitions));
  ASSERT_TRUE(prints(outcome, tables.joined + repeated("late,p7,item 7\n", 40000)));
  EXPECT_EQ(outcome.report().text("/steps/0/hot_keys/0/key/0"), "p7");
  EXPECT_LE(imbalance(outcome.report()), 1.25);
}

TEST_P(Planner, NullKeysDoNotPileUp) {
  const Orders tables = write_orders(20000, 5003);
  write_file("orders.csv", tables.orders + repeated("lost,\n", 20000));
  const Outcome outcome = run(kJoinOrders + std::string(kManyPartitions) + " --how left --salts off");
  ASSERT_TRUE(prints(outcome, tables.joined + repeated("lost,,\n", 20000)));
  EXPECT_LE(imbalance(outcome.report()), 1.25);
}

TEST_P(Planner, AMissingTemporaryDirectoryNamesItsFlag) {
  write_orders(4000, 4000);
  EXPECT_TRUE(
      ends_with(run(kJoinOrders + " --temp-dir nowhere"s, {.row_memory = 16384}), 1, {"nowhere", "--temp-dir"}));
}

INSTANTIATE_TEST_SUITE_P(, Planner, testing::ValuesIn(kEngines), testing::PrintToStringParamName());

}  // namespace
}  // namespace saltjoin::test
