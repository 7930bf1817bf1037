// Options from a file.
#include <gtest/gtest.h>

#include <string>

#include "support/command.hpp"
#include "support/expect.hpp"
#include "support/sandbox.hpp"

namespace saltjoin::test {
namespace {

class Config : public testing::Test {
 protected:
  Config() { write_files({{"a.csv", "id,qty\n1,2\n2,10\n3,5\n"}, {"b.csv", "id;name\n1; tea\n2; jam\n3; oil\n"}}); }

  static Outcome run_with(const std::string& toml, const std::string& more = "") {
    write_file("jobs/job.toml", toml);
    return run_command("join --config jobs/job.toml" + more);
  }

 private:
  Sandbox sandbox_;
};

constexpr const char* kJob = R"(
inputs = ["a.csv", "b.csv"]  # Relative to the current folder.
on = "id"
where = ["qty > 1", "name <> 'oil'"]
select = ["name", "qty * 2:twice"]
limit = 5
trim = true
no-out-header = false
)";

TEST_F(Config, GivesEveryKindOfOption) {
  const Outcome outcome = run_with(kJob);
  ASSERT_TRUE(ends_with(outcome, 0));
  EXPECT_EQ(outcome.out, "name,twice\ntea,4\njam,20\n");
}

TEST_F(Config, TheCommandLineReplacesAllOfAnOptionsValues) {
  const Outcome outcome = run_with(kJob, " --where 'qty < 9' --limit 2 --quiet");
  EXPECT_EQ(outcome.out, "name,twice\ntea,4\noil,10\n");
  EXPECT_EQ(outcome.messages, "");
  write_file("c.csv", "id,qty\n2,7\n");
  EXPECT_EQ(run_with(kJob, " c.csv b.csv").out, "name,twice\njam,14\n");
}

TEST_F(Config, MayBeSavedWithABomAndCrLf) {
  EXPECT_EQ(run_with("\xEF\xBB\xBFinputs = ['a.csv', 'a.csv']\r\non = 'id'\r\nagg = 'count'\r\n").out, "count\n3\n");
}

TEST_F(Config, AFaultNamesItsLine) {
  EXPECT_TRUE(ends_with(run_with("on = 'id'\ngroup_by = 'id'\n"), 2, {"jobs/job.toml:2", "did you mean 'group-by'?"}));
  EXPECT_TRUE(ends_with(run_with("\n\non = id\n"), 2, {"jobs/job.toml:3"}));
  EXPECT_TRUE(ends_with(run_with("quiet = 'yes'\n"), 2, {"quiet is true or false"}));
  EXPECT_TRUE(ends_with(run_with("limit = [1, 2]\n"), 2, {"limit takes one value"}));
  EXPECT_TRUE(ends_with(run_with("limit = 1.5\n"), 2, {"whole number"}));
  EXPECT_TRUE(ends_with(run_with("config = 'jobs/job.toml'\n"), 2, {"'config' is no option"}));
  EXPECT_TRUE(ends_with(run_command("join --config none.toml"), 1, {"none.toml"}));
  EXPECT_TRUE(ends_with(run_command("join --config jobs"), 1, {"jobs"}));
}

}  // namespace
}  // namespace saltjoin::test
