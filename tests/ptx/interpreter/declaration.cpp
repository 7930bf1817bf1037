#include "ptx/interpreter/declaration.hpp"

#include <algorithm>

#include "ptx/interpreter/fault.hpp"

namespace saltjoin::ptx {
namespace {

std::uint32_t bytes_of_type(std::string_view type) {
  if (type.size() < 3 || std::string_view("bsuf").find(type[1]) == std::string_view::npos) {
    throw Fault("unknown type `{}`", type);
  }
  return Lexer(type.substr(2)).take_number() / 8;
}

}  // namespace

Declaration read_declaration(Lexer& lexer) {
  Declaration variable;
  if (lexer.accept(".align")) variable.alignment = lexer.take_number();
  variable.element_bytes = bytes_of_type(lexer.take());
  variable.alignment = std::max(variable.alignment, variable.element_bytes);
  // What follows a pointer's type describes the memory that it points to.
  while (lexer.peek().starts_with('.') || lexer.at_number()) lexer.take();
  variable.name = lexer.take();
  variable.bytes = variable.element_bytes;
  while (lexer.accept("[")) {
    variable.bytes *= lexer.at_number() ? lexer.take_number() : 0;
    lexer.expect("]");
  }
  return variable;
}

std::vector<Declaration> read_parameters(Lexer& lexer) {
  std::vector<Declaration> parameters;
  if (!lexer.accept("(")) return parameters;
  while (!lexer.accept(")")) {
    lexer.expect(".param");
    parameters.push_back(read_declaration(lexer));
    lexer.accept(",");
  }
  return parameters;
}

Extent lay_out(const Declaration& variable, std::uint32_t& used_bytes) {
  const std::uint32_t offset = (used_bytes + variable.alignment - 1) / variable.alignment * variable.alignment;
  used_bytes = offset + variable.bytes;
  return {offset, variable.bytes};
}

}  // namespace saltjoin::ptx
