#include "flags/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "flags/parser.hpp"
#include "flags/sql_spellings.hpp"
#include "job/message.hpp"
#include "logical/functions.hpp"

namespace saltjoin {
namespace {

using namespace std::string_view_literals;
constexpr std::size_t kNone = std::string_view::npos;

// In the plain reading, brackets count only around a whole name, so that `size [cm]` needs none.
std::size_t end_of_literal(std::string_view text, std::size_t open) {
  if (text[open] != '[') return kNone;
  const std::string_view before = trim_spaces(text.substr(0, open));
  if (!before.empty() && ",=(.:"sv.find(before.back()) == kNone) return kNone;
  for (std::size_t close = text.find(']', open); close != kNone; close = text.find(']', close + 1)) {
    const std::string_view after = trim_spaces(text.substr(close + 1));
    if (after.empty() || ",=:)"sv.find(after[0]) != kNone) return close;
  }
  return kNone;
}

// The first offset from `from` on at which `is_wanted` holds, outside whatever the reading protects.
template <typename IsWanted>
std::size_t find_unprotected_if(std::string_view text, std::size_t from, Reading reading, IsWanted is_wanted) {
  std::size_t depth = 0;
  for (std::size_t at = from; at < text.size(); ++at) {
    if (depth == 0 && is_wanted(text.substr(at))) return at;
    if (reading == Reading::kPlain) {
      if (const std::size_t close = end_of_literal(text, at); close != kNone) at = close;
    } else if (const std::optional<std::size_t> end = end_of_quoted(text, at)) {
      at = *end - 1;
    } else if (text[at] == '(') {
      ++depth;
    } else if (text[at] == ')' && depth != 0) {
      --depth;
    }
  }
  return kNone;
}

std::size_t find_unprotected(std::string_view text, std::string_view wanted, Reading reading) {
  return find_unprotected_if(text, 0, reading, [wanted](std::string_view rest) { return rest.starts_with(wanted); });
}

bool is_literal(std::string_view text) { return text.size() >= 2 && text.front() == '[' && text.back() == ']'; }

std::string unbracketed(std::string_view text) {
  return std::string(is_literal(text) ? text.substr(1, text.size() - 2) : text);
}

Pick cut_at_colon(std::string_view text, std::size_t colon) {
  return {text.substr(0, colon), colon == kNone ? std::nullopt : std::optional(unbracketed(text.substr(colon + 1)))};
}

KeyPart cut_at_sign(std::string_view text, std::size_t at, std::size_t size) {
  if (at == kNone) return {text, text, "=", text};
  const std::string_view sign = text.substr(at, size);
  return {text, text.substr(0, at), sign == "==" ? "=" : sign, text.substr(at + size)};
}

// A part may hold several signs, as in `age>65=flag` or in a `case`. An equality is preferred, and so is a cut that
// leaves two expressions.
KeyPart cut_nested_part(OptionText source, std::string_view text, std::size_t inputs) {
  constexpr std::size_t kMostSignsTried = 64;
  const auto is_sign = [](std::string_view rest) { return comparison_sign(rest).has_value(); };
  std::vector<KeyPart> cuts;
  for (std::size_t at = find_unprotected_if(text, 0, Reading::kNested, is_sign);
       at != kNone && cuts.size() < kMostSignsTried;
       at = find_unprotected_if(text, text.size() - cuts.back().right.size(), Reading::kNested, is_sign)) {
    cuts.push_back(cut_at_sign(text, at, comparison_sign(text.substr(at))->size()));
  }
  std::stable_partition(cuts.begin(), cuts.end(), [](const KeyPart& cut) { return cut.sign == "="; });
  cuts.push_back(cut_at_sign(text, kNone, 0));
  const auto has_two_expressions = [&](const KeyPart& cut) {
    return try_parse(source, cut.left, inputs) && try_parse(source, cut.right, inputs);
  };
  const auto found = std::ranges::find_if(cuts, has_two_expressions);
  return found == cuts.end() ? cuts[0] : *found;
}

std::optional<AggregateItem> cut_call(std::string_view text) {
  const bool has_argument = text.find('(') < text.find(':');
  const std::size_t colon = find_unprotected(text, has_argument ? "):" : ":", Reading::kPlain);
  Pick pick = cut_at_colon(text, has_argument && colon != kNone ? colon + 1 : colon);
  const std::string_view typed = pick.item = trim_spaces(pick.item);
  const std::size_t open = typed.find('(');
  const std::optional<AggregateName> aggregate = aggregate_named(typed.substr(0, open));
  if (!aggregate || (has_argument ? !typed.ends_with(')') : aggregate != AggregateName::kCount)) return std::nullopt;
  const std::string_view argument = has_argument ? typed.substr(open + 1, typed.size() - open - 2) : "*";
  const bool counts_rows = aggregate == AggregateName::kCount && argument == "*";
  return AggregateItem{pick, Call{*aggregate, counts_rows ? std::nullopt : std::optional(argument), typed}};
}

}  // namespace

ColumnName parse_column(OptionText source, std::string_view text, std::size_t inputs) {
  ColumnName column{source, text};
  if (const std::string_view word = trim_spaces(text);
      word.size() > 2 && word[1] == '.' && word[0] >= 'a' && static_cast<std::size_t>(word[0] - 'a') < inputs) {
    column.input = word[0] - 'a';
    text = word.substr(2);
  }
  const std::string_view word = trim_spaces(text);
  if (!word.empty() && word.find_first_not_of("0123456789") == kNone) {
    std::from_chars(word.begin(), word.end(), column.position.emplace(0));
  } else if (word == "*" && column.input) {
    column.is_star = true;
  } else {
    column.name = is_literal(word) ? unbracketed(word) : text;
  }
  return column;
}

std::vector<std::string_view> split_list(std::string_view text, Reading reading) {
  std::vector<std::string_view> items;
  if (text.empty()) return items;
  for (std::size_t comma = 0; comma != kNone; text.remove_prefix(comma + 1)) {
    comma = find_unprotected(text, ",", reading);
    items.push_back(text.substr(0, comma));
  }
  return items;
}

std::vector<Pick> split_picks(std::string_view text, Reading reading) {
  std::vector<Pick> picks;
  for (const std::string_view item : split_list(text, reading)) {
    picks.push_back(cut_at_colon(item, find_unprotected(item, ":", reading)));
  }
  return picks;
}

SortPick split_direction(std::string_view text) {
  const auto drop_suffix = [&text](std::string_view word) {
    const std::size_t colon = text.rfind(':');
    if (colon == kNone || loose_name(text.substr(colon + 1)) != word) return false;
    text = text.substr(0, colon);
    return true;
  };
  bool nulls_last = drop_suffix("nulls-last");
  const bool descending = !drop_suffix("asc") && drop_suffix("desc");
  nulls_last = nulls_last || drop_suffix("nulls-last");
  return {text, descending, nulls_last};
}

std::vector<KeyPart> split_key_parts(OptionText source, Reading reading, std::size_t inputs) {
  std::vector<KeyPart> parts;
  for (const std::string_view item : split_list(source.text, reading)) {
    parts.push_back(reading == Reading::kPlain ? cut_at_sign(item, find_unprotected(item, "=", reading), 1)
                                               : cut_nested_part(source, item, inputs));
  }
  return parts;
}

std::optional<AggregateName> aggregate_named(std::string_view name) {
  constexpr std::array kNames{"count"sv, "sum"sv, "avg"sv, "min"sv, "max"sv, "mintext"sv, "maxtext"sv};
  const auto* found = std::ranges::find(kNames, loose_name(name));
  if (found != kNames.end()) return static_cast<AggregateName>(found - kNames.begin());
  if (!is_aggregate_function(loose_name(name))) return std::nullopt;
  const FunctionInfo& function = *function_named(loose_name(name));
  if (function.needs_sql) return std::nullopt;
  return function.name() == "avg" ? AggregateName::kAvg : AggregateName::kOther;
}

std::vector<std::string_view> Call::arguments() const { return split_list(*argument, Reading::kNested); }

std::optional<std::vector<AggregateItem>> split_calls(std::string_view text) {
  std::vector<AggregateItem> calls;
  for (const std::string_view item : split_list(text, Reading::kPlain)) {
    const std::optional<AggregateItem> call = cut_call(item);
    if (!call) return std::nullopt;
    calls.push_back(*call);
  }
  return calls;
}

std::vector<AggregateItem> split_aggregates(OptionText source, std::size_t inputs) {
  std::vector<AggregateItem> items;
  for (const Pick& typed : split_picks(source.text, Reading::kNested)) {
    const Pick pick = with_alias(typed);
    // A name in a call may hold a lone quote or parenthesis, as in sum(owner's), which no expression does.
    const std::optional<AggregateItem> plain = cut_call(pick.item);
    if (plain && pick.item.find('(') == pick.item.rfind('(') && !try_parse(source, pick.item, inputs)) {
      items.push_back({pick, plain->call});
      continue;
    }
    const Syntax syntax = parse_expression(source, pick.item, inputs);
    items.push_back({pick, call_of(syntax)});
    if (syntax.operands.empty() && !items.back().call) refuse_without_aggregate(source, pick.item);
  }
  return items;
}

void refuse_without_aggregate(OptionText source, std::string_view item) {
  item = trim_spaces(item);
  if (aggregate_named(item)) source.refuse(item, fmt::format("{0} needs a column, as in {0}(amount)", item));
  source.refuse(item, fmt::format("{} is not one of {}, nor an expression of them", shown(item), kAggregateNames));
}

std::optional<std::string_view> after_distinct(std::string_view argument) {
  constexpr std::string_view kWord = "distinct";
  argument = trim_spaces(argument);
  if (argument.size() <= kWord.size() || " \t\n([\""sv.find(argument[kWord.size()]) == kNone) return std::nullopt;
  if (loose_name(argument.substr(0, kWord.size())) != kWord) return std::nullopt;
  return trim_spaces(argument.substr(kWord.size()));
}

std::optional<std::size_t> end_of_quoted(std::string_view text, std::size_t open) {
  const char mark = text[open];
  if (mark != '\'' && mark != '"' && mark != '[') return std::nullopt;
  const std::size_t close = text.find(mark == '[' ? ']' : mark, open + 1);
  if (close == kNone) return std::nullopt;
  // A name may hold pairs of brackets, as in `[size [cm]]`.
  for (std::size_t at = open, depth = 0; mark == '[' && at < text.size(); ++at) {
    if (text[at] == '[') ++depth;
    if (text[at] == ']' && --depth == 0) return at + 1;
  }
  return close + 1;
}

}  // namespace saltjoin
