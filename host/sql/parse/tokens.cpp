#include "sql/parse/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "job/message.hpp"

namespace saltjoin::sql {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

std::size_t size_of_number(std::string_view text) {
  std::size_t at = 0;
  const auto skip_digits = [&] {
    while (at < text.size() && is_digit(text[at])) ++at;
  };
  skip_digits();
  if (at < text.size() && text[at] == '.') {
    ++at;
    skip_digits();
  }
  if (at + 1 < text.size() && (text[at] | 0x20) == 'e') {
    const std::size_t first = at + (text[at + 1] == '+' || text[at + 1] == '-' ? 2 : 1);
    if (first < text.size() && is_digit(text[first])) at = first;
    skip_digits();
  }
  return at;
}

void append_utf8(std::string& text, std::uint32_t code) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>(more == 0 ? code : (0xFF80U >> more & 0xFF) | code >> 6 * more);
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6) text += static_cast<char>(0x80 | (code >> shift & 0x3F));
}

bool read_code(std::string_view text, std::size_t digits, int base, std::uint32_t& code) {
  return text.size() >= digits &&
         std::from_chars(text.data(), text.data() + digits, code, base).ptr == text.data() + digits;
}

// `rest` follows a backslash. Gives the number of its bytes that the escape has.
std::size_t append_escaped(std::string& text, std::string_view rest) {
  constexpr std::string_view kLetters = "0bnrtZ";
  constexpr std::string_view kBytes{"\0\b\n\r\t\x1A", kLetters.size()};
  std::uint32_t code = 0;
  std::uint32_t low = 0;
  if (rest[0] == 'u' && read_code(rest.substr(1), 4, 16, code)) {
    const bool is_pair = code >> 10 == 0x36 && rest.substr(5).starts_with("\\u") &&
                         read_code(rest.substr(7), 4, 16, low) && low >> 10 == 0x37;
    append_utf8(text, is_pair ? 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF)) : code);
    return is_pair ? 11 : 5;
  }
  const bool is_long = rest[0] == 'U' && read_code(rest.substr(1), 8, 16, code) && code <= 0x10FFFF;
  if (is_long || (rest[0] <= '1' && read_code(rest, 3, 8, code))) {
    append_utf8(text, code);
    return is_long ? 9 : 3;
  }
  if (rest[0] == '%' || rest[0] == '_') text += '\\';  // LIKE needs it.
  const std::size_t letter = kLetters.find(rest[0]);
  text += letter == std::string_view::npos ? rest[0] : kBytes[letter];
  return 1;
}

}  // namespace

bool is_word_byte(char byte) {
  return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_' || (byte & 0x80) != 0;
}

std::string unquoted(const Token& token) {
  const bool is_raw = (token.text[0] | 0x20) == 'r';
  const std::string_view inside = token.text.substr(is_raw ? 2 : 1, token.text.size() - (is_raw ? 3 : 2));
  if (is_raw) return std::string(inside);
  std::string text;
  for (std::size_t at = 0; at < inside.size(); ++at) {
    if (inside[at] == '\\' && token.kind != Token::Kind::kQuotedName) {
      at += append_escaped(text, inside.substr(at + 1));
      continue;
    }
    text += inside[at];
    if (inside[at] == token.text[0]) ++at;
  }
  return text;
}

// Comments in `/* */` nest, and hints are comments too.
void Tokens::skip_spaces() {
  const std::string_view text = source_.text;
  while (at_ < text.size()) {
    if (std::string_view(" \t\r\n\f\v").find(text[at_]) != std::string_view::npos) {
      ++at_;
    } else if (at_ == 0 && text.starts_with("\xEF\xBB\xBF")) {
      at_ = 3;
    } else if (text.substr(at_).starts_with("--")) {
      at_ = std::min(text.find_first_of("\r\n", at_), text.size());
    } else if (const std::string_view comment = text.substr(at_); comment.starts_with("/*")) {
      at_ += 2;
      for (std::size_t depth = 1; depth != 0;) {
        if (at_ == text.size()) refuse(comment, "this comment has no end");
        const std::string_view pair = text.substr(at_, 2);
        if (pair == "/*") ++depth;
        if (pair == "*/") --depth;
        at_ += pair == "/*" || pair == "*/" ? 2 : 1;
      }
    } else {
      return;
    }
  }
}

std::size_t Tokens::end_of_quoted() const {
  const std::string_view rest = source_.text.substr(at_);
  const bool is_raw = (rest[0] | 0x20) == 'r';
  const char quote = rest[is_raw ? 1 : 0];
  const bool has_escapes = !is_raw && quote != '`' && !(quote == '"' && quotes_make_names);
  for (std::size_t at = is_raw ? 2 : 1; at < rest.size(); ++at) {
    if (rest[at] == quote && (is_raw || at + 1 == rest.size() || rest[at + 1] != quote)) return at + 1;
    if (rest[at] == quote || (rest[at] == '\\' && has_escapes)) ++at;
  }
  refuse(rest, "this quote is never closed");
}

Token Tokens::cut_token() {
  using Kind = Token::Kind;
  constexpr std::array<std::string_view, 11> kLongSigns{
      "<=>", "<=", ">=", "<>", "!=", "==", "||", "::", "=>", "->", "<<"};
  const std::string_view rest = source_.text.substr(at_);
  if (rest.empty() || rest[0] == ';') return {Kind::kEnd, 0, rest.substr(0, 0)};
  const auto cut = [&](Kind kind, std::size_t size) {
    at_ += size;
    return Token{kind, 0, rest.substr(0, size)};
  };
  const auto end_of_word = [&](std::size_t from) {
    return std::find_if_not(rest.begin() + from, rest.end(), is_word_byte) - rest.begin();
  };
  if (rest[0] == '\'' || rest.starts_with("r'") || rest.starts_with("R'")) return cut(Kind::kText, end_of_quoted());
  if (rest[0] == '`') return cut(Kind::kQuotedName, end_of_quoted());
  if (rest[0] == '"') return cut(quotes_make_names ? Kind::kQuotedName : Kind::kDoubleQuoted, end_of_quoted());
  const bool follows_name = at_ != 0 && (is_word_byte(source_.text[at_ - 1]) || source_.text[at_ - 1] == '`');
  const bool follows_dot = !tokens_.empty() && tokens_.back().text == ".";
  if ((is_digit(rest[0]) && !follows_dot) ||
      (rest[0] == '.' && !follows_name && rest.size() > 1 && is_digit(rest[1]))) {
    // Letters after a number give its type. Others make it a name, such as `1st`.
    const std::size_t size = size_of_number(rest);
    const std::size_t end = end_of_word(size);
    const std::string suffix = loose_name(rest.substr(size, end - size));
    if (suffix.empty() || suffix == "bd" ||
        (suffix.size() == 1 && std::string_view("lsydf").find(suffix) != std::string::npos))
      return cut(Kind::kNumber, end);
    if (rest.substr(0, size).find_first_of(".+-") != std::string_view::npos) refuse(rest, "this number cannot be read");
  }
  if (is_word_byte(rest[0])) return cut(Kind::kWord, end_of_word(0));
  const auto* sign = std::ranges::find_if(kLongSigns, [&](std::string_view each) { return rest.starts_with(each); });
  return cut(Kind::kSign, sign == kLongSigns.end() ? 1 : sign->size());
}

std::string_view Tokens::next_statement() {
  for (skip_spaces(); at_ < source_.text.size() && source_.text[at_] == ';'; skip_spaces()) ++at_;
  return source_.text.substr(at_);
}

std::string_view Tokens::take_raw_statement() {
  const std::size_t start = at_;
  for (std::size_t end = at_;; end = ++at_) {
    skip_spaces();
    const std::string_view rest = source_.text.substr(at_);
    if (rest.empty() || rest[0] == ';') return source_.text.substr(start, end - start);
    // A value in quotes may hold a semicolon. Any other quote is an ordinary byte here.
    if (end == start || source_.text[end - 1] != '=' || (rest[0] != '\'' && rest[0] != '"')) continue;
    const std::size_t close = rest.find_first_of(std::string{rest[0], '\n'}, 1);
    if (close != std::string_view::npos && rest[close] == rest[0]) at_ += close;
  }
}

std::string_view Tokens::take_piece() {
  skip_spaces();
  const std::string_view rest = source_.text.substr(at_);
  if (rest.empty() || rest[0] == ';') return {};
  std::size_t size = std::max<std::size_t>(std::ranges::find_if_not(rest, is_word_byte) - rest.begin(), 1);
  if (rest.starts_with("${")) size = std::min(rest.find('}'), rest.size() - 1) + 1;
  if (rest[0] == '\'' || rest[0] == '"' || rest[0] == '`' || rest.starts_with("r'") || rest.starts_with("R'"))
    size = end_of_quoted();
  at_ += size;
  return rest.substr(0, size);
}

void Tokens::cut_statement() {
  tokens_.clear();
  next_ = 0;
  std::vector<std::size_t> open;
  do {
    skip_spaces();
    const Token token = cut_token();
    if (token.text == "(") open.push_back(tokens_.size());
    if (open.size() > kMostNesting)
      refuse(token.text, fmt::format("a query may nest up to {} levels deep", kMostNesting));
    if (token.text == ")" && !open.empty()) {
      tokens_[open.back()].partner = static_cast<std::uint32_t>(tokens_.size());
      open.pop_back();
    }
    tokens_.push_back(token);
  } while (tokens_.back().kind != Token::Kind::kEnd);
}

const Token& Tokens::peek(std::size_t ahead) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

bool Tokens::is_at(std::string_view word, std::size_t ahead) const {
  const Token& token = peek(ahead);
  return token.text.size() == word.size() && loose_name(token.text) == word;
}

bool Tokens::is_at_any(std::initializer_list<std::string_view> words, std::size_t ahead) const {
  return std::ranges::any_of(words, [&](std::string_view word) { return is_at(word, ahead); });
}

bool Tokens::is_at_subquery(std::size_t ahead) const {
  if (!is_at("(", ahead)) return false;
  if (is_at_any({"select", "with", "from"}, ahead + 1)) return true;
  if (is_at("values", ahead + 1)) return !is_at_any({")", ",", "."}, ahead + 2);
  const std::size_t partner = peek(ahead + 1).partner;
  return partner != 0 &&
         is_at_any({")", "union", "intersect", "except", "minus", "order", "limit", "offset"}, partner + 1 - next_) &&
         is_at_subquery(ahead + 1);
}

bool Tokens::is_at_name(std::size_t ahead) const {
  const Token::Kind kind = peek(ahead).kind;
  return kind == Token::Kind::kWord || kind == Token::Kind::kQuotedName || kind == Token::Kind::kDoubleQuoted;
}

const Token& Tokens::take() {
  const Token& token = peek();
  if (token.kind != Token::Kind::kEnd) ++next_;
  return token;
}

bool Tokens::accept(std::initializer_list<std::string_view> words) {
  for (std::size_t ahead = 0; const std::string_view word : words) {
    if (!is_at(word, ahead++)) return false;
  }
  next_ += words.size();
  return true;
}

void Tokens::expect(std::string_view word) {
  if (!accept(word)) refuse_next(is_word_byte(word[0]) ? capitals(word) : shown(word));
}

Name Tokens::take_name(std::string_view what) {
  if (!is_at_name()) refuse_next(what);
  const Token& token = take();
  return {token.kind == Token::Kind::kWord ? std::string(token.text) : unquoted(token), token.text};
}

std::string_view Tokens::since(std::string_view first) const {
  return {first.data(), std::max(first.data(), tokens_[next_ - 1].text.data() + tokens_[next_ - 1].text.size())};
}

void Tokens::refuse_next(std::string_view expected) const {
  refuse(peek().text, fmt::format("expected {}, found {}", expected,
                                  peek().kind == Token::Kind::kEnd ? "the end of the statement" : shown(peek().text)));
}

void Tokens::refuse_unsupported(std::initializer_list<std::string_view> words) const {
  if (is_at_any(words)) refuse(peek().text, capitals(peek().text) + " is not supported");
}

std::string capitals(std::string_view word) {
  std::string text = printable(word);
  for (char& byte : text) {
    if (byte >= 'a' && byte <= 'z') byte -= 'a' - 'A';
  }
  return text;
}

}  // namespace saltjoin::sql
