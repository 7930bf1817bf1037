// A precedence-climbing parser.
#include "flags/parser.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "flags/lexer.hpp"
#include "job/message.hpp"
#include "logical/functions.hpp"

namespace saltjoin {
namespace {

// A chain such as `x + y + z` makes the tree taller without nesting. Later passes recurse on it, so it is limited too.
constexpr std::uint32_t kMostHeight = 1000;

// How tightly an operator binds.
enum class Level : std::uint8_t {
  kNone,
  kOr,
  kAnd,
  kNot,
  kIs,
  kComparison,
  kPredicate,
  kConcat,
  kSum,
  kProduct,
  kSign
};

Level level_of(std::string_view word) {
  if (word == "or") return Level::kOr;
  if (word == "and") return Level::kAnd;
  if (word == "is") return Level::kIs;
  if (comparison_sign(word)) return Level::kComparison;
  if (word == "not" || word == "between" || word == "in" || word == "like" || word == "ilike" || word == "rlike")
    return Level::kPredicate;
  if (word == "||") return Level::kConcat;
  if (word == "+" || word == "-") return Level::kSum;
  return word == "*" || word == "/" || word == "%" || word == "div" ? Level::kProduct : Level::kNone;
}

class Parser {
 public:
  Parser(OptionText source, std::string_view item, std::size_t inputs)
      : source_(source), lexer_(source, item, inputs), token_(lexer_.next()) {}

  Syntax parse_all() {
    Syntax syntax = parse_above(Level::kNone);
    if (token_.kind != Token::Kind::kEnd) refuse_token("an operator");
    return syntax;
  }

 private:
  // Counts one level of nesting while it lives.
  class Nested {
   public:
    explicit Nested(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > kMostNesting)
        parser.source_.refuse(parser.last_, fmt::format("this nests over {} deep", kMostNesting));
    }
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { --depth_; }

   private:
    std::size_t& depth_;
  };

  [[noreturn]] void refuse_token(std::string_view expected) const {
    source_.refuse(token_.text, token_.kind == Token::Kind::kEnd
                                    ? fmt::format("{} is missing at the end", expected)
                                    : fmt::format("expected {}, but found {}", expected, shown(token_.text)));
  }

  Token advance() {
    last_ = token_.text;
    return std::exchange(token_, lexer_.next());
  }
  bool accept(std::string_view word) {
    if (token_.word != word) return false;
    advance();
    return true;
  }
  void expect(std::string_view word) {
    if (!accept(word)) refuse_token(shown(word));
  }

  // From the start of `first` to the end of the last token that was taken.
  [[nodiscard]] std::string_view since(std::string_view first) const { return {first.begin(), last_.end()}; }

  void add_operand(Syntax& node, Syntax operand) const {
    node.height = std::max(node.height, operand.height + 1);
    if (node.height > kMostHeight)
      source_.refuse(node.focus, fmt::format("over {} operations follow one another here", kMostHeight));
    node.operands.push_back(std::move(operand));
    node.text = since(node.text);
  }

  // An operation whose first operand has been read.
  [[nodiscard]] Syntax around(Syntax first, std::string word, std::string_view focus) const {
    Syntax node{Syntax::Kind::kOperation, std::move(word), first.text, focus};
    add_operand(node, std::move(first));
    return node;
  }

  // Reads a value, and the operators after it that bind more tightly than `floor`.
  Syntax parse_above(Level floor) {
    Syntax left = parse_value();
    for (Level level = level_of(token_.word); level > floor; level = level_of(token_.word)) {
      const Token sign = advance();
      if (level == Level::kIs || level == Level::kPredicate) {
        left = parse_predicate(std::move(left), sign);
        continue;
      }
      left = around(std::move(left), sign.word, sign.text);
      do {
        add_operand(left, parse_above(level));
      } while (level <= Level::kAnd && accept(sign.word));
      if (level == Level::kComparison && level_of(token_.word) == level) {
        source_.refuse(token_.text, "comparisons cannot be chained; join them with 'and', or use 'between'");
      }
    }
    return left;
  }

  // Reads what follows `is`, `not`, `between`, `in` or `like`.
  Syntax parse_predicate(Syntax left, const Token& first) {
    const bool is_negated = first.word == "not" || (first.word == "is" && accept("not"));
    if (first.word == "not" && (level_of(token_.word) != Level::kPredicate || token_.word == "not")) {
      refuse_token("'between', 'in' or 'like'");
    }
    const std::string word = first.word == "not" ? advance().word : first.word;
    if (word == "is") expect("null");
    Syntax node = around(std::move(left), word == "is" ? "is null" : word, first.text);
    if (word == "in") {
      expect("(");
      parse_arguments(node);
    } else if (word != "is") {
      add_operand(node, parse_above(Level::kPredicate));
    }
    if ((word == "like" || word == "ilike") && accept("escape")) {
      if (word == "like") node.word = "like escape";
      add_operand(node, parse_above(Level::kPredicate));
    }
    if (word == "between") {
      expect("and");
      add_operand(node, parse_above(Level::kPredicate));
    }
    return is_negated ? around(std::move(node), "not", first.text) : node;
  }

  // Reads a list, and the parenthesis that closes it.
  void parse_arguments(Syntax& node) {
    const Nested nested(*this);
    do {
      add_operand(node, parse_above(Level::kNone));
    } while (accept(","));
    expect(")");
    node.text = since(node.text);
  }

  [[nodiscard]] bool begins_value() const {
    const std::string& word = token_.word;
    if (token_.kind == Token::Kind::kSign) return word == "(" || word == "-" || word == "+";
    // These may name a column or a function, and so may `end`. As keywords they never stand where a value does.
    if (word == "div" || word == "ilike" || word == "rlike") return true;
    const bool is_keyword =
        (level_of(word) != Level::kNone && word != "not") || word == "when" || word == "then" || word == "else";
    return token_.kind != Token::Kind::kEnd && !is_keyword;
  }

  Syntax parse_value() {
    if (!begins_value()) refuse_token("a value");
    const Token token = advance();
    const std::string& word = token.word;
    if (token.kind == Token::Kind::kNumber)
      return {Syntax::Kind::kNumber, std::string(token.text), token.text, token.text};
    if (token.kind == Token::Kind::kText)
      return {Syntax::Kind::kText, without_quotes(token.text), token.text, token.text};
    if (word == "null" || word == "true" || word == "false") return {Syntax::Kind::kWord, word, token.text, token.text};
    if (word == "(" || word == "-" || word == "+" || word == "not") return parse_prefixed(token);
    if (word == "case") return parse_case(token);
    if (token.kind == Token::Kind::kWord && token_.word == "(")
      return aggregate_named(word) ? parse_aggregate(token) : parse_function(token);
    if (word == "date" && token_.kind == Token::Kind::kText) return parse_prefixed(token);
    return {Syntax::Kind::kName, word, token.text, token.text};
  }

  Syntax parse_prefixed(const Token& prefix) {
    const Nested nested(*this);
    const std::string& word = prefix.word;
    Syntax node{Syntax::Kind::kOperation,
                word == "-"   ? "negate"
                : word == "+" ? "number"
                              : word,
                prefix.text, prefix.text};
    if (word == "(") {
      node = parse_above(Level::kNone);
      expect(")");
      node.text = since(prefix.text);
    } else {
      add_operand(node, parse_above(word == "not" ? Level::kNot : Level::kSign));
    }
    return node;
  }

  Syntax parse_case(const Token& first) {
    const Nested nested(*this);
    Syntax node{Syntax::Kind::kOperation, token_.word == "when" ? "case" : "case of", first.text, first.text};
    if (node.word == "case of") add_operand(node, parse_above(Level::kNone));
    expect("when");
    do {
      add_operand(node, parse_above(Level::kNone));
      expect("then");
      add_operand(node, parse_above(Level::kNone));
    } while (accept("when"));
    add_operand(node, accept("else") ? parse_above(Level::kNone)
                                     : Syntax{Syntax::Kind::kWord, "null", token_.text, token_.text});
    expect("end");
    node.text = since(first.text);
    return node;
  }

  Syntax parse_function(const Token& name) {
    const FunctionInfo* function = function_named(name.word);
    if (function == nullptr || function->example.empty()) {
      source_.refuse(name.text, fmt::format("{} is not one of the functions, which saltjoin select --help lists, or of "
                                            "the aggregates {}",
                                            shown(name.text), kAggregateNames));
    }
    if (function->needs_sql) source_.refuse(name.text, fmt::format("only saltjoin sql has {}", shown(name.text)));
    Syntax node{Syntax::Kind::kOperation, name.word, name.text, name.text};
    expect("(");
    if (name.word == "extract") {
      const Token field = advance();
      add_operand(node, {Syntax::Kind::kText, field.word, field.text, field.text});
      expect("from");
    }
    if (accept(")")) {
      node.text = since(name.text);
    } else {
      parse_arguments(node);
    }
    if (node.operands.size() < function->signature.least || node.operands.size() > function->signature.most) {
      source_.refuse(name.text, fmt::format("{} does not take {}; write {}", name.word,
                                            counted(node.operands.size(), "argument"), function->example));
    }
    return node;
  }

  Syntax parse_aggregate(const Token& name) {
    const std::string_view argument = lexer_.until_closing();
    advance();
    expect(")");
    return {.kind = Syntax::Kind::kAggregate,
            .word = name.word,
            .text = since(name.text),
            .focus = name.text,
            .argument = argument};
  }

  OptionText source_;
  Lexer lexer_;
  Token token_;            // The next one.
  std::string_view last_;  // The one before it.
  std::size_t depth_ = 0;
};

void collect_nodes(const Syntax& syntax, Syntax::Kind kind, std::vector<const Syntax*>& nodes) {
  if (syntax.kind == kind) nodes.push_back(&syntax);
  for (const Syntax& operand : syntax.operands) collect_nodes(operand, kind, nodes);
}

}  // namespace

Syntax parse_expression(OptionText source, std::string_view item, std::size_t inputs) {
  return Parser(source, item, inputs).parse_all();
}

std::optional<Syntax> try_parse(OptionText source, std::string_view item, std::size_t inputs) {
  try {
    return parse_expression(source, item, inputs);
  } catch (const Error&) {
    return std::nullopt;
  }
}

ColumnName column_of(OptionText source, const Syntax& name, std::size_t inputs) {
  ColumnName column = parse_column(source, name.focus, inputs);
  if (name.focus.ends_with('"')) column.name = without_quotes(column.name);
  column.is_in_expression = true;
  return column;
}

std::optional<Call> call_of(const Syntax& node) {
  if (node.kind == Syntax::Kind::kName && node.word == "count") return Call{.text = node.text};
  if (node.kind != Syntax::Kind::kAggregate) return std::nullopt;
  if (node.word == "count" && trim_spaces(node.argument) == "*") return Call{.text = node.text};
  return Call{*aggregate_named(node.word), node.argument, node.text};
}

std::vector<const Syntax*> nodes_of(const Syntax& syntax, Syntax::Kind kind) {
  std::vector<const Syntax*> nodes;
  collect_nodes(syntax, kind, nodes);
  return nodes;
}

std::optional<std::string_view> comparison_sign(std::string_view text) {
  for (const std::string_view sign : {"<=", ">=", "<>", "!=", "==", "<", ">", "="}) {
    if (text.starts_with(sign)) return sign;
  }
  return std::nullopt;
}

}  // namespace saltjoin
