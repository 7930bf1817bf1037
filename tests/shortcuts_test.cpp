// Word-at-a-time routines against the plain ones that they stand in for.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <regex>
#include <string>
#include <vector>

#include "cpu/engine.hpp"
#include "cpu/few_groups.hpp"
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

TEST(Shortcuts, FewGroupsTellAllKeysApart) {
  Dice dice(1);
  cpu::FewGroups few;
  std::map<std::string, char> groups;
  std::size_t slow_finds = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text(dice.below(36), dice.percent(50) ? '\0' : 'k');
    if (!text.empty()) text[dice.below(text.size())] = 'x';
    const std::string padded = text + std::string(kSlackBytes, static_cast<char>(round));
    const Cell key{padded.data(), static_cast<std::uint32_t>(text.size()),
                   text.empty() && dice.percent(50) ? kNull : 0U};
    char* const group = &groups[is_null(key) ? "null" : text];
    const auto find_slowly = [&] {
      slow_finds += text.size() <= 32 ? 1 : 0;
      return group;
    };
    ASSERT_EQ(few.find(key, find_slowly), group);
  }
  EXPECT_LE(slow_finds, groups.size());
}

TEST(Shortcuts, TextsAreFormattedAsByTheRule) {
  Dice dice(2);
  const std::unique_ptr<Lane> lane = make_cpu_engine()->lane(4096);
  for (int round = 0; round < 5000; ++round) {
    const Arena::Scope scope(lane->arena());
    std::string text;
    for (std::size_t size = dice.below(20); text.size() < size;) {
      text += dice.percent(93) ? dice.pick({"a", " ", "\xE9", "#"})
                               : dice.pick({",", "\t", "\"", "\\", "\n", "\r", "\xA7"});
    }
    const std::string padded = text + std::string(kSlackBytes, '"');
    const Cell value{padded.data(), static_cast<std::uint32_t>(text.size()), 0};
    const saltjoin::Format format{dice.pick({",", "\t", "\xA7"})[0], dice.percent(80), dice.percent(20),
                                  static_cast<EscapeRule>(dice.below(3))};
    std::string buffer(2 * text.size() + 2, '\0');
    const Cell expected = format_value(value, format, [&](std::uint32_t /*size*/) { return buffer.data(); });
    const Cell converted = *lane->convert(&value, 1, {.format = format}).cells;
    ASSERT_EQ(text_of(converted), text_of(expected));
    ASSERT_EQ(converted.flags, expected.flags) << text;
  }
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
      buffer.append(entry_head_size(key.size(), 1), '\0');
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
