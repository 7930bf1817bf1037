// --verify passes a right result, and publishes nothing of a wrong one.
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <span>
#include <string>

#include "support/expect.hpp"
#include "support/orders.hpp"
#include "support/ways.hpp"

namespace saltjoin::test {
namespace {

using namespace std::string_literals;

class Verify : public WayTest {
 protected:
  // Changes one byte in all: the first '#' of the first run's text.
  TestHooks with_one_wrong_byte() {
    planted_ = false;
    return {.tamper = [this](std::span<char> text) {
      const auto mark = std::find(text.begin(), text.end(), '#');
      if (mark != text.end() && !planted_.exchange(true)) *mark = '%';
    }};
  }

  void expect_caught(const std::string& command) {
    SCOPED_TRACE(command);
    const Files before = files_in();
    const Outcome outcome = run(command + " --verify", with_one_wrong_byte());
    EXPECT_TRUE(planted_);
    EXPECT_TRUE(ends_with(outcome, 3));
    EXPECT_EQ(outcome.out, "");
    EXPECT_EQ(files_in(), before);
  }

 private:
  std::atomic<bool> planted_ = false;
};

TEST_P(Verify, SaysWhatItCompared) {
  const Orders tables = write_orders(60, 7);
  const Outcome outcome = run(kJoinOrders + " --verify"s);
  ASSERT_TRUE(prints(outcome, tables.joined));
  const std::string verified = outcome.report().text("/verified");
  EXPECT_NE(verified, "");
  EXPECT_TRUE(ends_with(outcome, 0, {verified}));
  EXPECT_EQ(outcome.report().count("/rows_written"), 60U);
  EXPECT_EQ(outcome.report().count("/inputs/0/rows_read"), 60U);
}

TEST_P(Verify, CatchesOneWrongByteInAnyOutput) {
  write_file("orders.csv", write_orders(60, 7).orders + "o#,p1\n");
  write_file("old.csv", "an older result");
  for (const char* flags : {"", " -o out.csv", " -o out.csv.gz", " -o out/ --part-size 200", " -o old.csv --overwrite",
                            " --order any", " --order key", " --group-by order --agg count"}) {
    expect_caught(kJoinOrders + std::string(flags));
  }
}

TEST_P(Verify, CatchesAWrongByteInUnmatchedRows) {
  write_file("orders.csv", write_orders(60, 7).orders + "o#,gone\n");
  expect_caught(kJoinOrders + " --unmatched a=lost.csv -o out.csv"s);
}

TEST_P(Verify, AnyOrderStillCountsEqualRows) {
  write_files({{"l.tsv", "1\t#\n1\t#\n1\t#\n1\t%\n"}, {"r.tsv", "1\tx\n"}});
  expect_caught("join l.tsv r.tsv --on 1 --order any");
}

TEST_P(Verify, BadDataIsStillBadData) {
  write_file("orders.csv", write_orders(60, 7).orders + "short\n");
  const Outcome outcome = run(kJoinOrders + " --verify"s);
  EXPECT_TRUE(ends_with(outcome, 1, {"orders.csv:62:"}));
  EXPECT_EQ(outcome.out, "");
}

INSTANTIATE_TEST_SUITE_P(, Verify, testing::ValuesIn(kWays), testing::PrintToStringParamName());

}  // namespace
}  // namespace saltjoin::test
