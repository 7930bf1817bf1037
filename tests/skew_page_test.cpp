#include "report/skew_page.hpp"

#include <gtest/gtest.h>

#include <limits>

namespace saltjoin {
namespace {

Skew hot_join() {
  return {.inputs = {{"orders.tsv", 10'000, 100, 7}, {"products.tsv", 100, 100, 0}},
          .top = {{{"tea"}, 5000, 1, 5000}, {{"jam"}, 1250, 1, 1250}},
          .total_weight = 10'000,
          .frequencies = {{10'000, 1}, {100, 9}, {1, 90}},
          .plain_loads = {7000, 1000, 1000, 1000},
          .salted_loads = {3000, 2500, 2500, 2000},
          .salted_keys = 1,
          .strategy = "broadcast",
          .reason = "b fits in memory"};
}

testing::AssertionResult holds(const std::string& page, const std::string& text) {
  if (page.find(text) == std::string::npos) return testing::AssertionFailure() << "lacks " << text;
  return testing::AssertionSuccess() << "holds " << text;
}

TEST(SkewPage, StatesCountsSharesBalanceAndPlan) {
  const std::string page = skew_page(hot_join());
  for (const char* text :
       {"10,000 joined rows; the heaviest key has <b>50.00%</b>", "a: <code>orders.tsv</code><td>10,000<td>100<td>7",
        "<code>'jam'</code><td>1,250<td>1<td>1,250<td>12.50%", "7,000 rows, <b>2.80&times;</b>",
        "1 key salted, the largest has 3,000 rows, <b>1.20&times;</b>", "<b>broadcast</b>: b fits in memory"}) {
    EXPECT_TRUE(holds(page, text));
  }
}

// The frame runs from x = 62 (rank 1) to 782 (rank 100), and from y = 270 (1 row) up to 10 (10,000 rows).
TEST(SkewPage, PlotsRanksOnLogarithmicAxes) {
  EXPECT_TRUE(holds(skew_page(hot_join()), "M62 10L62 10L170 140L422 140L437 270L782 270"));
}

// Both frames run from y = 150 (no rows) up to 10 (8,000 rows).
TEST(SkewPage, DrawsBothLoadsOnOneScale) {
  const std::string page = skew_page(hot_join());
  EXPECT_TRUE(holds(page, "class=\"plain\" d=\"M80.0 150V27.5h"));
  EXPECT_TRUE(holds(page, "class=\"salted\" d=\"M80.0 150V97.5h"));
}

TEST(SkewPage, KeysPathsAndReasonsStayText) {
  Skew skew = hot_join();
  skew.top[0].key = {"<script>alert(1)</script>", std::string("&amp;\0\x1B\xFF", 8)};
  skew.inputs[0].path = "<img src=x>\n";
  skew.reason = "<i>";
  const std::string page = skew_page(skew);
  EXPECT_TRUE(holds(page, R"(('&lt;script&gt;alert(1)&lt;/script&gt;', '&amp;amp;\x00\x1B\xFF'))"));
  EXPECT_TRUE(holds(page, R"(&lt;img src=x&gt;\x0A)"));
  for (const char* markup : {"<script", "<img", "<i>"}) EXPECT_FALSE(holds(page, markup));
}

TEST(SkewPage, OneInputHasNoJoinColumnsAndNoPlan) {
  Skew skew = hot_join();
  skew.inputs.pop_back();
  skew.strategy.clear();
  const std::string page = skew_page(skew);
  EXPECT_TRUE(holds(page, "<code>'tea'</code><td>5,000<td>50.00%"));
  for (const char* text : {"oined", "Plan"}) EXPECT_FALSE(holds(page, text));
}

TEST(SkewPage, EmptyInputsHaveNoCharts) {
  const std::string page = skew_page({.inputs = {{"a.tsv"}, {"b.tsv"}}, .plain_loads = {0, 0}, .salted_loads = {0, 0}});
  EXPECT_TRUE(holds(page, "0 joined rows."));
  EXPECT_FALSE(holds(page, "<svg"));
}

TEST(SkewPage, HugeCountsGiveASmallPageThatKeepsThePeak) {
  Skew skew = hot_join();
  skew.frequencies = {{std::numeric_limits<std::uint64_t>::max(), 1}};
  for (std::uint64_t rows = 100'000; rows > 0; --rows) skew.frequencies.push_back({rows, 1});
  skew.plain_loads.assign(100'000, 1);
  skew.salted_loads = skew.plain_loads;
  skew.plain_loads[54'321] = 1000;
  const std::string page = skew_page(skew);
  EXPECT_LT(page.size(), 50'000);
  EXPECT_TRUE(holds(page, "150V10.0h"));
}

}  // namespace
}  // namespace saltjoin
