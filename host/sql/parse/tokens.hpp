// Cuts the text of a script into tokens, a statement at a time, and gives the parsers a cursor over them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "job/option_text.hpp"
#include "sql/parse/syntax.hpp"

namespace saltjoin::sql {

constexpr std::size_t kMostNesting = 200;

struct Token {
  enum class Kind : std::uint8_t {
    kEnd,  // Of the statement.
    kWord,
    kQuotedName,
    kNumber,
    kText,
    kDoubleQuoted,  // A text, or a name where no text can stand.
    kSign,
  };
  Kind kind = Kind::kEnd;
  std::uint32_t partner = 0;  // Of an opening parenthesis: the number of the token that closes it, or 0.
  std::string_view text;      // As typed.
};

// Words and signs are given in lower case, and match in any.
class Tokens {
 public:
  explicit Tokens(OptionText source) : source_(source) {}

  // Passes over empty statements, and gives the text from the start of the next. It is empty after the last.
  std::string_view next_statement();
  // One of these three takes that statement. The second gives its text, without looking into it.
  void cut_statement();
  std::string_view take_raw_statement();
  // Gives the next of its texts in quotes, variables, words and other bytes, and nothing at its end.
  std::string_view take_piece();

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  [[nodiscard]] bool is_at(std::string_view word, std::size_t ahead = 0) const;
  [[nodiscard]] bool is_at_any(std::initializer_list<std::string_view> words, std::size_t ahead = 0) const;
  // Whether a query in parentheses begins there, and not an expression or a join that begins with one.
  [[nodiscard]] bool is_at_subquery(std::size_t ahead = 0) const;
  [[nodiscard]] bool is_at_insert(std::size_t ahead = 0) const {
    return is_at("insert", ahead) && is_at_any({"into", "overwrite"}, ahead + 1);
  }
  // For an opening parenthesis that comes next: how far ahead the one is that closes it, or 0.
  [[nodiscard]] std::size_t distance_to_partner() const { return peek().partner == 0 ? 0 : peek().partner - next_; }
  [[nodiscard]] bool is_at_name(std::size_t ahead = 0) const;

  const Token& take();
  // Takes the words if all of them come next.
  bool accept(std::initializer_list<std::string_view> words);
  bool accept(std::string_view word) { return accept({word}); }
  void expect(std::string_view word);
  Name take_name(std::string_view what);
  // The text from the start of `first` to the end of the token that was taken last.
  [[nodiscard]] std::string_view since(std::string_view first) const;

  [[noreturn]] void refuse(std::string_view part, const std::string& cause) const { source_.refuse(part, cause); }
  [[noreturn]] void refuse_next(std::string_view expected) const;
  // Refuses the next token by its name if it is one of these.
  void refuse_unsupported(std::initializer_list<std::string_view> words) const;

  bool quotes_make_names = false;  // spark.sql.ansi.doubleQuotedIdentifiers

 private:
  void skip_spaces();
  Token cut_token();
  [[nodiscard]] std::size_t end_of_quoted() const;

  OptionText source_;
  std::size_t at_ = 0;  // In the text.
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

bool is_word_byte(char byte);
// What a token in quotes of any kind stands for.
std::string unquoted(const Token& token);
// A keyword as a message shows it.
std::string capitals(std::string_view word);

}  // namespace saltjoin::sql
