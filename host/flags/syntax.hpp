// Cuts the lists of --on, --select, --group-by, --agg and their like into items, before any input is known.
//
// Column names may hold almost any character, so a list has two readings. In the plain one every item is a column, and
// only brackets protect a comma. In the nested one an item may be an expression, and quotes and parentheses protect
// commas too. The binder takes the plain reading if all of its columns exist.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/option_text.hpp"

namespace saltjoin {

enum class Reading : std::uint8_t { kPlain, kNested };

struct ColumnName {
  OptionText source;
  std::string_view typed;  // A view of the source.
  std::optional<std::uint32_t> input;
  std::optional<std::uint64_t> position;  // From 1; 0 if that was typed, or a number too large to hold.
  bool is_star = false;
  std::string name;  // If it is neither of those.
  bool is_in_expression = false;

  [[nodiscard]] bool is_name() const { return !position && !is_star; }
};

// Reads any text as a column. A letter counts as one only if the job has that many inputs.
ColumnName parse_column(OptionText source, std::string_view text, std::size_t inputs);

// Empty for an empty text.
std::vector<std::string_view> split_list(std::string_view text, Reading reading);

// An item, and the `:name` that may follow it.
struct Pick {
  std::string_view item;
  std::optional<std::string> rename;
};
std::vector<Pick> split_picks(std::string_view text, Reading reading);

// A key of --order-by.
struct SortPick {
  std::string_view item;
  bool descending = false;
  bool nulls_last = false;
};
SortPick split_direction(std::string_view text);

// One part of --on. Without a sign, both sides are the whole part and the sign is "=".
struct KeyPart {
  std::string_view text;
  std::string_view left;
  std::string_view sign;
  std::string_view right;
};
std::vector<KeyPart> split_key_parts(OptionText source, Reading reading, std::size_t inputs);

// The last stands for any other aggregate that options have, from the table of functions. It may have several
// arguments.
enum class AggregateName : std::uint8_t { kCount, kSum, kAvg, kMin, kMax, kMinText, kMaxText, kOther };
constexpr std::string_view kAggregateNames = "count, sum, avg, min, max, mintext, maxtext and the like";
std::optional<AggregateName> aggregate_named(std::string_view name);

struct Call {
  AggregateName aggregate = AggregateName::kCount;
  std::optional<std::string_view> argument;  // None for `count` and `count(*)`.
  std::string_view text;                     // All of it, as typed.

  // For AggregateName::kOther.
  [[nodiscard]] std::vector<std::string_view> arguments() const;
};

struct AggregateItem {
  Pick pick;
  std::optional<Call> call;  // If it is one call and nothing else. Otherwise it is an expression.
};
// The plain reading of --agg, if all of its items are calls.
std::optional<std::vector<AggregateItem>> split_calls(std::string_view text);
// The nested reading. Throws a usage error for an item that can be neither a call nor an expression of calls.
std::vector<AggregateItem> split_aggregates(OptionText source, std::size_t inputs);
[[noreturn]] void refuse_without_aggregate(OptionText source, std::string_view item);

// What follows the word `distinct` in the argument of a call, if that begins with it.
std::optional<std::string_view> after_distinct(std::string_view argument);

// If a text in quotes or a name in brackets begins at `open` and is closed: the offset after it.
std::optional<std::size_t> end_of_quoted(std::string_view text, std::size_t open);

}  // namespace saltjoin
