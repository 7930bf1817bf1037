#include "host_rules/regex.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "host_rules/java_regex.hpp"
#include "host_rules/results.hpp"
#include "job/message.hpp"
#include "json/tokens.hpp"
#include "row/text/characters.hpp"

namespace saltjoin {
namespace {

using Group = re2::StringPiece;

// The one byte that a pattern such as , or \| stands for. Most patterns of `split` are of this kind.
// It is empty for any other pattern.
std::string single_byte_of(std::string_view pattern) {
  constexpr std::string_view kSigns = "\\^$.|?*+()[]{}";
  if (pattern.empty() || (pattern.back() & 0x80) != 0) return {};
  const bool is_sign = kSigns.find(pattern.back()) != std::string_view::npos;
  const bool is_single = is_sign ? pattern.size() == 2 && pattern[0] == '\\' : pattern.size() == 1;
  return is_single ? std::string{pattern.back()} : std::string();
}

class Regex {
 public:
  explicit Regex(std::string_view java) : java_(java), single_byte_(single_byte_of(java)) {
    const Respelled respelled = respelled_for_re2(java);
    engine_.emplace(respelled.pattern, RE2::Quiet);
    fault_ = !respelled.fault.empty() || engine_->ok() ? respelled.fault : "RE2 finds " + printable(engine_->error());
  }

  // Each thread keeps the patterns that it used last, so that workers share no lock. The next call leaves this one.
  static const Regex& of(std::string_view java) {
    constexpr std::size_t kMostKept = 64;
    thread_local std::vector<std::unique_ptr<Regex>> kept;  // The latest is the first.
    auto known = std::ranges::find_if(kept, [java](const auto& regex) { return regex->java_ == java; });
    if (known == kept.end()) {
      if (kept.size() == kMostKept) kept.pop_back();
      known = kept.insert(kept.end(), std::make_unique<Regex>(java));
    }
    std::rotate(kept.begin(), known, known + 1);
    return *kept.front();
  }

  [[nodiscard]] const std::string& fault() const { return fault_; }
  [[nodiscard]] int groups() const { return engine_->NumberOfCapturingGroups(); }
  [[nodiscard]] bool is_empty() const { return java_.empty(); }

  // Negative if there is none.
  [[nodiscard]] int group_named(std::string_view name) const {
    const auto found = engine_->NamedCapturingGroups().find(std::string(name));
    return found == engine_->NamedCapturingGroups().end() ? -1 : found->second;
  }

  // The first of `groups` gets the whole match.
  [[nodiscard]] bool find(std::string_view text, std::size_t from, std::span<Group> groups) const {
    if (!single_byte_.empty()) {
      const std::size_t at = text.find(single_byte_[0], from);
      if (at != std::string_view::npos && !groups.empty()) groups[0] = text.substr(at, 1);
      return at != std::string_view::npos;
    }
    return engine_->Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size()));
  }

  // Calls `take(begin, end)` with the offsets of each match, until that gives false. As in Java, the search goes on
  // where a match ends, or a character later if that was empty.
  template <typename Take>
  void for_each_match(std::string_view text, std::span<Group> groups, const Take& take) const {
    for (std::size_t from = 0; find(text, from, groups);) {
      const auto begin = static_cast<std::size_t>(groups[0].data() - text.data());
      from = begin + groups[0].size();
      if (!take(begin, from) || begin == text.size()) return;
      if (from == begin) from += character_bytes(cell_of(text), static_cast<std::uint32_t>(from));
    }
  }

 private:
  std::string java_;
  std::string single_byte_;
  std::optional<RE2> engine_;
  std::string fault_;
};

// RE2 marks a group that took no part by a null address, so a text needs one even if it is empty.
std::string_view subject_of(Value text) { return text.size == 0 ? "" : text_of(text); }

// Some bytes that stand for themselves, and then a group, unless that is negative.
struct ReplacementPart {
  std::string_view bytes;
  int group = -1;
};

// Takes the number or the name after a $. As in Java, a number has as many digits as name a group.
int take_group(const Regex& regex, std::string_view& rest) {
  const auto is_at_digit = [&rest] { return !rest.empty() && rest[0] >= '0' && rest[0] <= '9'; };
  if (const std::size_t end = rest.find('}'); rest.starts_with('{') && end != std::string_view::npos)
    return regex.group_named(std::exchange(rest, rest.substr(end + 1)).substr(1, end - 1));
  int group = -1;
  for (; is_at_digit() && 10 * std::max(group, 0) + rest[0] - '0' <= regex.groups(); rest.remove_prefix(1))
    group = 10 * std::max(group, 0) + rest[0] - '0';
  return group;
}

bool read_replacement(const Regex& regex, std::string_view rest, std::vector<ReplacementPart>& parts) {
  parts.clear();
  for (std::size_t from = 0; !rest.empty();) {
    const std::size_t sign = rest.find_first_of("\\$", from);
    ReplacementPart& part = parts.emplace_back(ReplacementPart{rest.substr(0, sign)});
    if (sign == std::string_view::npos) break;
    const bool is_group = rest[sign] == '$';
    rest.remove_prefix(sign + 1);
    if (is_group) part.group = take_group(regex, rest);
    if (is_group ? part.group < 0 : rest.empty()) return false;
    from = is_group ? 0 : 1;
  }
  return true;
}

// Calls `take` with each piece. If `most` is positive, the last of so many pieces holds the rest of the text.
template <typename Take>
void for_each_piece(const Regex& regex, std::string_view text, std::int64_t most, const Take& take) {
  std::array<Group, 1> match;
  std::size_t start = 0;
  regex.for_each_match(text, match, [&](std::size_t begin, std::size_t end) {
    if (end == 0) return true;
    // Spark splits by an empty pattern into characters, without an empty piece after them.
    if (most == 1 || (regex.is_empty() && begin == text.size())) return false;
    take(text.substr(start, begin - start));
    start = end;
    --most;
    return true;
  });
  take(text.substr(start));
}

}  // namespace

std::string fault_in_regex(std::string_view pattern) { return Regex::of(pattern).fault(); }

std::string fault_in_regex_group(std::string_view pattern, std::int64_t group) {
  const int groups = Regex::of(pattern).groups();
  if (group >= 0 && group <= groups) return "";
  return fmt::format("the pattern has {}, so {} names none; 0 stands for the whole match",
                     counted(static_cast<std::uint64_t>(groups), "group"), group);
}

std::string fault_in_replacement(std::string_view pattern, std::string_view replacement) {
  std::vector<ReplacementPart> parts;
  if (read_replacement(Regex::of(pattern), replacement, parts)) return "";
  return "in a replacement, $ stands before a group of the pattern, and a backslash before any other character";
}

Value regex_matches(const Operands& operands, TextPool& /*pool*/) {
  const Regex& regex = Regex::of(text_of(operands[1]));
  return regex.fault().empty() ? truth(regex.find(subject_of(operands[0]), 0, {})) : faulty(FaultKind::kBadArgument);
}

Value regex_extract(const Operands& operands, TextPool& pool) {
  const Regex& regex = Regex::of(text_of(operands[1]));
  std::int64_t number = 0;
  if (!read_whole(operands[2], number)) return faulty(FaultKind::kNotWhole);
  if (!regex.fault().empty() || number < 0 || number > regex.groups()) return faulty(FaultKind::kBadArgument);
  thread_local std::vector<Group> groups;
  groups.resize(static_cast<std::size_t>(number) + 1);
  if (!regex.find(subject_of(operands[0]), 0, groups) || groups.back().empty()) return text_result("", pool);
  return cell_of({groups.back().data(), groups.back().size()});
}

Value regex_replace(const Operands& operands, TextPool& pool) {
  const Regex& regex = Regex::of(text_of(operands[1]));
  thread_local std::vector<ReplacementPart> parts;
  if (!regex.fault().empty() || !read_replacement(regex, text_of(operands[2]), parts))
    return faulty(FaultKind::kBadArgument);
  thread_local std::vector<Group> groups;
  groups.resize(1);
  for (const ReplacementPart& part : parts) groups.resize(std::max<std::size_t>(groups.size(), part.group + 1));
  const std::string_view text = subject_of(operands[0]);
  std::string result;
  std::size_t copied = 0;
  regex.for_each_match(text, groups, [&](std::size_t begin, std::size_t end) {
    result += text.substr(copied, begin - copied);
    for (const auto& [bytes, group] : parts) {
      result += bytes;
      if (group >= 0) result.append(groups[group].begin(), groups[group].end());
      if (result.size() > kMostTextBytes) return false;
    }
    copied = end;
    return true;
  });
  return text_result(result += text.substr(copied), pool);
}

Value split_to_list(const Operands& operands, TextPool& pool) {
  const Regex& regex = Regex::of(text_of(operands[1]));
  std::int64_t most = 0;
  if (!read_whole(operands[2], most)) return faulty(FaultKind::kNotWhole);
  if (!regex.fault().empty()) return faulty(FaultKind::kBadArgument);
  std::string list;
  for_each_piece(regex, subject_of(operands[0]), most,
                 [&](std::string_view piece) { json::append_string(list += list.empty() ? '[' : ',', piece); });
  return text_result(list += ']', pool);
}

Value split_to_map(const Operands& operands, TextPool& pool) {
  const Regex& between = Regex::of(text_of(operands[1]));
  const Regex& within = Regex::of(text_of(operands[2]));
  if (!between.fault().empty() || !within.fault().empty()) return faulty(FaultKind::kBadArgument);
  std::string map;
  std::unordered_set<std::string_view> keys;
  bool has_equal_keys = false;
  for_each_piece(between, subject_of(operands[0]), 0, [&](std::string_view pair) {
    int pieces = 0;
    for_each_piece(within, pair, 2, [&](std::string_view piece) {
      if (pieces == 0) has_equal_keys |= !keys.insert(piece).second;
      json::append_string(map += pieces++ != 0 ? ':' : map.empty() ? '{' : ',', piece);
    });
    if (pieces == 1) map += ":null";
  });
  return has_equal_keys ? faulty(FaultKind::kBadArgument) : text_result(map += '}', pool);
}

}  // namespace saltjoin
