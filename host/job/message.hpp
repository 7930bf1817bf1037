// Words for messages. Whatever comes from a user's file or path goes through printable() or shown().
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "saltjoin/error.hpp"

namespace saltjoin {

bool is_utf8(std::string_view text);

// Shows control characters and bytes that are not UTF-8 as \xHH, so that they cannot act on a terminal or a page.
std::string printable(std::string_view text);

// Printable, cut to a readable length, in quotes.
std::string shown(std::string_view text);
std::string shown_key(const std::vector<std::string>& parts);

std::string delimiter_name(char delimiter);
std::string count_text(std::uint64_t count);                      // 1,234
std::string counted(std::uint64_t count, std::string_view noun);  // 1 row, 2 rows
std::string size_text(std::uint64_t bytes);                       // 1.5M, in 1024s

inline char input_letter(std::size_t input) { return static_cast<char>('a' + input); }

// What fail_system() throws. Another machine may not meet it.
class SystemError : public Error {
 public:
  explicit SystemError(const std::string& message) : Error(Status::kFailed, message) {}
};

[[noreturn]] void fail(const std::string& message);
[[noreturn]] void fail_usage(const std::string& message);
// "NAME: cannot ACTION: what errno says", then the hint.
[[noreturn]] void fail_system(std::string_view name, std::string_view action, std::string_view hint = {});

}  // namespace saltjoin
