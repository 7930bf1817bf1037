#include "flags/lexer.hpp"

#include <algorithm>

#include "flags/parser.hpp"
#include "job/message.hpp"

namespace saltjoin {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool begins_word(char byte) {
  return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_' || static_cast<unsigned char>(byte) >= 0x80;
}

}  // namespace

Token Lexer::next() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  if (rest_.empty()) return take(Token::Kind::kEnd, 0);
  const char first = rest_[0];
  if (first == '\'') return take(Token::Kind::kText, quoted_end(0));
  if (first == '"' || first == '[') return take(Token::Kind::kName, quoted_end(0));
  if (is_digit(first) || (first == '.' && is_digit(byte_at(1)))) return take(Token::Kind::kNumber, number_end());
  if (byte_at(1) == '.' && first >= 'a' && static_cast<std::size_t>(first - 'a') < inputs_) {
    const std::size_t end = byte_at(2) == '[' || byte_at(2) == '"' ? quoted_end(2) : word_end(2);
    if (end == 2) source_.refuse(rest_.substr(2), "a column's name or position is missing");
    return take(Token::Kind::kName, end);
  }
  if (begins_word(first)) return take(Token::Kind::kWord, word_end(0));
  if (const std::optional<std::string_view> sign = comparison_sign(rest_))
    return take(Token::Kind::kSign, sign->size());
  if (rest_.starts_with("||")) return take(Token::Kind::kSign, 2);
  if (std::string_view("+-*/%(),").find(first) != std::string_view::npos) return take(Token::Kind::kSign, 1);
  source_.refuse(rest_, shown(rest_.substr(0, 1)) +
                            " has no meaning here; a name that holds it needs [brackets], and a text 'quotes'");
}

std::string_view Lexer::until_closing() {
  std::size_t at = 0;
  for (std::size_t depth = 0; at < rest_.size() && (rest_[at] != ')' || depth != 0);) {
    if (rest_[at] == '(') ++depth;
    if (rest_[at] == ')') --depth;
    at = end_of_quoted(rest_, at).value_or(at + 1);
  }
  return take(Token::Kind::kText, at).text;
}

Token Lexer::take(Token::Kind kind, std::size_t size) {
  Token token{kind, rest_.substr(0, size)};
  if (kind == Token::Kind::kWord || kind == Token::Kind::kSign) token.word = loose_name(token.text);
  rest_.remove_prefix(size);
  return token;
}

std::size_t Lexer::quoted_end(std::size_t open) const {
  for (std::size_t at = open;;) {
    const std::optional<std::size_t> end = end_of_quoted(rest_, at);
    if (!end)
      source_.refuse(rest_.substr(open), rest_[open] == '[' ? "this bracket never closes" : "this quote never closes");
    if (rest_[open] == '[' || byte_at(*end) != rest_[open]) return *end;
    at = *end;
  }
}

// A word may hold points, as the names that R writes do.
std::size_t Lexer::word_end(std::size_t at) const {
  while (begins_word(byte_at(at)) || is_digit(byte_at(at)) || byte_at(at) == '.') ++at;
  return at;
}

std::size_t Lexer::digits_end(std::size_t at) const {
  while (is_digit(byte_at(at))) ++at;
  return at;
}

std::size_t Lexer::number_end() const {
  std::size_t end = digits_end(0);
  if (byte_at(end) == '.' && is_digit(byte_at(end + 1))) end = digits_end(end + 1);
  if (const std::size_t digits = end + (byte_at(end + 1) == '+' || byte_at(end + 1) == '-' ? 2 : 1);
      (byte_at(end) | 0x20) == 'e' && is_digit(byte_at(digits))) {
    end = digits_end(digits);
  }
  if (word_end(end) != end) {
    source_.refuse(rest_, shown(rest_.substr(0, word_end(end))) + " is no number; such a name needs [brackets]");
  }
  return end;
}

std::string without_quotes(std::string_view text) {
  std::string inner;
  for (std::size_t at = 1; at + 1 < text.size(); at += text[at] == text[0] ? 2 : 1) inner += text[at];
  return inner;
}

}  // namespace saltjoin
