// SET, which gives a variable its value, and may name a setting of Spark's or Hive's.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "sql/parse/tokens.hpp"

namespace saltjoin::sql {

constexpr std::size_t kMostValueBytes = 64 << 10;  // Of one that SET puts together from others.

struct Setting {
  std::string_view statement;
  std::string key;    // In lower case.
  std::string value;  // The same, and without its quotes.
};

// A script's variables, as its statements so far have left them.
class Variables {
 public:
  explicit Variables(const std::map<std::string, std::string>& defined);

  // `reference` begins with ${. Gives its whole text, and its value. Refuses one without a value.
  [[nodiscard]] std::pair<std::string_view, std::string_view> look_up(std::string_view reference,
                                                                      const Tokens& tokens) const;
  // If the next statement is a SET, takes it, and lets it act on the variables and on the tokens that follow. `rest` is
  // the text from its start on. Refuses a setting that would change results.
  std::optional<Setting> take_setting(std::string_view rest, Tokens& tokens);

 private:
  [[nodiscard]] std::string with_values(std::string_view text, const Tokens& tokens) const;

  std::map<std::string, std::string, std::less<>> values_;
};

// False for a setting that would change results.
bool is_passed_over(std::string_view key, std::string_view value);

// In lower case, without the spaces and quotes around it.
std::string bare_word(std::string_view text);

}  // namespace saltjoin::sql
