// The PTX of one source file: its variables, which are put in device memory at once, and its functions, which are
// decoded when they are first needed.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/interpreter/device_memory.hpp"
#include "ptx/interpreter/function.hpp"

namespace saltjoin::ptx {

struct FunctionSource {
  std::string_view name;
  bool is_kernel = false;
  std::vector<Declaration> results;
  std::vector<Declaration> parameters;
  std::string_view body;  // Empty if the driver would supply it.
};

class Module {
 public:
  Module(std::string text, DeviceMemory& memory);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  [[nodiscard]] DeviceMemory& memory() const { return memory_; }
  // Finds a variable or a function.
  [[nodiscard]] std::optional<Address> address_of(std::string_view name) const;

  Function& function(std::string_view name);
  Function& function_at(Address address);
  // Returns how many functions have a body.
  std::size_t decode_all();

 private:
  struct Entry {
    FunctionSource source;
    std::optional<Function> decoded;
  };

  void read_function(Lexer& lexer, bool is_kernel);
  void read_variable(Lexer& lexer);
  std::uint64_t read_initial_value(Lexer& lexer) const;
  Function& decoded(Entry& entry) const;

  std::string text_;
  DeviceMemory& memory_;
  std::unordered_map<std::string_view, Address> addresses_;
  std::deque<Entry> functions_;  // Function n has the address kFunctionWindow + n.
};

}  // namespace saltjoin::ptx
