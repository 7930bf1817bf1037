// Turns the tokens of json/scanner.hpp into texts, and texts into JSON.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "row/cell.hpp"

namespace saltjoin::json {

// What may follow a backslash beside a `u`, and what each stands for.
constexpr std::string_view kShortEscapes = "\"\\/bfnrt";
constexpr std::string_view kShortEscaped = "\"\\/\b\f\n\r\t";

struct CodePoint {
  std::uint32_t value = 0;
  std::size_t size = 0;  // Of its one or two escapes. 0 if they are faulty.
};

// Reads \uXXXX, or a surrogate pair of two.
CodePoint read_code_point(const char* at);

inline bool is_string(Cell token) { return token.data[0] == '"'; }
inline bool is_number(Cell token) { return token.data[0] != '"' && token.data[0] <= '9'; }

// Both write no more bytes than the token has, and give the end. The first takes a string, and writes its text. The
// second writes any token without spaces between its parts, and with only the escapes that JSON must have.
char* write_text(Cell token, char* to);
char* write_compact(Cell token, char* to);

std::string text_of_string(Cell token);
// Whether the string, as the scanner gave it, stands for that text.
bool is_string_of(Cell token, std::string_view text);

// Writes the text in quotes, with only those escapes.
void append_string(std::string& json, std::string_view text);

// Whether JSON's grammar takes this text for a number.
bool is_number_text(std::string_view text);

// Calls `visit(key, value)` for each member of a token, if that is an object.
void for_each_member(Cell token, const std::function<void(Cell, Cell)>& visit);

// The same for each item, if it is an array.
void for_each_item(Cell token, const std::function<void(Cell)>& visit);
// The value that these keys lead to inside a token, or a null. Of equal keys, the last holds.
Cell value_at(Cell token, std::span<const std::string> keys);

bool is_utf8(std::string_view text);

}  // namespace saltjoin::json
