// Splits PTX into tokens: words (names, opcodes, directives and numbers), quoted strings, and single marks.
#pragma once

#include <cstdint>
#include <string_view>

namespace saltjoin::ptx {

// Tokens are views of the text, which must outlive them. The token at the text's end is empty.
class Lexer {
 public:
  explicit Lexer(std::string_view text);

  [[nodiscard]] std::string_view peek() const { return token_; }
  // Throws at the text's end.
  std::string_view take();
  // Takes the next token if it is this one.
  bool accept(std::string_view token);
  void expect(std::string_view token);

  // Takes an integer with an optional sign, or the bits of a floating-point literal.
  std::uint64_t take_number();
  [[nodiscard]] bool at_number() const;

  // Takes all from the "{" that comes next to the "}" that closes it.
  std::string_view take_block();
  void skip_past(std::string_view token);
  void skip_line();

 private:
  void read_token_from(std::size_t offset);
  [[nodiscard]] std::size_t offset() const { return token_.data() - text_.data(); }

  std::string_view text_;
  std::string_view token_;
};

}  // namespace saltjoin::ptx
