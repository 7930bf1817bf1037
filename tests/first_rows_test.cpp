// Rules that reach beyond an input's first 100 rows, hints that must not be given, and quotes that stay open for long.
#include <gtest/gtest.h>

#include <string>

#include "support/expect.hpp"
#include "support/ways.hpp"

namespace saltjoin::test {
namespace {

std::string times(int count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

using FirstRows = WayTest;

TEST_P(FirstRows, AreFoundBelowAnyNumberOfComments) {
  write_file("in", times(300, "## a, \"b\n") + "#k\tv\nx\t1\n");
  EXPECT_TRUE(ends_with(run("aggregate in --agg sum(v)"), 2, {"--comment '##'"}));
  EXPECT_TRUE(prints(run("aggregate in --agg sum(v) --comment ##"), "sum(v)\n1\n"));
}

TEST_P(FirstRows, DecideThatTheLastFieldStaysEmpty) {
  write_file("in.csv", "k,v\n" + times(120, "a,1,\n") + "b,2,late\n");
  EXPECT_TRUE(ends_with(run("aggregate in.csv --agg sum(v)"), 1, {"in.csv:122: a value after the last column"}));
}

TEST_P(FirstRows, DoNotLimitTheSearchForEscapes) {
  write_file("in.tsv", times(120, "a\tb\n") + "\\N\t\"7\\\" pot\"\n");
  EXPECT_TRUE(ends_with(run("aggregate in.tsv --group-by 1"), 0, {"--escape quoted", "--null"}));
}

TEST_P(FirstRows, OfDataAreNotOfferedForSkipping) {
  for (const char* text : {"1,5\n2,6,x\n3,7,y\n", "a,b\nc,d,e\nf,g,h\n"}) {
    for (const char* header : {"all", "none"}) {
      write_file("in", std::string(header[0] == 'a' ? "k,v\n" : "") + text + text[0] + ",8,z\n");
      const Outcome outcome = run(std::string("aggregate in --agg count --delimiter , --header ") + header);
      EXPECT_TRUE(ends_with(outcome, 1));
      EXPECT_EQ(outcome.messages.find("--skip"), std::string::npos) << outcome.messages;
    }
  }
}

TEST_P(FirstRows, OfOrdinaryFilesGetNoWarning) {
  for (const char* text :
       {"k,path\n1,C:\\dir\\\n2,D:\\x\n", "k,path\n1,\"C:\\dir\\\"\n", "#,k\n1,2\n", "k,v\n#fff,a  b\n#000,c  d\n",
        "k,v\n1,\"say, \"\"hi\"\"\"\n", "k,v\nTotal,1\nTotally,2\n", "k,,v\n1,x,2\n", "k,,\n1,,\n"}) {
    write_file("in.csv", text);
    EXPECT_EQ(run("aggregate in.csv --group-by k --quiet").messages, "") << text;
  }
}

INSTANTIATE_TEST_SUITE_P(, FirstRows, testing::ValuesIn(kEngines), testing::PrintToStringParamName());

// With batches this small, the rows after the quote wait in a temporary file.
class OpenQuote : public WayTest {
 protected:
  [[nodiscard]] Outcome count(const std::string& flags) const {
    return run("aggregate in --header all --delimiter , --agg count --threads 2 --batch-size 64 " + flags,
               {.row_memory = 256});
  }

  const std::string rows_ = times(150, "1,tea\n");
};

TEST_P(OpenQuote, ThatNeverClosesCostsOneRow) {
  write_files({{"in/1", "k,v\n1,\"cup\n" + rows_}, {"in/2", "k,v\n" + rows_}});
  EXPECT_TRUE(ends_with(count(""), 1, {"in/1:2: a quote that never closes"}));
  EXPECT_TRUE(prints(count("--bad-rows skip"), "count\n300\n"));
  EXPECT_TRUE(prints(count("--bad-rows skip --max-row-size 400"), "count\n300\n"));
}

TEST_P(OpenQuote, ThatClosesWronglyFarDown) {
  write_file("in", "k,v\n1,\"cup\n" + rows_ + "2,\"pot\"\n" + rows_);
  EXPECT_TRUE(ends_with(count(""), 1, {"in:2: text after a closing quote"}));
  EXPECT_TRUE(prints(count("--bad-rows skip"), "count\n301\n"));
}

TEST_P(OpenQuote, ThatClosesRightlyIsOneLongRow) {
  write_file("in", "k,v\n1,\"cup\n" + rows_ + "\"\n2,pot\n3\n");
  EXPECT_TRUE(ends_with(count(""), 1, {"in:155: 1 field"}));
  EXPECT_TRUE(prints(count("--bad-rows skip"), "count\n2\n"));
}

TEST_P(OpenQuote, OnEveryLine) {
  write_file("in", "a,b,c\n" + times(150, "5\",b,\"c\n") + "1,2,3\n");
  EXPECT_TRUE(prints(count("--bad-rows skip --max-bad-rows 150"), "count\n1\n"));
}

INSTANTIATE_TEST_SUITE_P(, OpenQuote, testing::ValuesIn(kEngines), testing::PrintToStringParamName());

}  // namespace
}  // namespace saltjoin::test
