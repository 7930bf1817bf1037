// Reads the values of options. Each function throws a usage error that names `option`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "saltjoin/job.hpp"

namespace saltjoin {

constexpr std::uint64_t kMostThreads = 1024;

constexpr std::uint64_t kNoMaximum = std::numeric_limits<std::uint64_t>::max();

[[noreturn]] void refuse_value(const std::string& option, const std::string& text, const std::string& expected);

std::vector<std::string> split(const std::string& text, char separator);

// "200M" is 200 million.
std::uint64_t parse_count(const std::string& option, const std::string& text, std::uint64_t least = 0,
                          std::uint64_t most = kNoMaximum);

// "8M" is 8 * 1024 * 1024. At least 1.
std::uint64_t parse_size(const std::string& option, const std::string& text, std::uint64_t most = kNoMaximum);

double parse_real(const std::string& option, const std::string& text, double least, double most);

// The position of `text` in `choices`, which is "a|b|c".
std::size_t parse_choice(const std::string& option, const std::string& text, const std::string& choices);

// One byte, "tab", "\t" or "\xHH".
char parse_delimiter(const std::string& option, const std::string& text);

// "none" or a double quote.
Quoting parse_quote(const std::string& option, const std::string& text);

constexpr const char* kEscapes = "none|quoted|all";  // In the order of Escape.
Escape parse_escape(const std::string& option, const std::string& text);

// Whether the value is for one input only, as `b=;` is.
bool has_letter(const std::string& text);

// Whether the value names inputs: "all", "none", or letters such as "a,b".
bool is_letter_list(const std::string& text);

// "N" or "P%".
RowLimit parse_row_limit(const std::string& option, const std::string& text);

// Anything but nothing. An unset shell variable must not pass for an option that was not given.
std::string parse_text(const std::string& option, const std::string& text);

}  // namespace saltjoin
