#include "values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <string_view>

#include "job/message.hpp"

namespace saltjoin {
namespace {

__extension__ using Wide = unsigned __int128;

// The whole text, or nothing.
template <typename Number, typename... Base>
std::optional<Number> read_number(std::string_view text, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

bool is_letter(char byte) { return byte >= 'a' && byte <= 'z'; }

std::string upper_case(std::string text) {
  for (char& byte : text) byte = static_cast<char>(std::toupper(static_cast<unsigned char>(byte)));
  return text;
}

// "12", "12K" or "1.5M", where K is `thousand`.
std::optional<Wide> read_scaled(std::string text, std::uint64_t thousand) {
  const std::size_t power = text.empty() ? std::string_view::npos : std::string_view("KMGT").find(text.back());
  if (power == std::string_view::npos) return read_number<std::uint64_t>(text);
  text.pop_back();
  const std::size_t point = text.find('.');
  const std::size_t decimals = point == std::string::npos ? 0 : text.size() - point - 1;
  if (decimals != 0) text.erase(point, 1);
  std::optional<Wide> value = read_number<std::uint64_t>(text);
  if (!value) return std::nullopt;
  for (std::size_t step = 0; step <= power; ++step) *value *= thousand;
  for (std::size_t step = 0; step < decimals; ++step) *value /= 10;
  return value;
}

}  // namespace

void refuse_value(const std::string& option, const std::string& text, const std::string& expected) {
  fail_usage(fmt::format("{}: expected {}, not {}", option, expected, shown(text)));
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> items(1);
  for (const char byte : text) {
    if (byte == separator) {
      items.emplace_back();
    } else {
      items.back() += byte;
    }
  }
  return items;
}

std::uint64_t parse_count(const std::string& option, const std::string& text, std::uint64_t least, std::uint64_t most) {
  const auto count = read_scaled(upper_case(text), 1000);
  if (!count) refuse_value(option, text, "a count such as 25 or 200M");
  if (*count < least) refuse_value(option, text, "at least " + count_text(least));
  if (*count > most) refuse_value(option, text, "at most " + count_text(most));
  return static_cast<std::uint64_t>(*count);
}

std::uint64_t parse_size(const std::string& option, const std::string& text, std::uint64_t most) {
  std::string number = upper_case(text);
  if (number.ends_with('B')) number.resize(number.size() - (number.ends_with("IB") ? 2 : 1));
  const auto size = read_scaled(number, 1024);
  if (!size) refuse_value(option, text, "a size such as 512K or 8G");
  if (*size == 0) refuse_value(option, text, "at least 1 byte");
  if (*size > most) refuse_value(option, text, "at most " + size_text(most));
  return static_cast<std::uint64_t>(*size);
}

double parse_real(const std::string& option, const std::string& text, double least, double most) {
  const auto real = read_number<double>(text);
  if (real && *real >= least && *real <= most) return *real;
  refuse_value(option, text, fmt::format("a number from {} to {}", least, most));
}

std::size_t parse_choice(const std::string& option, const std::string& text, const std::string& choices) {
  const std::vector<std::string> words = split(choices, '|');
  const auto found = std::ranges::find(words, text);
  if (found == words.end()) refuse_value(option, text, choices);
  return static_cast<std::size_t>(found - words.begin());
}

char parse_delimiter(const std::string& option, const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  std::optional<unsigned char> byte;
  if (text.size() == 1) byte = text[0];
  if (text.size() == 4 && text.starts_with("\\x")) byte = read_number<unsigned char>(text.substr(2), 16);
  if (!byte) refuse_value(option, text, R"(one byte, tab, \t or \xHH)");
  if (*byte == '\n' || *byte == '\r') refuse_value(option, text, "a byte that does not end a line");
  return static_cast<char>(*byte);
}

Quoting parse_quote(const std::string& option, const std::string& text) {
  if (text != "none" && text != "\"") refuse_value(option, text, "none or '\"'");
  return text == "none" ? Quoting::kNone : Quoting::kDoubleQuote;
}

Escape parse_escape(const std::string& option, const std::string& text) {
  return static_cast<Escape>(parse_choice(option, text, kEscapes));
}

bool has_letter(const std::string& text) { return text.size() >= 2 && is_letter(text[0]) && text[1] == '='; }

bool is_letter_list(const std::string& text) {
  return text == "all" || text == "none" || std::ranges::all_of(split(text, ','), [](const std::string& item) {
           return item.size() == 1 && is_letter(item[0]);
         });
}

RowLimit parse_row_limit(const std::string& option, const std::string& text) {
  if (!text.ends_with('%')) return {.rows = parse_count(option, text)};
  return {.percent = parse_real(option, text.substr(0, text.size() - 1), 0, 100)};
}

std::string parse_text(const std::string& option, const std::string& text) {
  if (text.empty()) fail_usage(option + ": the value is empty");
  return text;
}

}  // namespace saltjoin
