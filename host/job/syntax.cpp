#include "job/syntax.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "job/message.hpp"

namespace saltjoin {
namespace {

using namespace std::string_view_literals;
constexpr std::size_t kNone = std::string_view::npos;

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// Brackets make a literal only around a whole name, so that `size [cm]` needs none.
std::size_t end_of_literal(std::string_view text, std::size_t open) {
  const std::string_view before = trim(text.substr(0, open));
  if (text[open] != '[' || (!before.empty() && ",=(.:"sv.find(before.back()) == kNone)) return kNone;
  for (std::size_t close = text.find(']', open); close != kNone; close = text.find(']', close + 1)) {
    const std::string_view after = trim(text.substr(close + 1));
    if (after.empty() || ",=:)"sv.find(after[0]) != kNone) return close;
  }
  return kNone;
}

std::size_t find_outside_literals(std::string_view text, std::string_view wanted) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with(wanted)) return at;
    if (const std::size_t close = end_of_literal(text, at); close != kNone) at = close;
  }
  return kNone;
}

std::vector<std::string_view> split_list(std::string_view text) {
  std::vector<std::string_view> items;
  for (std::size_t comma = 0; comma != kNone; text.remove_prefix(comma + 1)) {
    comma = find_outside_literals(text, ",");
    items.push_back(text.substr(0, comma));
  }
  return items;
}

bool is_literal(std::string_view text) { return text.size() >= 2 && text.front() == '[' && text.back() == ']'; }

std::string unbracketed(std::string_view text) {
  return std::string(is_literal(text) ? text.substr(1, text.size() - 2) : text);
}

Aggregate aggregate_named(std::string_view name) {
  constexpr std::array kNames{"count"sv, "sum"sv, "avg"sv, "min"sv, "max"sv, "mintext"sv, "maxtext"sv};
  const auto* found = std::ranges::find(kNames, loose_name(name));
  if (found == kNames.end()) {
    fail_usage(fmt::format("--agg: {} is not one of {}", shown(name), fmt::join(kNames, ", ")));
  }
  return static_cast<Aggregate>(found - kNames.begin());
}

Call parse_call(std::string_view text, std::size_t inputs) {
  const bool has_column = text.find('(') < text.find(':');
  std::size_t colon = find_outside_literals(text, has_column ? "):" : ":");
  if (has_column && colon != kNone) ++colon;
  const std::string_view typed = trim(text.substr(0, colon));
  const std::size_t open = typed.find('(');
  Call call{aggregate_named(typed.substr(0, open))};
  call.name = colon == kNone ? std::string(typed) : unbracketed(text.substr(colon + 1));
  if (has_column && !typed.ends_with(')')) fail_usage(fmt::format("--agg: {} lacks its ')'", shown(typed)));
  const std::string_view column = has_column ? typed.substr(open + 1, typed.size() - open - 2) : "";
  if (call.aggregate == Aggregate::kCount && (!has_column || column == "*")) return call;
  if (!has_column) fail_usage(fmt::format("--agg: {0} needs a column, as in {0}(amount)", printable(typed)));
  call.column = parse_column("--agg", column, inputs);
  return call;
}

}  // namespace

ColumnName parse_column(const std::string& option, std::string_view text, std::size_t inputs) {
  ColumnName column{option, std::string(text)};
  if (const std::string_view word = trim(text);
      word.size() > 2 && word[1] == '.' && word[0] >= 'a' && static_cast<std::size_t>(word[0] - 'a') < inputs) {
    column.input = word[0] - 'a';
    text = word.substr(2);
  }
  const std::string_view word = trim(text);
  if (word.empty()) fail_usage(option + ": a column is missing");
  if (word.find_first_not_of("0123456789") == kNone) {
    std::uint64_t position = 0;
    std::from_chars(word.begin(), word.end(), position);
    if (position == 0) fail_usage(fmt::format("{}: {} is no position; the first is 1", option, shown(column.typed)));
    column.position = position;
  } else if (word == "*" && column.input) {
    column.is_star = true;
  } else {
    column.name = is_literal(word) ? unbracketed(word) : text;
  }
  return column;
}

std::vector<KeyPair> parse_key_pairs(std::string_view text, std::size_t inputs) {
  std::vector<KeyPair> pairs;
  for (const std::string_view item : split_list(text)) {
    const std::size_t equals = find_outside_literals(item, "=");
    pairs.push_back({parse_column("--on", item.substr(0, equals), inputs),
                     parse_column("--on", equals == kNone ? item : item.substr(equals + 1), inputs)});
  }
  return pairs;
}

std::vector<Pick> parse_picks(const std::string& option, std::string_view text, std::size_t inputs) {
  std::vector<Pick> picks;
  if (text.empty()) return picks;
  for (const std::string_view item : split_list(text)) {
    const std::size_t colon = find_outside_literals(item, ":");
    picks.push_back({parse_column(option, item.substr(0, colon), inputs)});
    if (colon != kNone) picks.back().rename = unbracketed(item.substr(colon + 1));
  }
  return picks;
}

std::vector<Call> parse_calls(std::string_view text, std::size_t inputs) {
  std::vector<Call> calls;
  if (text.empty()) return calls;
  for (const std::string_view item : split_list(text)) calls.push_back(parse_call(item, inputs));
  return calls;
}

std::string loose_name(std::string_view name) {
  std::string loose(trim(name));
  for (char& byte : loose) {
    if (byte >= 'A' && byte <= 'Z') byte += 'a' - 'A';
  }
  return loose;
}

}  // namespace saltjoin
