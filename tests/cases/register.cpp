// Makes a test of each case in each way.
#include <gtest/gtest.h>

#include <span>
#include <string>
#include <utility>

#include "cases/case.hpp"
#include "support/expect.hpp"
#include "support/ways.hpp"

namespace saltjoin::test {
namespace {

class CaseTest : public WayFixture {
 public:
  CaseTest(const Case& job, Way way) : job_(job), way_(way) {}

 private:
  [[nodiscard]] Way way() const override { return way_; }

  void TestBody() override {
    SCOPED_TRACE("saltjoin " + std::string(job_.command));
    Files files;
    for (const File& file : job_.files) files[std::string(file.path)] = file.bytes;
    write_files(files);

    const Outcome outcome = run(job_.command);

    ASSERT_TRUE(ends_with(outcome, job_.expected.status, job_.says));
    for (const std::string_view phrase : job_.never_says) {
      EXPECT_EQ(outcome.messages.find(phrase), std::string::npos) << outcome.messages;
    }
    if (outcome.status == 0) {
      EXPECT_TRUE(same_text(outcome.out, job_.expected.out));
    }
    for (const File& file : job_.writes) files[std::string(file.path)] = file.bytes;
    EXPECT_EQ(files_in(), files);
  }

  const Case& job_;
  Way way_;
};

}  // namespace

void register_cases() {
  const std::pair<const char*, std::span<const Case>> tables[] = {
      {"JoinCases", join_cases()},
      {"KeyCases", key_cases()},
      {"DialectCases", dialect_cases()},
      {"ColumnCases", column_cases()},
      {"BadRowCases", bad_row_cases()},
      {"AggregateCases", aggregate_cases()},
      {"OutputCases", output_cases()},
      {"UsageCases", usage_cases()},
      {"ForeignTextCases", foreign_text_cases()},
      {"TableLayoutCases", table_layout_cases()},
      {"RowShapeCases", row_shape_cases()},
      {"FolderCases", folder_cases()},
      {"ExpressionCases", expression_cases()},
      {"QueryCases", query_cases()},
      {"ConditionCases", condition_cases()},
      {"SpellingCases", spelling_cases()},
      {"SqlQueryCases", sql_query_cases()},
      {"SqlScriptCases", sql_script_cases()},
      {"SqlTableCases", sql_table_cases()},
      {"FunctionCases", function_cases()},
      {"SqlValueCases", sql_value_cases()},
      {"KindCases", kind_cases()},
      {"LakeCases", lake_cases()},
  };
  for (const auto& [suite, table] : tables) {
    for (const Case& job : table) {
      for (const Way way : kWays) {
        const std::string name = std::string(job.name).append("/").append(way.name);
        testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                              [&job, way] { return new CaseTest(job, way); });
      }
    }
  }
}

}  // namespace saltjoin::test
