// The CPU's short ways for usual values, against the rules and the library that they stand in for.
#include <gtest/gtest.h>
#include <snappy.h>

#include <algorithm>
#include <string>
#include <vector>

#include "cpu/engine.hpp"
#include "cpu/short_number.hpp"
#include "cpu/vector_loops.hpp"
#include "exec/views/text_views.hpp"
#include "io/codec/snappy_block.hpp"
#include "random/dice.hpp"
#include "typed/stored.hpp"

namespace saltjoin::test {
namespace {

// Stretches of noise, of short patterns and of repeats from far back give Snappy's elements of every size.
std::string compressible_bytes(Dice& dice) {
  std::string bytes;
  for (std::size_t stretches = dice.below(60); stretches != 0; --stretches) {
    const std::size_t offset = 1 + dice.below(dice.percent(50) ? 20 : bytes.size() + 1);
    const bool repeats = offset <= bytes.size() && dice.percent(60);
    for (std::size_t left = dice.below(dice.percent(80) ? 20 : 400); left != 0; --left)
      bytes += repeats ? bytes[bytes.size() - offset] : static_cast<char>(dice.below(256));
  }
  return bytes;
}

// Small numbers in eight bytes each give only short elements, and here outputs that are longer than any offset.
std::string column_of_numbers(Dice& dice) {
  std::vector<std::uint64_t> numbers(dice.below(20'000));
  const std::size_t limit = std::size_t{1} << dice.below(26);
  for (std::uint64_t& number : numbers) number = dice.below(limit);
  if (dice.percent(40)) std::ranges::sort(numbers);  // Each then copies from the one before it.
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(std::uint64_t)};
}

// It tries each way that this processor has.
std::optional<std::string> inflated(const std::string& block, std::size_t size) {
  std::vector<char> from(block.size() + kSnappySlackBytes);
  block.copy(from.data(), block.size());
  const auto result = [&](bool uses_stretches) -> std::optional<std::string> {
    std::vector<char> to(size + kSnappySlackBytes);
    if (!inflate_snappy_block({from.data(), block.size()}, {to.data(), size}, uses_stretches)) return std::nullopt;
    return std::string(to.data(), size);
  };
  EXPECT_TRUE(result(can_inflate_stretches()) == result(false));
  return result(false);
}

TEST(SnappyBlock, GivesAndRefusesWhatTheLibraryDoes) {
  int refused = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const std::string plain =
        seed % 5 == 0 ? column_of_numbers(dice) + compressible_bytes(dice) : compressible_bytes(dice);
    std::string block;
    snappy::Compress(plain.data(), plain.size(), &block);
    ASSERT_EQ(inflated(block, plain.size()), plain);
    EXPECT_FALSE(inflated(block, plain.size() + 1));
    for (int change = 0; change < 10; ++change) {
      std::string damaged = block.substr(0, block.size() - (dice.percent(10) ? 1 : 0));
      if (!damaged.empty()) damaged[dice.below(damaged.size())] = static_cast<char>(dice.below(256));
      std::size_t size = 0;
      std::string expected;
      const bool is_good = snappy::GetUncompressedLength(damaged.data(), damaged.size(), &size) &&
                           size == plain.size() && snappy::Uncompress(damaged.data(), damaged.size(), &expected);
      ASSERT_EQ(inflated(damaged, plain.size()), is_good ? std::optional(expected) : std::nullopt);
      refused += is_good ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 200);
}

TEST(SnappyBlock, TakesOffsetsOfFourBytes) {
  EXPECT_EQ(inflated(std::string("\x07\x04"
                                 "ab"
                                 "\x13\x02\0\0\0",
                                 9),
                     7),
            "abababa");
}

// What follows the text holds the part too, and must not count.
TEST(VectorLoops, FindATextWhereTheLibraryDoes) {
  Dice dice(1);
  const auto letters = [&](std::size_t count) {
    std::string text;
    while (text.size() < count) text += static_cast<char>('a' + dice.below(2));
    return text;
  };
  int found = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    const std::size_t size = dice.below(200);
    const auto part_size = static_cast<std::uint32_t>(1 + dice.below(dice.percent(90) ? 9 : 80));
    const std::string text = letters(size + 2 * kSlackBytes + 80);
    const Cell part{&text[dice.below(size + kSlackBytes)], part_size, 0};
    const std::size_t expected = std::string_view(text).substr(0, size).find(text_of(part));
    found += expected != std::string_view::npos ? 1 : 0;
    ASSERT_EQ(cpu::find_text(part, text.data(), &text[size]),
              expected != std::string_view::npos ? &text[expected] : nullptr);
  }
  EXPECT_GT(found, 1000);
  EXPECT_LT(found, 3600);
}

class QuickConversions : public testing::Test {
 protected:
  // Empty for a null, and "!" for a value that does not fit.
  static std::string by_rule(Cell value, const Conversion& how) {
    std::string space(conversion_bytes(value, how) + kSlackBytes, '\0');
    char* buffer = space.data();
    Precision precision = Precision::kAsAsked;
    const Cell converted = convert(value, how, buffer, precision);
    return precision == Precision::kOverflow ? "!" : std::string(text_of(converted));
  }

  std::unique_ptr<Engine> engine_ = make_cpu_engine();
  std::unique_ptr<Lane> lane_ = engine_->lane(4096);
};

TEST_F(QuickConversions, NumbersGetTheTextsAndSortKeysOfTheRule) {
  std::vector<Cell> numbers{kNullCell, write_decimal({INT64_MIN, 0}, lane_->arena().take_bytes(kLongDecimalBytes))};
  for (std::uint32_t digits = 0; digits <= 19; ++digits) {
    const auto power = static_cast<Int128>(power_of_ten(digits));
    for (const Int128 units : {power - 1, power, power + 1, -power, power / 7, -power / 7 * 10, 12 * power}) {
      for (const std::uint32_t scale : {0, 1, 2, 8, 9, 20})
        numbers.push_back(write_decimal({units, scale}, lane_->arena().take_bytes(kLongDecimalBytes)));
    }
  }
  using Kind = Conversion::Kind;
  for (const Conversion& how :
       {Conversion{Kind::kOutputText, Type::kDecimal}, Conversion{Kind::kTextForm, Type::kDecimal, ','},
        Conversion{Kind::kSortKey, Type::kDecimal},
        Conversion{.kind = Kind::kSortKey, .type = Type::kTimestamp, .descending = true}}) {
    const Column converted = lane_->convert(numbers.data(), static_cast<std::uint32_t>(numbers.size()), how).cells;
    for (std::size_t row = 0; row < numbers.size(); ++row)
      ASSERT_EQ(text_of(converted[row]), by_rule(numbers[row], how)) << text_form(numbers[row], Type::kDecimal);
  }
}

TEST_F(QuickConversions, AColumnOfShortNumbersIsReadAsEachAlone) {
  constexpr std::string_view kBytes = "0123456789012345678901234567890123456789..,-+ e/:\xAE";
  Dice dice(27);
  std::vector<Cell> texts{kNullCell};
  while (texts.size() < 20'000) {
    std::string text(dice.below(12), '0');
    for (char& byte : text) byte = kBytes[dice.below(kBytes.size())];
    texts.push_back(cell_in(lane_->arena(), text));
  }
  for (const char point : {'.', ','}) {
    std::vector<std::int64_t> units(texts.size());
    std::vector<std::uint8_t> scales(texts.size());
    cpu::read_short_numbers(texts, point, units.data(), scales.data());
    for (std::size_t row = 0; row < texts.size(); ++row) {
      cpu::ShortNumber number{};
      const bool is_short = texts[row].size != 0 && cpu::read_short_number(texts[row], point, number);
      ASSERT_EQ(scales[row], is_short ? number.scale : cpu::kNotShort) << text_of(texts[row]);
      ASSERT_EQ(units[row], is_short ? number.units : 0) << text_of(texts[row]);
    }
    EXPECT_GT(std::ranges::count(scales, 2), 50);
  }
}

TEST_F(QuickConversions, FieldsBecomeViewsOfWhatTheCastGives) {
  int views = 0;
  for (const DeclaredType declared :
       {DeclaredType{Type::kDecimal, 32}, DeclaredType{Type::kDecimal, 64}, DeclaredType{Type::kDecimal, 0, 5, 2},
        DeclaredType{Type::kDecimal, 0, 30, 10}, DeclaredType{Type::kDate}, DeclaredType{Type::kTimestamp, 0, 0, 6}}) {
    for (const char* text : {"0",
                             "-0",
                             "007",
                             " 12",
                             "  ",
                             "1.5",
                             "1.50",
                             "1.500",
                             "1.505",
                             ".5",
                             "5.",
                             "-999.99",
                             "1000",
                             "1e2",
                             "x",
                             "2147483647",
                             "2147483648",
                             "-2147483648",
                             "9223372036854775807",
                             "9223372036854775808",
                             "-9223372036854775808",
                             "99999999999999999",
                             "2024-02-29",
                             "2023-02-29",
                             "0001-01-01",
                             "2024-02-29 01:02:03",
                             "2024-02-29T01:02:03Z",
                             "2024-02-29 01:02:03.5"}) {
      const Conversion how{.kind = Conversion::Kind::kCast, .declared = declared};
      const Cell field = cell_in(lane_->arena(), text);
      const std::optional<ColumnView> view = view_of_fields({&field, 1}, how, lane_->arena());
      const std::string expected = by_rule(field, how);
      EXPECT_EQ(view.has_value(), expected != "!" && expected.size() != kLongDecimalBytes) << text;
      if (!view) continue;
      EXPECT_EQ(text_of(*lane_->cells_of({&*view, 1}, 1).columns[0]), expected) << text;
      ++views;
    }
  }
  EXPECT_GT(views, 40);
}

}  // namespace
}  // namespace saltjoin::test
