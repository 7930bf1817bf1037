// What a job tells about itself: the summary, warnings and --report.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "cases/case.hpp"
#include "support/expect.hpp"
#include "support/orders.hpp"
#include "support/ways.hpp"

namespace saltjoin::test {
namespace {

using namespace std::string_literals;

bool holds_control_characters(const std::string& text) {
  return std::any_of(text.begin(), text.end(), [](unsigned char byte) { return byte < ' ' && byte != '\n'; });
}

using Reports = WayTest;

TEST_P(Reports, CountEveryRowOnce) {
  write_files({{"trips.csv", std::string(kTrips.bytes) + "\n,,\nt6\n"}, {"berths.csv", std::string(kBerths.bytes)}});
  const Outcome outcome = run("join trips.csv berths.csv --on ship --how full --bad-rows skip --no-out-header");
  ASSERT_TRUE(ends_with(outcome, 0));
  const std::pair<const char*, std::uint64_t> counts[] = {
      {"/inputs/0/files", 1},
      {"/inputs/0/width", 3},
      {"/inputs/0/rows_read", 5},
      {"/inputs/0/blank_rows", 2},
      {"/inputs/0/bad_rows", 1},
      {"/inputs/1/bytes_read", kBerths.bytes.size()},
      {"/steps/0/left/rows", 5},
      {"/steps/0/left/matched", 3},
      {"/steps/0/left/unmatched", 2},
      {"/steps/0/left/null_keys", 1},
      {"/steps/0/right/rows", 5},
      {"/steps/0/right/matched", 3},
      {"/steps/0/right/unmatched", 2},
      {"/steps/0/right/null_keys", 1},
      {"/steps/0/rows_joined", 9},
      {"/steps/0/duplicate_keys", 1},
      {"/rows_written", 9},
      {"/bytes_written", outcome.out.size()},
      {"/spilled_bytes", 0},
      {"/salted_keys", 0},
  };
  const Report report = outcome.report();
  for (const auto& [pointer, count] : counts) EXPECT_EQ(report.count(pointer), count) << pointer;
  EXPECT_EQ(report.text("/inputs/1/path"), "berths.csv");
  EXPECT_EQ(report.text("/inputs/1/header"), "true");
  EXPECT_TRUE(ends_with(outcome, 0, {"trips.csv", "berths.csv", report.text("/strategy"), "unmatched", "duplicate"}));
}

TEST_P(Reports, CountGroupsBadNumbersAndDroppedDuplicates) {
  write_files({{"l.csv", "k,v\n1,x\n2,5\n1,y\n"}, {"r.csv", "k,g\n1,p\n1,q\n1,r\n2,s\n"}});
  const Outcome outcome =
      run("join l.csv r.csv --on k --duplicates b=last --group-by g --agg sum(v) --bad-numbers null");
  ASSERT_TRUE(prints(outcome, "g,sum(v)\nr,\ns,5\n"));
  EXPECT_EQ(outcome.report().count("/groups"), 2U);
  EXPECT_EQ(outcome.report().count("/bad_numbers"), 2U);
  EXPECT_EQ(outcome.report().count("/inputs/1/duplicates_dropped"), 2U);
}

TEST_P(Reports, AQuietCleanJobSaysNothing) {
  const Orders tables = write_orders(20, 5);
  const Outcome outcome = run(kJoinOrders + " --quiet"s);
  EXPECT_TRUE(prints(outcome, tables.joined));
  EXPECT_EQ(outcome.messages, "");
}

TEST_P(Reports, AWarningIsGivenOnceAndKept) {
  write_file("in.csv", "k,v\n" + repeated("1,\"a\nb\"\n", 30));
  const Outcome outcome = run("join in.csv in.csv --on k --how semi --out-delimiter tab --quiet");
  ASSERT_TRUE(ends_with(outcome, 0, {"saltjoin: warning: "}));
  EXPECT_EQ(outcome.messages.find("warning"), outcome.messages.rfind("warning")) << outcome.messages;
  EXPECT_NE(outcome.report().text("/warnings/0").find("--quote"), std::string::npos);
}

TEST_P(Reports, AreWrittenWhenTheJobFails) {
  write_file("orders.csv", write_orders(20, 5).orders + "short\n");
  const Outcome outcome = run(kJoinOrders);
  ASSERT_TRUE(ends_with(outcome, 1, {"saltjoin: orders.csv:22:"}));
  EXPECT_EQ(outcome.report().text("/inputs/0/path"), "orders.csv");
  EXPECT_EQ(outcome.report().text("/device"), way().device);
}

TEST_P(Reports, ControlCharactersStayText) {
  write_files({{"l\033[2J\xFF.csv", "k,n\a\n\033[31m\xFE,1\n\033[31m\xFE,2\n"}, {"r.csv", "k\nplain\n"}});
  const std::pair<const char*, int> endings[] = {
      {"", 0}, {" --salts 2", 0}, {" --duplicates a=error", 1}, {" --agg sum(a.k) --how left", 1}, {" --select x", 2}};
  for (const auto& [flags, status] : endings) {
    const Outcome outcome = run("join l\033[2J\xFF.csv r.csv --on k"s + flags);
    EXPECT_TRUE(ends_with(outcome, status)) << flags;
    EXPECT_FALSE(holds_control_characters(outcome.messages)) << testing::PrintToString(outcome.messages);
    if (status != 2) {
      EXPECT_TRUE(outcome.report().text("/inputs/0/path").ends_with(".csv")) << flags;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Reports, testing::ValuesIn(kWays), testing::PrintToStringParamName());

}  // namespace
}  // namespace saltjoin::test
