// Seeded random jobs against the naive reference.
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "random/trial.hpp"

namespace saltjoin::test {
namespace {

using naive::How;

constexpr std::size_t kKinds = 6;

How kind_of(std::size_t seed) { return static_cast<How>(seed % kKinds); }

// Small enough for batches of one byte. Some inputs are empty.
Recipe small_recipe(Dice& dice, std::size_t inputs) {
  Recipe recipe;
  const std::size_t most_rows = inputs > 2 ? 25 : 70;
  for (std::size_t input = 0; input < inputs; ++input)
    recipe.rows.push_back(dice.percent(5) ? 0 : dice.below(most_rows));
  recipe.keys = dice.between(inputs > 2 ? 8 : 2, 40);
  recipe.hot_left_percent = dice.percent(30) ? 60 : 0;
  recipe.hot_right_percent = dice.percent(30) ? 40 : 0;
  return recipe;
}

Trial under_pressure(Dice& dice, const Recipe& recipe, const std::string& flags) {
  Trial trial{recipe, flags + " --batch-size=" + dice.pick({"1K", "8K"}), {}};
  trial.flags += " --threads=" + dice.pick({"1", "3"});
  trial.hooks.row_memory = std::size_t{2048} << dice.below(3);
  return trial;
}

void expect_in_each(const std::vector<Report>& reports, const std::string& counter) {
  EXPECT_FALSE(reports.empty());
  for (std::size_t i = 0; i < reports.size(); ++i)
    EXPECT_GT(reports[i].count(counter), 0U) << counter << " of report " << i;
}

using Random = TrialTest;

TEST_P(Random, TwoInputs) {
  try_seeds(120, [](Dice& dice, std::size_t) { return with_any_execution(dice, small_recipe(dice, 2)); });
}

TEST_P(Random, KeyOptionsAndLimits) {
  const std::size_t seeds = 150;
  const std::vector<Report> done = try_seeds(seeds, [](Dice& dice, std::size_t) {
    Recipe recipe = small_recipe(dice, 2);
    recipe.key_options = true;
    return with_any_execution(dice, recipe);
  });
  EXPECT_GT(done.size(), seeds / 2);
  EXPECT_LT(done.size(), seeds) << "no job was refused";
}

TEST_P(Random, Chains) {
  try_seeds(150, [](Dice& dice, std::size_t) {
    Recipe recipe = small_recipe(dice, dice.between(3, 4));
    recipe.key_options = dice.percent(50);
    return with_any_execution(dice, recipe);
  });
}

TEST_P(Random, Aggregates) {
  try_seeds(180, [](Dice& dice, std::size_t seed) {
    Recipe recipe = small_recipe(dice, 1 + seed % 3);
    recipe.key_options = dice.percent(40);
    recipe.groups = Groups::kSome;
    return with_any_execution(dice, recipe);
  });
}

TEST_P(Random, GroupsThatALookupRowDecides) {
  try_seeds(150, [](Dice& dice, std::size_t seed) {
    Recipe recipe{{dice.below(150), dice.below(30), dice.below(30)}, dice.between(8, 80)};
    recipe.rows.resize(2 + seed % 2);
    if (dice.percent(70)) recipe.how = dice.percent(50) ? How::kInner : How::kLeft;
    recipe.key_options = dice.percent(30);
    recipe.groups = Groups::kByLookupRow;
    Trial trial{recipe, " --batch-size=300 --threads=" + dice.pick({"1", "3"}), {}};
    trial.hooks.uses_dense_groups_at_once = true;
    if (dice.percent(20)) trial.hooks.hash_bits = 2;
    if (dice.percent(30)) trial.hooks.row_memory = std::size_t{16384} << dice.below(3);
    return trial;
  });
}

TEST_P(Random, SaltsKeysThatAreHotOnEitherSideOrBoth) {
  const std::vector<Report> reports = try_seeds(3 * kKinds, [](Dice& dice, std::size_t seed) {
    const std::size_t side = seed / kKinds % 3;
    const Recipe recipe{{120, 80}, 150, side == 0 ? 0U : 60U, side == 1 ? 0U : 50U, kind_of(seed)};
    Trial trial{recipe, " --batch-size=1K --salts=" + dice.pick({"2", "5", "32"}), {}};
    trial.flags += " --partitions=" + dice.pick({"2", "3", "16"});
    return trial;
  });
  expect_in_each(reports, "/salted_keys");
}

TEST_P(Random, SpillsAndSplitsPartitions) {
  const std::vector<Report> reports = try_seeds(2 * kKinds, [](Dice& dice, std::size_t seed) {
    return under_pressure(dice, {{1200, 1200}, 1500, 0, 0, kind_of(seed)}, " --partitions=2");
  });
  expect_in_each(reports, "/spilled_bytes");
  expect_in_each(reports, "/steps/0/split_partitions");
}

TEST_P(Random, JoinsAKeyThatDoesNotFitInChunks) {
  const std::vector<Report> reports = try_seeds(kKinds, [](Dice& dice, std::size_t seed) {
    Trial trial = under_pressure(dice, {{200, 300}, 100, 50, 70, kind_of(seed)}, " --partitions=2 --salts=off");
    trial.hooks.row_memory = 2048;
    return trial;
  });
  expect_in_each(reports, "/steps/0/chunked_partitions");
}

TEST_P(Random, CollidingHashesUnderPressure) {
  const std::vector<Report> reports = try_seeds(kKinds, [](Dice& dice, std::size_t seed) {
    Trial trial = under_pressure(dice, {{500, 700}, 600, 10, 0, kind_of(seed)}, "");
    trial.hooks.hash_bits = 2;
    return trial;
  });
  expect_in_each(reports, "/spilled_bytes");
}

TEST_P(Random, ChainsWithKeyOptionsUnderPressure) {
  const std::vector<Report> reports = try_seeds(12, [](Dice& dice, std::size_t) {
    Recipe recipe{{300, 600, 150}, 500, 10};
    recipe.key_options = true;
    return under_pressure(dice, recipe, dice.pick({"", " --salts=3"}));
  });
  expect_in_each(reports, "/spilled_bytes");
}

TEST_P(Random, SpillsGroups) {
  const std::vector<Report> reports = try_seeds(10, [](Dice& dice, std::size_t) {
    Recipe recipe{{1500}, 50};
    recipe.groups = Groups::kOnePerRow;
    return under_pressure(dice, recipe, "");
  });
  expect_in_each(reports, "/spilled_bytes");
}

TEST_P(Random, AggregatesAJoinUnderPressure) {
  const std::vector<Report> reports = try_seeds(2 * kKinds, [](Dice& dice, std::size_t seed) {
    return under_pressure(dice, {{900, 900}, 700, 30, 0, kind_of(seed), false, Groups::kSome}, "");
  });
  expect_in_each(reports, "/spilled_bytes");
}

Recipe with_expressions(Recipe recipe, Groups groups = Groups::kNone) {
  recipe.groups = groups;
  recipe.expressions = true;
  return recipe;
}

TEST_P(Random, ExpressionsOnOneInput) {
  const std::size_t seeds = 160;
  const std::vector<Report> done = try_seeds(
      seeds, [](Dice& dice, std::size_t) { return with_any_execution(dice, with_expressions(small_recipe(dice, 1))); });
  EXPECT_GT(done.size(), seeds / 2);
  EXPECT_LT(done.size(), seeds) << "no job met a fault";
}

TEST_P(Random, ExpressionsAndConditionsInJoins) {
  try_seeds(80, [](Dice& dice, std::size_t seed) {
    Recipe recipe = with_expressions(small_recipe(dice, seed % 4 == 0 ? 3 : 2));
    recipe.keys = dice.between(2, 10);
    return with_any_execution(dice, recipe);
  });
}

TEST_P(Random, ExpressionsInAndOfAggregates) {
  try_seeds(60, [](Dice& dice, std::size_t seed) {
    return with_any_execution(dice, with_expressions(small_recipe(dice, 1 + seed % 2), Groups::kSome));
  });
}

TEST_P(Random, ConditionsOnHotKeysUnderPressure) {
  constexpr std::size_t kKindsWithAsof = kKinds + 2;
  try_seeds(2 * kKindsWithAsof, [](Dice& dice, std::size_t seed) {
    const Recipe recipe = with_expressions({{80, 160}, 60, 30, 50, static_cast<How>(seed % kKindsWithAsof)});
    return under_pressure(dice, recipe, dice.pick({" --partitions=2 --salts=off", " --partitions=4 --salts=3"}));
  });
}

INSTANTIATE_TEST_SUITE_P(, Random, testing::ValuesIn(kEngines), testing::PrintToStringParamName());

using ThreadedRandom = TrialTest;

TEST_P(ThreadedRandom, AnyJobOnManyThreads) {
  try_seeds(24, [](Dice& dice, std::size_t seed) {
    Recipe recipe{{300, 150, 60}, 120, 30};
    recipe.rows.resize(1 + seed % 3);
    recipe.key_options = true;
    recipe.groups = recipe.rows.size() == 1 || dice.percent(30) ? Groups::kSome : Groups::kNone;
    if (seed % 12 == 1) recipe = {{300, 60}, 200, 30, 0, How::kLeft, false, Groups::kByLookupRow};
    Trial trial{recipe, " --threads=6 --batch-size=512" + dice.pick({"", " --strategy=repartition", " --salts=4"}), {}};
    if (dice.percent(40)) trial.hooks.row_memory = 8192;
    trial.hooks.uses_dense_groups_at_once = true;
    return trial;
  });
}

INSTANTIATE_TEST_SUITE_P(, ThreadedRandom, testing::ValuesIn(kEngines), testing::PrintToStringParamName());

}  // namespace
}  // namespace saltjoin::test
