// How the plans of queries are cut, and that their fragments together give the rows of one machine.
#include <gtest/gtest.h>

#include <algorithm>

#include "cases/case.hpp"
#include "support/expect.hpp"
#include "support/local_cluster.hpp"
#include "support/sandbox.hpp"
#include "tools/command_line.hpp"
#include "tools/sql_command.hpp"

namespace saltjoin::test {
namespace {

constexpr LocalCluster::Settings kShuffling{.broadcast_bytes = 0, .split_bytes = 8 << 10};
constexpr LocalCluster::Settings kBroadcasting{.broadcast_bytes = 1 << 20, .split_bytes = 8 << 10};

Job job_of(std::vector<std::string> words) {
  words.insert(words.end(), {"--device", "cpu"});
  return read_queries(parse_arguments(sql_command(), "saltjoin sql", words)).at(0);
}

// Half of the sales are in shop 1. Some have no shop, or one that is not listed, and 1.5 is also spelled 1.50.
class ClusterSql : public testing::Test {
  Sandbox sandbox_;

 protected:
  ClusterSql() {
    std::string sales = "id,shop,amount,day\n";
    for (int id = 0; id < 2000; ++id) {
      const std::string shop = id % 2 == 0 ? "1" : id % 31 == 0 ? "" : std::to_string(id % 47);
      sales += std::to_string(id) + "," + shop + "," + std::to_string(id * 7 % 13) + (id % 3 == 0 ? ".5" : ".50") +
               ",2024-03-0" + std::to_string(id % 5 + 1) + "\n";
    }
    std::string shops = "shop,city,size\n";
    for (int shop = 1; shop < 60; shop += shop == 20 ? 5 : 1)
      shops += std::to_string(shop) + ",c" + std::to_string(shop % 7) + "," + std::to_string(shop % 11) + "\n";
    write_files({{"sales.csv", sales}, {"shops.csv", shops}});
  }

  static LocalCluster cluster_for(const std::string& query, LocalCluster::Settings settings) {
    return {job_of({query, "--warehouse", "."}), settings};
  }

  static std::string on_one_machine(const std::string& query) {
    const Outcome outcome = run_command("sql \"" + query + "\" --warehouse . --device cpu");
    EXPECT_TRUE(ends_with(outcome, 0));
    EXPECT_GT(sorted_lines(outcome.out).size(), 1) << query;
    return outcome.out;
  }

  static void expect_same_rows(const std::string& query) {
    const std::vector<std::string> expected = sorted_lines(on_one_machine(query));
    for (const LocalCluster::Settings settings : {kShuffling, kBroadcasting})
      EXPECT_TRUE(sorted_lines(cluster_for(query, settings).run()) == expected) << query;
  }

  static void expect_same_text(const std::string& query) {
    const std::string expected = on_one_machine(query);
    for (const LocalCluster::Settings settings : {kShuffling, kBroadcasting})
      EXPECT_TRUE(same_text(cluster_for(query, settings).run(), expected)) << query;
  }

  // For each stage but the last: B for a broadcast, 1 if one task gets all rows, and N for any other shuffle.
  static std::string exchanges_of(const std::string& query, LocalCluster::Settings settings = kBroadcasting) {
    std::string letters;
    const LocalCluster cluster = cluster_for(query, settings);
    for (const cluster::PlannedStage& stage : cluster.stages()) letters += "B1N"[std::min(stage.partitions, 2U)];
    return letters.substr(0, letters.size() - 1);
  }
};

TEST_F(ClusterSql, RowsCrossTheNetworkOnlyWhereTheyMust) {
  EXPECT_EQ(exchanges_of("SELECT id FROM sales WHERE amount > 3"), "");
  EXPECT_EQ(exchanges_of("SELECT id FROM sales UNION ALL SELECT shop FROM shops"), "");
  EXPECT_EQ(exchanges_of("SELECT count(*) FROM (SELECT 1 UNION ALL SELECT 2)"), "");
  EXPECT_EQ(exchanges_of("SELECT * FROM shops JOIN sales USING (shop)"), "B");
  EXPECT_EQ(exchanges_of("SELECT * FROM shops RIGHT JOIN sales USING (shop)"), "B");
  EXPECT_EQ(exchanges_of("SELECT * FROM sales FULL JOIN shops USING (shop)"), "N");
  EXPECT_EQ(exchanges_of("SELECT max(n) FROM (SELECT count(*) n FROM sales GROUP BY shop)"), "N1");
  EXPECT_EQ(exchanges_of("SELECT id FROM sales WHERE id > (SELECT avg(size) FROM shops)", kShuffling), "1B");
  EXPECT_EQ(exchanges_of("SELECT rank() OVER (PARTITION BY shop ORDER BY id), sum(id) OVER (PARTITION BY shop ORDER BY "
                         "day) FROM sales"),
            "N");
}

TEST_F(ClusterSql, JoinsAnyTwoPlans) {
  for (const std::string kind : {"", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"}) {
    expect_same_rows("SELECT * FROM (SELECT shop, day, sum(amount) total FROM sales GROUP BY 1, 2) " + kind +
                     " JOIN (SELECT a.shop, b.size FROM shops a JOIN shops b ON a.size = b.shop) USING (shop)");
  }
  expect_same_rows(
      "SELECT id, x.size FROM sales s ASOF LEFT JOIN (SELECT size, city FROM shops UNION ALL SELECT size, 'z' FROM "
      "shops) x ON s.amount >= x.size");
  expect_same_rows("SELECT id, city FROM sales s LEFT JOIN shops p ON s.shop = p.shop AND id + size < 99 OR id = size");
}

TEST_F(ClusterSql, SaltsAHotKeyAboveAnyPlan) {
  const std::string query =
      "SELECT id, place, city FROM (SELECT *, rank() OVER (PARTITION BY day ORDER BY amount) place FROM sales) "
      "FULL JOIN shops USING (shop)";
  expect_same_rows(query);
  LocalCluster cluster = cluster_for(query, kShuffling);
  cluster.run();
  EXPECT_NE(cluster.summary().find("hot keys: '1'"), std::string::npos) << cluster.summary();
}

TEST_F(ClusterSql, TotalsTotalsAndGroupingSets) {
  expect_same_rows(
      "SELECT n, count(*), sum(total) FROM (SELECT count(DISTINCT day) n, sum(amount) total FROM sales GROUP BY shop) "
      "GROUP BY n");
  expect_same_rows(
      "SELECT city, day, sum(amount), min(amount) FROM sales JOIN shops USING (shop) GROUP BY CUBE (city, day)");
  expect_same_rows("SELECT count(*), sum(amount) FROM sales WHERE id < 0 UNION ALL SELECT count(*), 1 FROM shops");
}

TEST_F(ClusterSql, WindowsAndDistinctRowsKeepTheirTies) {
  expect_same_rows(
      "SELECT id, row_number() OVER (PARTITION BY shop ORDER BY day), lag(id) OVER (ORDER BY amount), count(*) OVER "
      "(PARTITION BY amount + 0) FROM sales");
  expect_same_rows("SELECT DISTINCT amount + 0, shop FROM sales");
  expect_same_rows(
      "SELECT shop FROM sales EXCEPT ALL SELECT size FROM shops UNION SELECT shop FROM shops INTERSECT SELECT id FROM "
      "sales");
}

TEST_F(ClusterSql, SharesResultsAndJoinsSubqueries) {
  expect_same_rows(
      "WITH t AS (SELECT shop, sum(amount) total FROM sales GROUP BY 1) SELECT * FROM t WHERE total > (SELECT "
      "min(total) FROM t) UNION ALL SELECT * FROM t");
  expect_same_rows(
      "SELECT shop, (SELECT max(id) FROM sales s WHERE s.shop < p.shop) FROM shops p WHERE size NOT IN (SELECT id FROM "
      "sales WHERE id > 4)");
}

TEST_F(ClusterSql, ExplodesListsAndSortsGroups) {
  expect_same_rows("SELECT shop, median(amount), collect_list(id), first(day), count(*) FROM sales GROUP BY shop");
  expect_same_text(
      "SELECT id, part, city FROM (SELECT id, part FROM sales LATERAL VIEW explode(split(day, '-')) t AS part) "
      "FULL JOIN shops ON cast(part AS INT) = size ORDER BY city DESC LIMIT 700");
}

TEST_F(ClusterSql, OrdersAndLimitsAsOneMachineDoes) {
  expect_same_text("SELECT * FROM sales WHERE amount > 3");
  expect_same_text("SELECT id, city FROM sales JOIN shops USING (shop) ORDER BY city DESC, amount");
  expect_same_text("SELECT id FROM sales ORDER BY amount DESC LIMIT 7 OFFSET 300");
  expect_same_text("SELECT * FROM (SELECT id, shop FROM sales LIMIT 900) ORDER BY shop DESC LIMIT 5");
  expect_same_rows("SELECT id, city FROM sales JOIN shops USING (shop) LIMIT 600");
}

TEST_F(ClusterSql, EachTaskSendsOnlyTheRowsThatALimitCouldKeep) {
  LocalCluster cluster = cluster_for("SELECT id FROM sales ORDER BY amount LIMIT 3", kShuffling);
  cluster.run();
  EXPECT_LT(cluster.rows_sent(0), 30);
}

TEST_F(ClusterSql, AFaultCountsOnlyBeforeALimitHasItsRows) {
  expect_same_text("SELECT id FROM sales WHERE 1 / (1900 - id) > 0 LIMIT 500");
  EXPECT_THROW(cluster_for("SELECT id FROM sales WHERE 1 / (1900 - id) > 0 LIMIT 1950", kShuffling).run(), Error);
}

// Each task gets a row or two of their small tables.
TEST(ClusterSqlCases, GiveTheRowsOfOneMachine) {
  int compared = 0;
  for (const std::span<const Case> table : {sql_query_cases(), sql_value_cases()}) {
    for (const Case& query : table) {
      if (!runs_a_job(query.command) || query.expected.status != 0 || query.writes.size() != 0) continue;
      if (query.command.find("EXPLAIN") != std::string_view::npos) continue;
      SCOPED_TRACE(query.name);
      const Sandbox sandbox;
      for (const File& file : query.files) write_files({{std::string(file.path), std::string(file.bytes)}});
      std::vector<std::string> words = split_words(query.command.substr(4));
      words.insert(words.end(), {"--threads", "1"});
      for (const std::uint64_t broadcast_bytes : {0, 1 << 20}) {
        Job job = job_of(words);
        job.execution.partitions = broadcast_bytes == 0 ? 2 : 0;
        std::string rows;
        EXPECT_NO_THROW(rows = LocalCluster(job, {broadcast_bytes, 48}).run());
        EXPECT_EQ(sorted_lines(rows), sorted_lines(std::string(query.expected.out)));
      }
      ++compared;
    }
  }
  EXPECT_GT(compared, 30);
}

}  // namespace
}  // namespace saltjoin::test
