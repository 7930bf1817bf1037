#include "json/tokens.hpp"

#include <simdjson.h>

#include <array>
#include <charconv>
#include <utility>

#include "json/scanner.hpp"

namespace saltjoin::json {
namespace {

constexpr std::size_t kUnitEscapeBytes = 6;

bool read_unit(const char* at, std::uint32_t& unit) {
  return at[0] == '\\' && at[1] == 'u' &&
         std::from_chars(at + 2, at + kUnitEscapeBytes, unit, 16).ptr == at + kUnitEscapeBytes;
}

char* write_utf8(std::uint32_t code_point, char* to) {
  const int more = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  *to++ = static_cast<char>((more == 0 ? 0 : 0xFF80 >> more) | code_point >> 6 * more);
  for (int shift = 6 * (more - 1); shift >= 0; shift -= 6)
    *to++ = static_cast<char>(0x80 | (code_point >> shift & 0x3F));
  return to;
}

// Passes a sound escape.
std::uint32_t take_escape(const char*& at) {
  const CodePoint read = at[1] == 'u'
                             ? read_code_point(at)
                             : CodePoint{static_cast<std::uint32_t>(kShortEscaped[kShortEscapes.find(at[1])]), 2};
  at += read.size;
  return read.value;
}

bool needs_escape(std::uint32_t character) { return character < ' ' || character == '"' || character == '\\'; }

char* write_escape(std::uint32_t character, char* to) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  *to++ = '\\';
  if (const std::size_t known = kShortEscaped.find(static_cast<char>(character)); known != std::string_view::npos) {
    *to++ = kShortEscapes[known];
    return to;
  }
  for (const char letter : {'u', '0', '0', kDigits[character / 16], kDigits[character % 16]}) *to++ = letter;
  return to;
}

}  // namespace

CodePoint read_code_point(const char* at) {
  constexpr std::uint32_t kHighHalf = 0xD800 >> 10;
  constexpr std::uint32_t kLowHalf = 0xDC00 >> 10;
  std::uint32_t first = 0;
  std::uint32_t second = 0;
  if (!read_unit(at, first) || first >> 10 == kLowHalf) return {};
  if (first >> 10 != kHighHalf) return {first, kUnitEscapeBytes};
  if (!read_unit(at + kUnitEscapeBytes, second) || second >> 10 != kLowHalf) return {};
  return {0x10000 + ((first & 0x3FF) << 10 | (second & 0x3FF)), 2 * kUnitEscapeBytes};
}

char* write_text(Cell token, char* to) {
  for (const char *at = token.data + 1, *end = token.data + token.size - 1; at != end;) {
    if (*at == '\\') {
      to = write_utf8(take_escape(at), to);
    } else {
      *to++ = *at++;
    }
  }
  return to;
}

char* write_compact(Cell token, char* to) {
  bool is_in_string = false;
  for (const char *at = token.data, *end = at + token.size; at != end;) {
    if (*at == '\\') {
      const std::uint32_t character = take_escape(at);
      to = needs_escape(character) ? write_escape(character, to) : write_utf8(character, to);
      continue;
    }
    is_in_string ^= *at == '"';
    if (is_in_string || *at > ' ') *to++ = *at;
    ++at;
  }
  return to;
}

std::string text_of_string(Cell token) {
  std::string text(token.size, '\0');
  text.resize(write_text(token, text.data()) - text.data());
  return text;
}

bool is_string_of(Cell token, std::string_view text) {
  return token.flags == 0 ? std::string_view(token.data + 1, token.size - 2) == text : text_of_string(token) == text;
}

void append_string(std::string& json, std::string_view text) {
  json += '"';
  const char* plain = text.data();
  for (const char& byte : text) {
    if (!needs_escape(static_cast<unsigned char>(byte))) continue;
    char escape[kUnitEscapeBytes];
    json.append(std::exchange(plain, &byte + 1), &byte).append(escape, write_escape(byte, escape));
  }
  json.append(plain, text.data() + text.size() - plain) += '"';
}

bool is_number_text(std::string_view text) {
  constexpr std::size_t kUsualBytes = 48;
  std::array<char, kUsualBytes + 16> usual{};
  std::string other(text.size() > kUsualBytes ? text.size() + 16 : 0, '\0');
  char* const copy = other.empty() ? usual.data() : other.data();
  text.copy(copy, text.size());
  Cell token{};
  return is_number({copy, 0, 0}) && *copy > ' ' && Scanner(copy).value(token) && token.size == text.size();
}

void for_each_member(Cell token, const std::function<void(Cell, Cell)>& visit) {
  if (is_null(token)) return;
  Scanner scanner(token.data);
  scanner.object([&] {
    Cell key{};
    Cell value{};
    if (!scanner.key(key) || !scanner.value(value)) return false;
    visit(key, value);
    return true;
  });
}

void for_each_item(Cell token, const std::function<void(Cell)>& visit) {
  if (is_null(token)) return;
  Scanner scanner(token.data);
  if (!scanner.take('[') || scanner.take(']')) return;
  for (Cell item{}; scanner.value(item);) {
    visit(item);
    if (!scanner.take(',')) return;
  }
}

Cell value_at(Cell token, std::span<const std::string> keys) {
  for (const std::string& wanted : keys) {
    for_each_member(std::exchange(token, as_null(token)), [&](Cell key, Cell value) {
      if (is_string_of(key, wanted)) token = value;
    });
  }
  return token;
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text.data(), text.size()); }

}  // namespace saltjoin::json
