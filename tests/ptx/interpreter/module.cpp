#include "ptx/interpreter/module.hpp"

#include <bit>
#include <cstring>
#include <utility>

#include "ptx/interpreter/decoder.hpp"
#include "ptx/interpreter/fault.hpp"

namespace saltjoin::ptx {

Module::Module(std::string text, DeviceMemory& memory) : text_(std::move(text)), memory_(memory) {
  for (Lexer lexer(text_); !lexer.peek().empty();) {
    const std::string_view word = lexer.peek();
    if (word == ".version" || word == ".target" || word == ".address_size" || word == ".file") {
      lexer.skip_line();
      continue;
    }
    lexer.take();
    if (word == ".entry" || word == ".func") {
      read_function(lexer, word == ".entry");
    } else if (word == ".global" || word == ".const") {
      read_variable(lexer);
    } else if (word == ".section") {
      lexer.skip_past("}");
    } else if (word != ".visible" && word != ".weak" && word != ".extern") {
      throw Fault("unknown directive `{}`", word);
    }
  }
}

void Module::read_function(Lexer& lexer, bool is_kernel) {
  FunctionSource source{.is_kernel = is_kernel};
  source.results = read_parameters(lexer);
  source.name = lexer.take();
  source.parameters = read_parameters(lexer);
  while (lexer.peek() != "{" && lexer.peek() != ";") lexer.take();  // These are hints, such as .maxntid.
  if (!lexer.accept(";")) source.body = lexer.take_block();

  // A definition replaces the prototype before it.
  const auto [named, is_new] = addresses_.emplace(source.name, kFunctionWindow + functions_.size());
  if (is_new) functions_.emplace_back();
  functions_[named->second - kFunctionWindow].source = std::move(source);
}

void Module::read_variable(Lexer& lexer) {
  const Declaration variable = read_declaration(lexer);
  const Address address = memory_.allocate(variable.bytes);
  addresses_[variable.name] = address;
  std::memset(memory_.locate(address, variable.bytes), 0, variable.bytes);
  if (lexer.accept("=")) {
    lexer.accept("{");
    Address element = address;
    do {
      const std::uint64_t value = read_initial_value(lexer);
      std::memcpy(memory_.locate(element, variable.element_bytes), &value, variable.element_bytes);
      element += variable.element_bytes;
    } while (lexer.accept(","));
    lexer.accept("}");
  }
  lexer.expect(";");
}

// A value is a number, an address such as `generic(name)+8`, or one byte of an address, such as `0xFF00(name)`.
std::uint64_t Module::read_initial_value(Lexer& lexer) const {
  if (lexer.at_number()) {
    const std::uint64_t number = lexer.take_number();
    if (!lexer.accept("(")) return number;
    const std::uint64_t masked = read_initial_value(lexer) & number;
    lexer.expect(")");
    return masked >> std::countr_zero(number);
  }
  const bool is_generic = lexer.accept("generic");
  if (is_generic) lexer.expect("(");
  const std::string_view name = lexer.take();
  if (is_generic) lexer.expect(")");
  const std::optional<Address> address = address_of(name);
  if (!address) throw Fault("unknown name `{}`", name);
  return *address + (lexer.accept("+") ? lexer.take_number() : 0);
}

std::optional<Address> Module::address_of(std::string_view name) const {
  const auto found = addresses_.find(name);
  return found == addresses_.end() ? std::nullopt : std::optional(found->second);
}

Function& Module::function(std::string_view name) {
  const std::optional<Address> address = address_of(name);
  if (!address) throw Fault("the PTX has no function `{}`", name);
  return function_at(*address);
}

Function& Module::function_at(Address address) {
  if (address - kFunctionWindow >= functions_.size()) throw Fault("a call of {:#x}, which is no function", address);
  return decoded(functions_[address - kFunctionWindow]);
}

std::size_t Module::decode_all() {
  std::size_t count = 0;
  for (Entry& entry : functions_) {
    if (entry.source.body.empty()) continue;
    decoded(entry);
    ++count;
  }
  return count;
}

Function& Module::decoded(Entry& entry) const {
  if (entry.source.body.empty()) throw Fault("a call of `{}`, which has no PTX", entry.source.name);
  if (!entry.decoded) entry.decoded = decode(entry.source, *this);
  return *entry.decoded;
}

}  // namespace saltjoin::ptx
