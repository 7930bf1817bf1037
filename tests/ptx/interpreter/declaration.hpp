// A variable's declaration, such as `.align 8 .b8 name[24]`, and its place in a frame.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ptx/interpreter/lexer.hpp"

namespace saltjoin::ptx {

struct Declaration {
  std::string_view name;
  std::uint32_t element_bytes = 1;
  std::uint32_t bytes = 0;
  std::uint32_t alignment = 1;
};

// Starts after the state space, and ends after the name and its dimensions.
Declaration read_declaration(Lexer& lexer);
// Reads `(.param ..., .param ...)` if it comes next.
std::vector<Declaration> read_parameters(Lexer& lexer);

// Where a variable lies within a frame or within a kernel's parameters.
struct Extent {
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
};

// Places the variable after the `used_bytes`, and raises them.
Extent lay_out(const Declaration& variable, std::uint32_t& used_bytes);

}  // namespace saltjoin::ptx
