#include "sql/substitution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "job/message.hpp"
#include "sql/settings.hpp"

namespace saltjoin::sql {
namespace {

// Such as orders, shop.orders, 2024 or 0.5.
bool is_words(std::string_view value) {
  const auto belongs = [](char byte) { return is_word_byte(byte) || byte == '.'; };
  return std::ranges::all_of(value, belongs) && std::ranges::any_of(value, is_word_byte);
}

class Substitution {
 public:
  explicit Substitution(const Script& script)
      : text_(script.text), tokens_(script.source()), variables_(script.variables) {}

  std::string run() {
    for (std::string_view rest; !(rest = tokens_.next_statement()).empty();) {
      if (variables_.take_setting(rest, tokens_)) continue;
      for (std::string_view piece; !(piece = tokens_.take_piece()).empty();) {
        if (piece.starts_with("${")) {
          put_bare(piece);
        } else if (piece.find("${") != std::string_view::npos) {
          put_in_quotes(piece);
        }
      }
    }
    copy_up_to(text_.substr(text_.size()));
    return std::move(result_);
  }

 private:
  // Copies what lies before the part, and passes over the part.
  void copy_up_to(std::string_view part) {
    result_.append(text_.data() + copied_, part.data());
    copied_ = part.data() + part.size() - text_.data();
    if (result_.size() > kMostScriptBytes)
      tokens_.refuse(part, fmt::format("a script may have up to {} of text", size_text(kMostScriptBytes)));
  }

  [[nodiscard]] bool is_one_token(std::string_view value) const {
    if (value.starts_with('-') || value.starts_with('+')) value.remove_prefix(1);
    Tokens tokens({"", value, true});
    tokens.quotes_make_names = tokens_.quotes_make_names;
    try {
      tokens.cut_statement();
    } catch (const Error&) {
      return false;
    }
    return tokens.peek().text == value && tokens.peek().kind != Token::Kind::kSign && !value.empty();
  }

  void put_bare(std::string_view piece) {
    const auto [reference, value] = variables_.look_up(piece, tokens_);
    copy_up_to(reference);
    const bool touches_word =
        (!result_.empty() && is_word_byte(result_.back())) || (copied_ != text_.size() && is_word_byte(text_[copied_]));
    if (is_words(value) || (value.empty() && touches_word)) {
      result_ += value;
      return;
    }
    const bool has_sign = value.starts_with('-') || value.starts_with('+');
    if (!is_one_token(value) || (has_sign && std::string_view(".0123456789").find(value[1]) == std::string::npos)) {
      tokens_.refuse(reference, fmt::format("outside quotes, {} must be one name, a number or a text in quotes, and it "
                                            "is {}",
                                            printable(reference), shown(value)));
    }
    // The spaces keep a minus from making a comment, and a quote from joining the one beside it.
    result_.append(" ").append(value).append(" ");
  }

  void append_escaped(std::string_view value, char quote, bool has_escapes) {
    for (const char byte : value) {
      if (has_escapes && (byte == '\n' || byte == '\r')) {
        result_ += byte == '\n' ? "\\n" : "\\r";
        continue;
      }
      if (byte == quote || (has_escapes && byte == '\\')) result_ += byte;
      result_ += byte;
    }
  }

  // A raw text cannot hold a quote, so it becomes an ordinary one.
  void put_in_quotes(std::string_view piece) {
    const bool is_raw = (piece[0] | 0x20) == 'r';
    const char quote = piece.back();
    const bool has_escapes = quote == '\'' || (quote == '"' && !tokens_.quotes_make_names);
    copy_up_to(piece);
    result_ += is_raw ? " '" : piece.substr(0, 1);
    for (std::size_t at = is_raw ? 2 : 1; at + 1 < piece.size();) {
      std::string_view taken = piece.substr(at, has_escapes && !is_raw && piece[at] == '\\' ? 2 : 1);
      if (piece.substr(at).starts_with("${")) {
        const auto [reference, value] = variables_.look_up(piece.substr(at), tokens_);
        append_escaped(value, quote, has_escapes);
        if (result_.size() > kMostScriptBytes) break;  // The next copy refuses that.
        taken = reference;
      } else if (is_raw) {
        append_escaped(taken, quote, true);
      } else {
        result_ += taken;
      }
      at += taken.size();
    }
    result_ += quote;
  }

  std::string_view text_;
  Tokens tokens_;
  Variables variables_;
  std::string result_;
  std::size_t copied_ = 0;
};

}  // namespace

std::string substituted_text(const Script& script) {
  return script.text.find("${") == std::string::npos ? script.text : Substitution(script).run();
}

}  // namespace saltjoin::sql
