// The jobs of the flags on a cluster's tasks.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "saltjoin/saltjoin.hpp"
#include "support/local_cluster.hpp"
#include "support/orders.hpp"
#include "support/sandbox.hpp"

namespace saltjoin::test {
namespace {

class Cluster : public testing::Test {
  Sandbox sandbox_;

 protected:
  Cluster() { write_orders(6000, 700, 50); }

  // Gives the summary of the run that repartitions.
  [[nodiscard]] std::string expect_the_rows_of_one_machine() const {
    Job alone = job;
    alone.output = {.path = "alone.csv", .overwrite = true, .header = false};
    run(alone);
    const std::vector<std::string> expected = sorted_lines(read_file("alone.csv"));
    EXPECT_FALSE(expected.empty());
    EXPECT_TRUE(sorted_lines(LocalCluster(job, {.broadcast_bytes = 1 << 20}).run()) == expected);
    LocalCluster shuffling(job, {});
    EXPECT_TRUE(sorted_lines(shuffling.run()) == expected);
    return shuffling.summary();
  }

  Job job{.inputs = {{.path = "orders.csv"}, {.path = "products.csv"}},
          .steps = {{.on = "product"}},
          .order = Order::kAny,
          .output = {.path = "out/", .header = false},
          .execution = {.device = Device::kCpu}};
};

TEST_F(Cluster, SaltsAHotKeyInEveryKindOfJoin) {
  write_file("products.csv", make_orders(0, 600).products + "unsold,x\n,no key\n");
  for (const How how : {How::kInner, How::kLeft, How::kRight, How::kFull, How::kSemi, How::kAnti}) {
    job.steps[0].how = how;
    EXPECT_NE(expect_the_rows_of_one_machine().find("hot keys: 'p0'"), std::string::npos);
  }
}

TEST_F(Cluster, ChainsJoinsWithFiltersAndComputedKeys) {
  job.inputs.push_back({.path = "products.csv", .duplicates = Duplicates::kLast});
  job.inputs[0].filters = {"length(order) > 3"};
  job.steps.push_back({.on = "length(a.product)=length(product)", .how = How::kLeft});
  job.where = {"b.name <> c.name"};
  job.select = "order,upper(c.name)";
  EXPECT_NE(expect_the_rows_of_one_machine().find("6,000 rows read, 100 rows filtered out"), std::string::npos);
}

TEST_F(Cluster, JoinsWithConditions) {
  for (const How how : {How::kFull, How::kAsofLeft}) {
    job.steps[0] = {.on = "product,length(order)>=length(name) - 3", .how = how};
    EXPECT_EQ(expect_the_rows_of_one_machine().find("salted"), std::string::npos);
  }
}

TEST_F(Cluster, SelectsFromOneInput) {
  job.inputs.pop_back();
  job.steps.clear();
  job.inputs[0].filters = {"length(order) > 3"};
  job.select = "upper(order)";
  EXPECT_NE(expect_the_rows_of_one_machine().find("5,900 rows written"), std::string::npos);
}

TEST_F(Cluster, MergesTotalsAndDistinctCounts) {
  job.aggregation = {.group_by = "length(name):n",
                     .agg = "count,count(distinct name),count(distinct length(order)),avg(length(order) / 8)",
                     .having = {"count > 50"}};
  EXPECT_NE(expect_the_rows_of_one_machine().find("3 groups"), std::string::npos);
}

TEST_F(Cluster, SortsLimitsAndKeepsDistinctRowsWithoutTotals) {
  job.order = Order::kInput;
  job.distinct_on = "length(order),length(name)";
  job.aggregation = {.order_by = "name:desc", .limit = 4};
  EXPECT_NE(expect_the_rows_of_one_machine().find("4 rows written"), std::string::npos);
  EXPECT_EQ(LocalCluster(job, {}).run(), read_file("alone.csv"));
}

TEST_F(Cluster, KeepsTheInputOrderIfItIsAskedFor) {
  job.order = Order::kInput;
  EXPECT_NE(expect_the_rows_of_one_machine().find("6,000 rows read"), std::string::npos);
  EXPECT_TRUE(LocalCluster(job, {}).run() == read_file("alone.csv"));
  LocalCluster broadcasting(job, {.broadcast_bytes = 1 << 20});
  EXPECT_TRUE(broadcasting.run() == read_file("alone.csv"));
  EXPECT_GT(broadcasting.parts().size(), 1);
}

TEST_F(Cluster, WritesOnePartForEachPartitionAndSpreadsAHotOne) {
  job.select = "order,product,name";
  job.output.partition_by = "product";
  job.steps[0].how = How::kLeft;
  job.execution.partitions = 3;
  LocalCluster cluster(job, {});
  EXPECT_EQ(sorted_lines(cluster.run()).size(), 6000);
  EXPECT_EQ(std::ranges::count(cluster.parts(), "product=p0/"), 3);
  EXPECT_EQ(std::set(cluster.parts().begin(), cluster.parts().end()).size(), cluster.parts().size() - 2);
}

}  // namespace
}  // namespace saltjoin::test
