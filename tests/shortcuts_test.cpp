// Word-at-a-time routines against the plain ones that they stand in for.
#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <string>
#include <vector>

#include "cpu/short_number.hpp"
#include "exec/sort/prefix_sort.hpp"
#include "random/dice.hpp"

namespace saltjoin::test {
namespace {

TEST(Shortcuts, ShortNumbersAreReadExactlyOrDeclined) {
  const std::regex plain(R"(-?(\d{1,16}|\d{0,8}\.\d{1,8}))");
  Dice dice(1);
  std::size_t accepted = 0;
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (std::size_t size = dice.below(19); text.size() < size;) {
      text +=
          dice.percent(85) ? std::to_string(dice.below(10)) : dice.pick({".", ".", "-", ",", "/", ":", "\xB0", "\xFF"});
    }
    const std::string padded = text + std::string(kSlackBytes, dice.percent(50) ? '7' : '.');
    cpu::ShortNumber number{};
    const Cell cell{padded.data(), static_cast<std::uint32_t>(text.size()), 0};
    ASSERT_EQ(cpu::read_short_number(cell, '.', number), std::regex_match(text, plain)) << text;
    if (!std::regex_match(text, plain)) continue;
    ++accepted;
    const std::size_t point = text.find('.');
    EXPECT_EQ(number.scale, point == std::string::npos ? 0 : text.size() - point - 1) << text;
    std::erase(text, '.');
    EXPECT_EQ(number.units, std::stoll(text));
  }
  EXPECT_GT(accepted, 1000U);
}

// Keys share long stretches, and differ in few bits or in many.
std::vector<std::string> draw_keys(Dice& dice) {
  const std::string alphabet = dice.pick({"01", "0123456789", "a\x7F\x80\xFF\x01"});
  std::vector<std::string> stems{""};
  while (stems.size() < 6) stems.push_back(stems[dice.below(stems.size())] + std::string(dice.below(60), 'x'));
  std::vector<std::string> keys(dice.below(1500));
  const std::size_t most_tail = dice.between(1, 70);
  for (std::string& key : keys) {
    std::string text = stems[dice.below(stems.size())];
    for (std::size_t left = dice.below(most_tail); left > 0; --left) text += alphabet[dice.below(alphabet.size())];
    append_sortable(key, {text.data(), static_cast<std::uint32_t>(text.size()), 0});
  }
  return keys;
}

TEST(Shortcuts, EntriesSortAsTheirKeysDo) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Dice dice(seed);
    std::vector<std::string> keys = draw_keys(dice);
    std::string buffer;
    std::vector<std::uint64_t> offsets;
    for (const std::string& key : keys) {
      offsets.push_back(buffer.size());
      buffer.append(kEntryHeadBytes, '\0');
      write_entry_head(&buffer[offsets.back()], static_cast<std::uint32_t>(key.size()), 1);
      buffer += key + static_cast<char>(dice.below(256));
    }
    const std::size_t size = buffer.size();
    buffer.append(kSlackBytes, '\xFF');
    sort_entries({buffer.data(), size}, offsets);
    std::vector<std::string> sorted;
    for (const std::uint64_t offset : offsets) sorted.emplace_back(Entry(&buffer[offset]).key());
    std::ranges::sort(keys);
    ASSERT_TRUE(sorted == keys) << "seed " << seed;
  }
}

}  // namespace
}  // namespace saltjoin::test
