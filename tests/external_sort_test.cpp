// The external sort on entries that come in order, partly in order and in none, in memory and spilled.
#include "exec/sort/external_sort.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "cpu/engine.hpp"
#include "exec/sort/interleave.hpp"
#include "exec/sort/row_sort.hpp"
#include "random/dice.hpp"

namespace saltjoin::test {
namespace {

using KeyAndPayload = std::pair<std::string, std::string>;

std::string key_of(std::uint64_t position, std::uint64_t match) {
  std::array<std::uint64_t, 2> words{};
  std::string key;
  append_row_id(key, std::array{position_cell(position, words[0]), position_cell(match, words[1])});
  return key;
}

// The rows of a repartitioned join. A row may have several matches, and those may come from several partitions.
std::vector<std::vector<KeyAndPayload>> draw_partitions(Dice& dice) {
  std::vector<std::vector<KeyAndPayload>> partitions(dice.between(1, 9));
  const std::size_t most_gap = dice.percent(70) ? 2 : 5000;
  const std::size_t most_matches = dice.percent(50) ? 1 : 4;
  const std::size_t strays = dice.percent(70) ? 0 : 2;
  std::uint64_t position = dice.percent(80) ? 0 : (std::uint64_t{1} << dice.between(31, 32)) - 2000;
  for (std::size_t rows = dice.below(4000); rows != 0; --rows) {
    position += dice.between(1, most_gap);
    const std::size_t home = dice.below(partitions.size());
    for (std::size_t match = 0, matches = dice.between(1, most_matches); match < matches; ++match) {
      const std::string payload = std::to_string(position) + std::string(dice.below(dice.percent(2) ? 700 : 30), 'x');
      partitions[dice.percent(strays) ? 0 : home].emplace_back(key_of(position, match), payload);
    }
  }
  if (dice.percent(20)) dice.shuffle(partitions.back());
  return partitions;
}

TEST(ExternalSort, MergesRunsThatComeInOrder) {
  const std::unique_ptr<Engine> engine = make_cpu_engine();
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Dice dice(seed);
    const TestHooks hooks{.row_memory = std::uint64_t{2048} << dice.below(10)};
    RunOptions options;
    options.test_hooks = &hooks;
    Execution execution;
    execution.threads = 2;
    Runtime runtime(*engine, make_budget(execution, {}, std::nullopt, hooks), std::filesystem::temp_directory_path(),
                    options);
    const auto partitions = draw_partitions(dice);
    ExternalSort sort(runtime);
    Executor(runtime.pool).for_each(partitions.size(), [&](Task& task, std::size_t partition) {
      for (const auto& [key, payload] : partitions[partition]) sort.add(task, key, payload);
    });
    sort.close();
    std::vector<KeyAndPayload> sorted;
    sort.merge(ExternalSort::Workers::kAll, [&](Task& task, const SortedRange& range) {
      task.wait_for_earlier_tasks();
      EXPECT_EQ(range.previous ? range.previous->key() : "", sorted.empty() ? "" : sorted.back().first);
      for (std::size_t at = 0; at < range.size(); ++at) sorted.emplace_back(range[at].key(), range[at].payload());
    });
    std::vector<KeyAndPayload> expected;
    for (const auto& partition : partitions) expected.insert(expected.end(), partition.begin(), partition.end());
    std::ranges::sort(expected);
    ASSERT_TRUE(sorted == expected) << "seed " << seed;
  }
}

// Freed slabs lose their bytes, so one that went back too early would show.
TEST(ExternalSort, FreesEntriesAsTheMergePassesThem) {
  constexpr std::uint64_t kRows = 40'000;
  const auto payload_of = [](std::uint64_t row) {
    return std::string(500 + row % 300, static_cast<char>('a' + row % 26));
  };
  const std::unique_ptr<Engine> engine = make_cpu_engine();
  Execution execution;
  execution.threads = 2;
  execution.memory = 200 << 20;
  const RunOptions options;
  Runtime runtime(*engine, make_budget(execution, {}, std::nullopt, {}), std::filesystem::temp_directory_path(),
                  options);
  ExternalSort sort(runtime);
  Executor(runtime.pool).for_each(2, [&](Task& task, std::size_t half) {
    for (std::uint64_t row = half; row < kRows; row += 2) sort.add(task, key_of(row, 0), payload_of(row));
  });
  sort.close();
  ASSERT_EQ(runtime.spilled_bytes, 0U);
  const std::uint64_t wanted = runtime.host_memory.size() - sort.bytes() / 4 * 3;
  ASSERT_FALSE(runtime.host_memory.take(wanted));
  std::uint64_t next = 0;
  sort.merge(ExternalSort::Workers::kAll, [&](Task& task, const SortedRange& range) {
    task.wait_for_earlier_tasks();
    for (std::size_t at = 0; at < range.size(); ++at) ASSERT_TRUE(range[at].payload() == payload_of(next++));
  });
  EXPECT_EQ(next, kRows);
  EXPECT_TRUE(runtime.host_memory.take(wanted));
}

TEST(ExternalSort, PositionsOfAllSizesSortAsNumbers) {
  const std::vector<std::uint64_t> rising{
      0, 255, 256, (1ULL << 31) - 1, 1ULL << 31, (1ULL << 32) - 1, 1ULL << 32, kMissingPosition - 1, kMissingPosition};
  for (std::size_t at = 1; at < rising.size(); ++at) {
    EXPECT_LT(key_of(rising[at - 1], kMissingPosition), key_of(rising[at], 0)) << rising[at];
    std::uint64_t word = 0;
    EXPECT_EQ(position_of(position_cell(rising[at], word)), rising[at]);
  }
}

// Gives the payloads in order, or nothing if the pieces cannot be interleaved.
std::string interleaved(const std::vector<std::vector<std::pair<std::uint32_t, char>>>& runs, std::uint32_t greatest) {
  std::vector<std::string> buffers(runs.size());
  std::vector<std::string_view> pieces;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const auto& [position, letter] : runs[run]) buffers[run] += "\x08\x01" + key_of(position, letter) + letter;
    buffers[run].append(kSlackBytes, '\0');
    pieces.emplace_back(buffers[run].data(), buffers[run].size() - kSlackBytes);
  }
  std::vector<std::uint64_t> addresses;
  if (!interleave(pieces, 0, greatest, addresses)) return "";
  std::string payloads;
  for (const std::uint64_t address : addresses) payloads += Entry::at(address).payload();
  return payloads;
}

TEST(ExternalSort, InterleavesOnlyClosePositionsOfWhichEachIsInOnePiece) {
  EXPECT_EQ(interleaved({{{1, 'b'}, {1, 'c'}, {4, 'e'}}, {{0, 'a'}, {3, 'd'}}}, 4), "abcde");
  EXPECT_EQ(interleaved({{{0, 'a'}, {1, 'c'}}, {{1, 'b'}}}, 1), "");
  EXPECT_EQ(interleaved({{{0, 'a'}}, {{900, 'b'}}}, 900), "");
}

}  // namespace
}  // namespace saltjoin::test
