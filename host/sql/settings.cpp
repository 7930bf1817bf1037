#include "sql/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "job/message.hpp"

namespace saltjoin::sql {
namespace {

// Settings that change results, each with the values that say what saltjoin does anyway.
struct FixedSetting {
  std::string_view key;
  std::string_view values;
};
constexpr std::string_view kUtcNames = "|utc|gmt|z|etc/utc|+00:00|";
constexpr auto kFixedSettings =
    std::to_array<FixedSetting>({{"spark.sql.session.timezone", kUtcNames},
                                 {"hive.local.time.zone", kUtcNames},
                                 {"time zone", kUtcNames},
                                 {"spark.sql.casesensitive", "|false|"},
                                 {"spark.sql.ansi.enabled", "|true|"},
                                 {"spark.sql.orderbyordinal", "|true|"},
                                 {"spark.sql.groupbyordinal", "|true|"},
                                 {"spark.sql.parser.escapedstringliterals", "|false|"},
                                 {"spark.sql.parser.quotedregexcolumnnames", "|false|"},
                                 {"spark.sql.legacy.sizeofnull", "|false|"},
                                 {"spark.sql.sources.partitionoverwritemode", "|dynamic|"},
                                 {"spark.sql.variable.substitute", "|true|"},
                                 {"hive.variable.substitute", "|true|"},
                                 {"hive.exec.default.partition.name", "|__hive_default_partition__|"}});

std::string_view stripped(std::string_view text, std::string_view around = " \t\r\n") {
  text.remove_prefix(std::min(text.find_first_not_of(around), text.size()));
  return text.substr(0, text.find_last_not_of(around) + 1);
}

// All three spellings name one variable.
std::string_view without_namespace(std::string_view name) {
  for (const std::string_view prefix : {"hivevar:", "hiveconf:"}) {
    if (loose_name(name.substr(0, prefix.size())) == prefix) return name.substr(prefix.size());
  }
  return name;
}

}  // namespace

std::string bare_word(std::string_view text) { return loose_name(stripped(text, " \t\r\n'\"`")); }

Variables::Variables(const std::map<std::string, std::string>& defined) {
  for (const auto& [name, value] : defined) {
    values_[std::string(without_namespace(name))] = value;
    if (!is_passed_over(without_namespace(name), value))
      fail_usage(shown(name + "=" + value) + " would change results, and is not supported");
  }
}

std::pair<std::string_view, std::string_view> Variables::look_up(std::string_view reference,
                                                                 const Tokens& tokens) const {
  const std::size_t end = reference.find_first_of("} \t\r\n'\"`$", 2);
  if (end == std::string_view::npos || reference[end] != '}')
    tokens.refuse(reference, "a variable is written ${name}; inside quotes, \\${ is no variable");
  const std::string_view name = without_namespace(reference.substr(2, end - 2));
  const auto known = values_.find(name);
  if (known == values_.end()) {
    tokens.refuse(reference, fmt::format("the variable {} has no value; --define {}=VALUE gives it one", shown(name),
                                         printable(name)));
  }
  return {reference.substr(0, end + 1), known->second};
}

std::string Variables::with_values(std::string_view text, const Tokens& tokens) const {
  std::string whole;
  for (std::size_t at = 0; (at = text.find("${")) != std::string_view::npos;) {
    const auto [reference, value] = look_up(text.substr(at), tokens);
    whole.append(text.substr(0, at)).append(value);
    if (whole.size() > kMostValueBytes)
      tokens.refuse(reference, fmt::format("a variable may have up to {} of text", size_text(kMostValueBytes)));
    text.remove_prefix(at + reference.size());
  }
  return whole.append(text);
}

std::optional<Setting> Variables::take_setting(std::string_view rest, Tokens& tokens) {
  if (bare_word(rest.substr(0, 4)) != "set" || rest.size() == 3) return std::nullopt;
  const std::string_view statement = tokens.take_raw_statement();
  const std::string_view text = stripped(statement.substr(3));
  const std::string start = loose_name(text.substr(0, text.find_first_of(" \t\r\n")));
  const std::size_t end = loose_name(text.substr(0, 9)) == "time zone" ? 9 : text.find('=');
  if (end == std::string_view::npos) {
    // A key alone only asks for its value.
    if (start.size() == text.size()) return Setting{statement};
    tokens.refuse(statement, "SET is supported only as SET key=value");
  }
  const std::string key(without_namespace(with_values(stripped(text.substr(0, end), " \t\r\n`"), tokens)));
  if ((start == "var" || start == "variable") && key.size() > start.size())
    tokens.refuse(statement, "SET VARIABLE is not supported; SET name=value gives ${name} a value");
  const std::string& value = values_[key] = with_values(stripped(text.substr(std::min(end + 1, text.size()))), tokens);

  Setting setting{statement, bare_word(key), bare_word(value)};
  if (setting.key == "spark.sql.ansi.doublequotedidentifiers") tokens.quotes_make_names = setting.value == "true";
  if (!is_passed_over(setting.key, setting.value))
    tokens.refuse(statement, shown(statement) + " would change results, and is not supported");
  return setting;
}

bool is_passed_over(std::string_view key, std::string_view value) {
  const auto* fixed = std::ranges::find(kFixedSettings, bare_word(key), &FixedSetting::key);
  return fixed == kFixedSettings.end() || fixed->values.find("|" + bare_word(value) + "|") != std::string_view::npos;
}

}  // namespace saltjoin::sql
