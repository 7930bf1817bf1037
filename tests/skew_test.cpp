// `saltjoin skew`. The manual fixes its columns and their order, but not their names or how a share is printed.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "naive/reader.hpp"
#include "support/expect.hpp"
#include "support/orders.hpp"
#include "support/sandbox.hpp"

namespace saltjoin::test {
namespace {

using Rows = std::vector<naive::Row>;

// The first columns of the rows below the header.
Rows top_keys(const Outcome& outcome, std::size_t columns) {
  EXPECT_TRUE(ends_with(outcome, 0));
  const naive::Table table = naive::table_with_header(naive::read_records(outcome.out, {'\t'}));
  EXPECT_TRUE(table.bad_rows.empty()) << outcome.out;
  EXPECT_GT(table.width, columns) << "no share in " << outcome.out;
  Rows rows = table.rows;
  for (naive::Row& row : rows) row.resize(columns);
  return rows;
}

class Skew : public testing::Test {
  Sandbox sandbox_;
};

TEST_F(Skew, CountsTheKeysOfOneInput) {
  write_file("in.csv", "v,town\n" + repeated("1,Aue\n", 9) + repeated("1,Ulm\n", 30) + "1,\"Ulm\"\n1,Zug\n");
  EXPECT_EQ(top_keys(run_command("skew in.csv --key town"), 2), (Rows{{"Ulm", "31"}, {"Aue", "9"}, {"Zug", "1"}}));
  EXPECT_EQ(top_keys(run_command("skew in.csv --key town --top 1"), 2), (Rows{{"Ulm", "31"}}));
}

TEST_F(Skew, RanksTheKeysOfAJoinByJoinedRows) {
  write_file("l.tsv", repeated("x\tmany\n", 50) + repeated("x\tboth\n", 13) + "x\tone\n");
  write_file("r.tsv", "many\ty\n" + repeated("both\ty\n", 7) + repeated("one\ty\n", 2));
  const Outcome outcome = run_command("skew l.tsv r.tsv --on 2=1");
  EXPECT_EQ(top_keys(outcome, 4), (Rows{{"both", "13", "7", "91"}, {"many", "50", "1", "50"}, {"one", "1", "2", "2"}}));
  EXPECT_TRUE(ends_with(outcome, 0, {"143", "distinct", "null", "salt", "broadcast"}));
}

TEST_F(Skew, ShowsTenKeysByDefault) {
  write_orders(300, 30, 20);
  const Rows rows = top_keys(run_command("skew orders.csv products.csv --on product"), 2);
  ASSERT_EQ(rows.size(), 10U);
  EXPECT_EQ(rows[0], (naive::Row{"p0", "68"}));  // 60 hot orders, and 8 of the 10 that are p0's in any case.
}

TEST_F(Skew, DoesNotDoTheJoin) {
  write_file("in.tsv", repeated("busy\t1\n", 70000));
  EXPECT_EQ(top_keys(run_command("skew in.tsv in.tsv --on 1"), 4), (Rows{{"busy", "70000", "70000", "4900000000"}}));
}

TEST_F(Skew, IsExactWhenTheKeysDoNotFit) {
  write_file("orders.csv", make_orders(6000, 6000).orders + repeated("o,p5999\n", 2) + "o,p17\n");
  const Outcome outcome = run_command("skew orders.csv --key product --top 2", {.hash_bits = 2, .row_memory = 8192});
  EXPECT_EQ(top_keys(outcome, 2), (Rows{{"p5999", "3"}, {"p17", "2"}}));
}

TEST_F(Skew, APageKeepsKeysAsText) {
  write_file("in.tsv", repeated("<script>boom()</script>\t1\n", 3));
  ASSERT_TRUE(ends_with(run_command("skew in.tsv --key 1 --html page.html"), 0));
  const std::string page = read_file("page.html");
  EXPECT_NE(page.find("boom()"), std::string::npos);
  EXPECT_EQ(page.find("<script>boom"), std::string::npos);
}

TEST_F(Skew, BadInputAndUsageHaveTheirStatuses) {
  write_file("in.csv", "k,v\n1,2\n3,4\n5\n");
  EXPECT_TRUE(ends_with(run_command("skew in.csv --key k"), 1, {"in.csv:4:"}));
  EXPECT_TRUE(ends_with(run_command("skew in.csv --key town"), 2, {"town"}));
  EXPECT_TRUE(ends_with(run_command("skew in.csv"), 2, {"--key"}));
  EXPECT_TRUE(ends_with(run_command("skew in.csv in.csv"), 2, {"--on"}));
}

}  // namespace
}  // namespace saltjoin::test
