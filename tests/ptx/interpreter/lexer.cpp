#include "ptx/interpreter/lexer.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "ptx/interpreter/fault.hpp"

namespace saltjoin::ptx {
namespace {

bool is_word_byte(unsigned char byte) {
  return std::isalnum(byte) != 0 || byte == '_' || byte == '$' || byte == '%' || byte == '.';
}

// Returns the offset after the first `mark` at or after `from`, or else the text's size.
std::size_t offset_after(std::string_view text, std::string_view mark, std::size_t from) {
  const std::size_t found = text.find(mark, from);
  return found == std::string_view::npos ? text.size() : found + mark.size();
}

std::size_t skip_spaces_and_comments(std::string_view text, std::size_t at) {
  while (at < text.size()) {
    if (std::isspace(static_cast<unsigned char>(text[at])) != 0) {
      ++at;
    } else if (text.substr(at).starts_with("//")) {
      at = offset_after(text, "\n", at);
    } else if (text.substr(at).starts_with("/*")) {
      at = offset_after(text, "*/", at);
    } else {
      break;
    }
  }
  return at;
}

std::size_t token_end(std::string_view text, std::size_t begin) {
  if (begin == text.size()) return begin;
  if (text[begin] == '"') return offset_after(text, "\"", begin + 1);
  std::size_t end = begin;
  for (;; end += 2) {  // A double colon is part of an opcode, as in ld.L1::evict_last.
    while (end < text.size() && is_word_byte(text[end])) ++end;
    if (!text.substr(end).starts_with("::")) return std::max(end, begin + 1);
  }
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text) { read_token_from(0); }

void Lexer::read_token_from(std::size_t offset) {
  const std::size_t begin = skip_spaces_and_comments(text_, offset);
  token_ = text_.substr(begin, token_end(text_, begin) - begin);
}

std::string_view Lexer::take() {
  const std::string_view taken = token_;
  if (taken.empty()) throw Fault("the PTX ends too early");
  read_token_from(offset() + taken.size());
  return taken;
}

bool Lexer::accept(std::string_view token) {
  if (token_ != token) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view token) {
  if (!accept(token)) throw Fault("expected `{}` before `{}`", token, text_.substr(offset(), 60));
}

bool Lexer::at_number() const {
  return token_ == "-" || (!token_.empty() && std::isdigit(static_cast<unsigned char>(token_[0])) != 0);
}

std::uint64_t Lexer::take_number() {
  if (accept("-")) return -take_number();
  const std::string_view token = take();
  std::string_view digits = token;
  if (digits.ends_with('U')) digits.remove_suffix(1);
  // 0f and 0d precede the hexadecimal bits of a float and a double.
  const bool is_hex =
      digits.size() > 2 && digits[0] == '0' && std::string_view("xXfFdD").find(digits[1]) != std::string_view::npos;
  if (is_hex) digits.remove_prefix(2);
  const int base = is_hex ? 16 : digits.starts_with('0') ? 8 : 10;
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc{} || end != digits.end()) throw Fault("`{}` is not a number", token);
  return value;
}

// This looks only at bytes, because most of a module's functions are never run.
std::string_view Lexer::take_block() {
  const std::size_t begin = offset();
  expect("{");
  std::size_t at = begin + 1;
  for (int depth = 1; depth != 0; ++at) {
    if (at < text_.size() && text_[at] == '/') at = skip_spaces_and_comments(text_, at);
    if (at == text_.size()) throw Fault("the PTX ends inside a block");
    depth += (text_[at] == '{') - (text_[at] == '}');
  }
  read_token_from(at);
  return text_.substr(begin, at - begin);
}

void Lexer::skip_past(std::string_view token) {
  while (take() != token) continue;
}

void Lexer::skip_line() { read_token_from(offset_after(text_, "\n", offset())); }

}  // namespace saltjoin::ptx
