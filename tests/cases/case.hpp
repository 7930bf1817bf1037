// The manual's rules as tables of small jobs.
#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

namespace saltjoin::test {

struct File {
  std::string_view path;
  std::string_view bytes;
};

// After the job, the directory holds its files, what it `writes`, and nothing else.
struct Expected {
  int status = 0;
  std::string_view out;  // Compared only if the status is 0.
};

constexpr Expected gives(std::string_view out) { return {0, out}; }
inline constexpr Expected kFails{1, ""};
inline constexpr Expected kWrongUsage{2, ""};

struct Case {
  std::string_view name;
  std::initializer_list<File> files;
  std::string_view command;
  Expected expected;
  std::initializer_list<std::string_view> says;  // Phrases among the messages.
  std::initializer_list<File> writes;
  std::initializer_list<std::string_view> never_says;
};

std::span<const Case> join_cases();
std::span<const Case> key_cases();
std::span<const Case> dialect_cases();
std::span<const Case> foreign_text_cases();
std::span<const Case> table_layout_cases();
std::span<const Case> row_shape_cases();
std::span<const Case> folder_cases();
std::span<const Case> column_cases();
std::span<const Case> bad_row_cases();
std::span<const Case> aggregate_cases();
std::span<const Case> output_cases();
std::span<const Case> usage_cases();
std::span<const Case> expression_cases();
std::span<const Case> function_cases();
std::span<const Case> query_cases();
std::span<const Case> condition_cases();
std::span<const Case> spelling_cases();
std::span<const Case> sql_query_cases();
std::span<const Case> sql_script_cases();
std::span<const Case> sql_table_cases();
std::span<const Case> sql_value_cases();
std::span<const Case> kind_cases();
std::span<const Case> lake_cases();

// Call it from main(), when the tables have been built.
void register_cases();

// Tables that many cases share. Ship s2 has two berths, s4 none, and nothing sails as s7.
inline constexpr File kTrips{"trips.csv", "trip,ship,tons\nt1,s2,40\nt2,s4,15\nt3,s1,8\nt4,,3\nt5,s2,12\n"};
inline constexpr File kBerths{"berths.csv", "ship,quay\ns7,far\ns2,east\n,dry\ns1,west\ns2,north\n"};
inline constexpr File kQuays{"quays.csv", "quay,depth\nwest,9\nnorth,14\nsouth,6\n"};
inline constexpr File kColours{"colours.csv", "id,colour\n1,red\n2,blue\n"};
inline constexpr File kColoursTsv{"colours.tsv", "1\tred\n2\tblue\n"};

}  // namespace saltjoin::test
