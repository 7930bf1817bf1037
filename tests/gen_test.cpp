#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/file.h>
#include <unistd.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "data-gen/datasets.hpp"
#include "data-gen/files.hpp"
#include "data-gen/random.hpp"
#include "saltjoin/error.hpp"

namespace saltjoin::gen {
namespace {

namespace fs = std::filesystem;
using Counts = std::map<std::string, int>;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

int largest(const Counts& counts) { return std::ranges::max_element(counts, {}, &Counts::value_type::second)->second; }

// Rows of `left` whose key is in `right`.
int matched_rows(const Counts& left, const Counts& right) {
  int rows = 0;
  for (const auto& [key, count] : left) rows += right.contains(key) ? count : 0;
  return rows;
}

class GenTest : public testing::Test {
 protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "saltjoin-gen-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    directory_ = name;
  }
  void TearDown() override { fs::remove_all(directory_); }

  template <typename DataSet>
  void generate(const DataSet& data_set, unsigned threads = 2) {
    write_files(tables(data_set), {directory_, true, threads});
  }

  [[nodiscard]] std::string text(const std::string& file) const {
    std::ostringstream out;
    out << std::ifstream(directory_ / file).rdbuf();
    return out.str();
  }

  // How often each value occurs in a 0-based column, below any header. No delimiter may be quoted before it.
  [[nodiscard]] Counts counts(const std::string& file, std::size_t column) const {
    const bool csv = file.ends_with(".csv");
    const auto lines = split(text(file), '\n');
    Counts found;
    for (std::size_t line = csv ? 1 : 0; line < lines.size(); ++line) {
      ++found[split(lines[line], csv ? ',' : '\t').at(column)];
    }
    return found;
  }

  [[nodiscard]] std::set<std::string> files() const {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(directory_)) names.insert(entry.path().filename());
    return names;
  }

  [[nodiscard]] std::string refusal(const Retail& retail) const {
    try {
      write_files(tables(retail), {directory_});
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), Status::kUsage);
      return error.what();
    }
    return "not refused";
  }

  [[nodiscard]] const fs::path& directory() const { return directory_; }

 private:
  fs::path directory_;
};

TEST(GenRandom, ShuffleIsAPermutation) {
  for (const std::uint64_t count : {1, 2, 3, 64, 65, 1000}) {
    const Shuffle shuffle(count, 7);
    std::set<std::uint64_t> seen;
    for (std::uint64_t value = 0; value < count; ++value) seen.insert(shuffle(value));
    EXPECT_EQ(seen.size(), count);
    EXPECT_EQ(*seen.rbegin(), count - 1);
  }
}

TEST(GenRandom, ZipfFollowsItsLawInHeadAndTail) {
  constexpr int kRanks = 100'000;
  constexpr int kDraws = 200'000;
  const Zipf zipf(kRanks, 1.2);
  std::vector<double> law = {0};
  for (int rank = 1; rank <= kRanks; ++rank) law.push_back(law.back() + std::pow(rank, -1.2));
  for (const std::uint64_t cut : {1, 10, 1000, 30'000}) {
    int below = 0;
    for (int draw = 0; draw < kDraws; ++draw) {
      Random random(1, draw);
      below += zipf(random) < cut ? 1 : 0;
    }
    EXPECT_NEAR(static_cast<double>(below) / kDraws, law[cut] / law.back(), 0.004) << cut;
  }
}

// Published benchmark figures rest on these bytes, on every compiler and processor.
TEST_F(GenTest, OneSeedGivesKnownBytes) {
  generate(Retail{.orders = 3, .products = 2000, .zipf = 0.7, .seed = 42});
  generate(Cities{.rows = 2, .hot = 0, .seed = 42});
  generate(DbBench{.rows = 2, .seed = 42});
  EXPECT_EQ(text("orders.tsv"), "1\t1605\t92.16\n2\t1358\t436.54\n3\t1174\t249.08\n");
  EXPECT_EQ(split(text("products.tsv"), '\n').at(0), "223\tBamboo vase 4832\t41.09");
  EXPECT_EQ(text("visits.tsv"), "1\tSaint Ashfield\t720\n2\tLittle Bramton\t736\n");
  EXPECT_EQ(text("small.csv"), "id1,id4,v2\n1,id1,55.775410\n2,id2,87.042739\n");
}

TEST_F(GenTest, BytesDependOnTheSeedAndNotOnThreads) {
  Retail retail{.orders = 60'000, .products = 100, .hot = 0.2, .zipf = 1};
  generate(retail, 1);
  const std::string alone = text("orders.tsv");
  generate(retail, 5);
  EXPECT_TRUE(text("orders.tsv") == alone);
  ++retail.seed;
  generate(retail, 1);
  EXPECT_FALSE(text("orders.tsv") == alone);
}

TEST_F(GenTest, SharesAreOfAllOrders) {
  generate(Retail{.orders = 20'000, .products = 500, .hot = 0.4, .missing = 0.1, .null_keys = 0.2});
  const Counts ordered = counts("orders.tsv", 1);
  EXPECT_NEAR(largest(ordered), 8000, 300);
  EXPECT_NEAR(ordered.at(""), 4000, 300);
  EXPECT_NEAR(matched_rows(ordered, counts("products.tsv", 0)), 14'000, 300);
}

TEST_F(GenTest, KeysOfEveryShapeAreDistinctAndMatch) {
  const std::pair<Keys, const char*> shapes[] = {
      {Keys::kDigits, "[1-9][0-9]*"},
      {Keys::kSparse, "[1-9][0-9]{12,18}"},
      {Keys::kUuid, "[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"},
      {Keys::kText, "[A-Za-z]+-[a-z]+-[0-9]+"}};
  for (const auto& [keys, pattern] : shapes) {
    SCOPED_TRACE(pattern);
    generate(Retail{.orders = 1000, .products = 300, .users = 40, .duplicates = 3, .keys = keys});
    const Counts products = counts("products.tsv", 0);
    EXPECT_EQ(products.size(), 300);
    EXPECT_EQ(largest(products), 3);
    EXPECT_TRUE(std::regex_match(products.begin()->first, std::regex(pattern)));
    EXPECT_EQ(matched_rows(counts("orders.tsv", 1), products), 1000);
    EXPECT_EQ(matched_rows(counts("orders.tsv", 3), counts("users.tsv", 0)), 1000);
  }
}

TEST_F(GenTest, CsvHasHeadersAndQuotedCommasAndQuotes) {
  generate(Retail{.orders = 1, .products = 200, .users = 1, .extra_columns = 3, .format = Format::kQuotedCsv});
  const auto orders = split(text("orders.csv"), '\n');
  EXPECT_EQ(orders.at(0), "order_id,product_id,amount,user_id,extra1,extra2,extra3");
  EXPECT_EQ(split(orders.at(1), ',').size(), 7);
  const std::string products = text("products.csv");
  EXPECT_NE(products.find(", "), std::string::npos);
  EXPECT_NE(products.find("\"\"\","), std::string::npos);
  const std::regex row(R"(id,name,price|"[0-9]+","([^"]|"")+",[0-9]+\.[0-9]{2})");
  for (const std::string& line : split(products, '\n')) EXPECT_TRUE(std::regex_match(line, row)) << line;
}

TEST_F(GenTest, OneCityHasTheHotShare) {
  generate(Cities{.rows = 20'000, .hot = 0.4});
  const Counts cities = counts("visits.tsv", 1);
  EXPECT_NEAR(largest(cities), 8000, 300);
  EXPECT_GT(cities.size(), 800);
}

TEST_F(GenTest, PricesHaveDistinctTimesAndShareTheHotProduct) {
  generate(Prices{.orders = 10'000, .prices = 4'000, .products = 100, .hot = 0.5});
  EXPECT_NEAR(counts("orders.tsv", 1).at("1"), 5050, 200);
  EXPECT_NEAR(counts("prices.tsv", 0).at("1"), 2020, 150);
  EXPECT_EQ(counts("prices.tsv", 1).size(), 4000);
}

TEST_F(GenTest, DbBenchSidesShareNineKeysInTen) {
  generate(DbBench{.rows = 20'000});
  const std::pair<const char*, int> lookups[] = {{"small.csv", 10}, {"medium.csv", 20}, {"big.csv", 20'000}};
  for (std::size_t column = 0; const auto& [file, keys] : lookups) {
    SCOPED_TRACE(file);
    const Counts left = counts("x.csv", column);
    const Counts right = counts(file, column++);
    EXPECT_EQ(left.size(), keys);
    EXPECT_EQ(right.size(), keys);
    EXPECT_EQ(largest(right), 1);
    EXPECT_EQ(matched_rows(right, left), keys / 10 * 9);
  }
}

TEST_F(GenTest, AnExistingFileIsRefusedBeforeAnyIsWritten) {
  std::ofstream(directory() / "products.tsv") << "mine";
  EXPECT_TRUE(refusal({}).ends_with("products.tsv: already exists; --overwrite replaces it"));
  EXPECT_EQ(files(), std::set<std::string>{"products.tsv"});
  EXPECT_EQ(text("products.tsv"), "mine");
}

TEST_F(GenTest, ImpossibleOptionsAreRefused) {
  EXPECT_TRUE(refusal({.hot = 0.7, .missing = 0.5}).ends_with("add up to 1.2"));
  EXPECT_TRUE(refusal({.products = kMostRows, .duplicates = kMostRows}).starts_with("--products times --duplicates"));
}

TEST_F(GenTest, AFailureLeavesTheOldFiles) {
  const Retail retail{.orders = 10, .products = 60'000};
  std::ofstream(directory() / "orders.tsv") << "old";
  auto failing = tables(retail);
  failing.back().write_fields = [](std::uint64_t row, RowWriter& out) {
    if (row == 20'000) throw Error(Status::kFailed, "planted");
    out.number(row).end_field();
  };
  EXPECT_THROW(write_files(failing, {directory(), true, 4}), Error);
  EXPECT_EQ(files(), std::set<std::string>{"orders.tsv"});
  EXPECT_EQ(text("orders.tsv"), "old");
}

TEST_F(GenTest, ALiveRunsDraftIsLeftAloneAndADeadOnesTakenOver) {
  const fs::path draft = directory() / ".orders.tsv.partial";
  std::ofstream(draft) << "half a ro";
  const int other_run = open(draft.c_str(), O_WRONLY);
  ASSERT_EQ(flock(other_run, LOCK_EX), 0);
  EXPECT_TRUE(refusal({}).ends_with("another run is writing it"));
  EXPECT_EQ(text(draft), "half a ro");
  close(other_run);
  generate(Retail{.orders = 1, .products = 1});
  EXPECT_TRUE(text("orders.tsv").starts_with("1\t1\t"));
  EXPECT_EQ(files(), (std::set<std::string>{"orders.tsv", "products.tsv"}));
}

}  // namespace
}  // namespace saltjoin::gen
