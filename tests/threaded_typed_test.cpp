// Writes and reads each typed format with several threads and many row groups, so that the sanitizers see the threads
// that encode and decode. It is built only together with the Arrow module, and fails if that cannot be loaded.
#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>

#include "support/expect.hpp"
#include "support/sandbox.hpp"
#include "tables/listing.hpp"
#include "typed/typed_input.hpp"

namespace saltjoin::test {
namespace {

constexpr std::size_t kTypedRows = 3000;
constexpr const char* kColumnTypes = " --types 'id:int64,price:decimal(9,2),day:date,seen:timestamp,weight:float64'";
// The number of decoding threads depends on the memory too.
constexpr const char* kManyThreads = " --threads 4 --memory 2G --batch-size 2K --device cpu";

std::string typed_line(std::size_t id) {
  const std::string number = std::to_string(id);
  const std::string day = "2024-02-" + std::to_string(10 + id % 19);
  const std::string note = id % 7 == 0 ? "" : std::string(id % 100 == 1 ? 300 : id % 20, 'n') + number;
  return number + "," + number + ".25," + day + "," + day + " 08:00:00," + number + ".5," + note + "\n";
}

std::string typed_lines(std::size_t first, std::size_t end) {
  std::string text;
  for (std::size_t id = first; id < end; ++id) text += typed_line(id);
  return text;
}

std::string typed_table(std::size_t rows) { return "id,price,day,seen,weight,note\n" + typed_lines(0, rows); }

std::size_t row_groups_in(const std::string& path) {
  TypedInput input(path, list_files(path));
  input.read_footers({});
  std::size_t groups = 0;
  for (const TypedInput::Part& part : input.parts()) groups += part.row_groups.size();
  return groups;
}

// The parameter is a value of --out-format.
class ThreadedTypedFiles : public testing::TestWithParam<std::string> {
 protected:
  // A row group is no larger than a part, so small parts give many row groups.
  static Outcome write_parts(const std::string& job, const std::string& folder) {
    return run_command(job + " -o " + folder + "/ --part-size 8K --out-format " + GetParam() + kManyThreads);
  }

  static Outcome convert(const std::string& table) {
    write_file("in.csv", table);
    return write_parts(std::string("select in.csv") + kColumnTypes, "parts");
  }

  static Outcome read_parts(const std::string& job) { return run_command(job + " --out-delimiter ," + kManyThreads); }

 private:
  Sandbox sandbox_;
};

TEST_P(ThreadedTypedFiles, KeepEveryRowInOrderFromOneTypedFileToAnother) {
  ASSERT_TRUE(ends_with(convert(typed_table(kTypedRows)), 0));
  ASSERT_TRUE(ends_with(write_parts("select parts", "copy"), 0));
  const Outcome outcome = read_parts("select copy");
  ASSERT_TRUE(prints(outcome, typed_table(kTypedRows)));
  EXPECT_GT(row_groups_in("copy"), 10U);
}

// A single file is written in row groups of a megabyte or more, and an Arrow file is read in groups of up to 16M.
TEST_P(ThreadedTypedFiles, ShareOneFileOfSeveralRowGroups) {
  const std::size_t rows = GetParam() == "arrow" ? 6000 : 1200;
  std::string table = "id,note\n";
  for (std::size_t id = 0; id < rows; ++id) table += std::to_string(id) + "," + std::string(3000, 'a' + id % 26) + "\n";
  write_file("in.csv", table);
  const std::string file = "one." + GetParam();
  ASSERT_TRUE(ends_with(
      run_command("select in.csv --header all --threads 4 --memory 128M --batch-size 64K --device cpu -o " + file), 0));
  const Outcome outcome = read_parts("select " + file);
  ASSERT_TRUE(prints(outcome, table));
  EXPECT_GT(row_groups_in(file), 1U);
}

TEST_P(ThreadedTypedFiles, ALimitEndsTheDecodingEarly) {
  ASSERT_TRUE(ends_with(convert(typed_table(kTypedRows)), 0));
  const Outcome outcome = read_parts("select parts --limit 300");
  ASSERT_TRUE(prints(outcome, typed_table(300)));
  EXPECT_LT(outcome.report().count("/inputs/0/rows_read"), kTypedRows);
}

TEST_P(ThreadedTypedFiles, AWorkerFailsWhileLaterRowGroupsAreDecoded) {
  ASSERT_TRUE(ends_with(convert(typed_table(kTypedRows)), 0));
  const Outcome outcome = write_parts("select parts --select '1/(id-1500):x'", "copy");
  EXPECT_TRUE(ends_with(outcome, 1, {"parts/part-", ": row ", "division by zero"}));
  EXPECT_FALSE(std::filesystem::exists("copy"));
}

TEST_P(ThreadedTypedFiles, ADecoderFailsAtADamagedRowGroup) {
  ASSERT_TRUE(ends_with(convert(typed_table(kTypedRows)), 0));
  const Files parts = files_in("parts");
  auto [name, bytes] = std::pair<std::string, std::string>(*std::next(parts.begin(), std::ssize(parts) / 2));
  // The schema at the start and the footer stay whole, so the damage shows only when the rows are decoded.
  std::fill_n(bytes.begin() + std::ssize(bytes) / 4, bytes.size() / 2, '\xFF');
  write_file("parts/" + name, bytes);
  const Outcome outcome = read_parts("select parts");
  EXPECT_TRUE(ends_with(outcome, 1, {"parts/" + name}));
  EXPECT_TRUE(outcome.out.starts_with(typed_table(kTypedRows / 4)));
}

TEST_P(ThreadedTypedFiles, AnEncoderFailsWhileOthersAreAtWork) {
  const std::string bad_line = "1,1.25,2024-02-10,2024-02-10 08:00:00,1.5,caf\xE9\n";
  const Outcome outcome = convert(typed_table(kTypedRows / 2) + bad_line + typed_lines(kTypedRows / 2, kTypedRows));
  EXPECT_TRUE(ends_with(outcome, 1, {"in the column 'note' is not UTF-8"}));
  EXPECT_EQ(files_in().size(), 1U);
}

INSTANTIATE_TEST_SUITE_P(, ThreadedTypedFiles, testing::Values("parquet", "orc", "arrow"),
                         [](const auto& format) { return format.param; });

}  // namespace
}  // namespace saltjoin::test

// Apache Arrow's libraries are not instrumented, so TSan misses the atomic count by which they let go of a shared
// object, and takes their freeing of it for a race. This hides only the calls that they themselves make to the C and
// C++ libraries. Our code is still checked where Arrow calls it. At exit, Arrow's allocator unlocks a mutex of its own
// by a tail call, which TSan cannot attribute to it.
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_suppressions() {
  return "called_from_lib:libarrow.so\ncalled_from_lib:libparquet.so\nmutex:_mi_once\n";
}
