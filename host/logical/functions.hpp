// The table of functions and operators, which serves SQL and the other commands, and from which --help lists them. A
// row has a function's names, its arguments, and the operation or the binder that it stands for.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "logical/operations.hpp"
#include "logical/typer.hpp"

namespace saltjoin {

// How a value is taken as an argument.
enum class Argument : std::uint8_t {
  kAny,
  kText,
  kTextForm,  // Any value, as its text.
  kBytes,     // The same, but a binary gives its own bytes.
  kRegex,     // A text. A constant is checked at once.
  kExact,     // A number. A float becomes the decimal that it prints as.
  kFloat,     // A number or a text, as a float64.
  kCount,     // A whole number.
  kCondition,
  kDate,       // A date. A text is read as one, and a timestamp gives its day.
  kWallClock,  // A timestamp, as the clocks of its zone show it. A date or a text is read as one.
  kInstant,    // The same, but in UTC.
};

struct Signature {
  static constexpr std::size_t kAnyNumber = ~std::size_t{0};

  std::size_t least = 1;
  std::size_t most = 1;
  std::array<Argument, 4> arguments{};
  std::int64_t omitted = 0;  // The value of a last argument that is left out.

  [[nodiscard]] Argument argument(std::size_t at) const {
    return at < arguments.size() ? arguments[at] : Argument::kAny;
  }
};

using FunctionBinder = Expression (*)(Typer& typer, Terms arguments, std::string_view text);

struct FunctionInfo {
  std::string_view names;    // With spaces between them. The first is the usual one.
  std::string_view example;  // Empty unless it is called by its name, with parentheses.
  std::string_view meaning;
  Signature signature;
  // It has a binder, or else an operation and its result. If it has neither, it needs nodes of its own in a plan, which
  // a front end makes.
  FunctionBinder bind = nullptr;
  Op op = Op::kConstant;
  Type result = Type::kText;
  bool needs_sql = false;  // The options of the other commands do not have it.

  [[nodiscard]] std::string_view name() const { return names.substr(0, names.find(' ')); }
};

struct FunctionFamily {
  std::string_view heading;
  std::span<const FunctionInfo> functions;
};

// All that are called by their names.
std::span<const FunctionFamily> function_families();
// Takes any name of a function, or the sign of an operator. Null if there is none.
const FunctionInfo* function_named(std::string_view name);
bool is_aggregate_function(std::string_view name);
inline bool is_random(std::string_view name) { return function_named(name) == function_named("rand"); }

// Types a call, which has as many arguments as the signature allows. `text` is all of it, as typed.
Expression bind_function(Typer& typer, const FunctionInfo& function, Terms arguments, std::string_view text);
// The same by name, for a function that stands for some others.
Term call_function(Typer& typer, std::string_view name, Terms arguments);

}  // namespace saltjoin
