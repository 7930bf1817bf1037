// What the interpreter throws when code does something that a GPU forbids, or that it cannot interpret.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace saltjoin::ptx {

class Fault : public std::runtime_error {
 public:
  template <typename... Arguments>
  explicit Fault(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace saltjoin::ptx
