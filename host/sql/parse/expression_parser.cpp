// The operators of expressions, from the one that binds least to the one that binds most.
#include <fmt/format.h>

#include <algorithm>

#include "sql/parse/parser.hpp"

namespace saltjoin::sql {

// The query itself and its first expression are no nesting.
Parser::Level::Level(Parser& parser) : parser_(parser) {
  if (parser.depth_ > kMostNesting + 1)
    parser.tokens_.refuse(parser.tokens_.peek().text,
                          fmt::format("a query may nest up to {} levels deep", kMostNesting));
  ++parser.depth_;
}

Syntax Parser::finish(Syntax node, std::string_view first) const {
  node.text = tokens_.since(first);
  for_each_part(node, [&](const Syntax& part) { node.height = std::max(node.height, part.height + 1); });
  if (node.height > kMostHeight)
    tokens_.refuse(first, fmt::format("an expression may chain up to {} operators", kMostHeight));
  return node;
}

Syntax Parser::expression() {
  const Level level(*this);
  return connected("or");
}

std::vector<Syntax> Parser::expressions() {
  std::vector<Syntax> list;
  do {
    list.push_back(expression());
  } while (tokens_.accept(","));
  return list;
}

Syntax Parser::connected(std::string_view word) {
  const std::string_view first = tokens_.peek().text;
  Syntax node{.kind = Syntax::Kind::kOperator, .word = std::string(word)};
  do {
    node.operands.push_back(word == "or" ? connected("and") : negated());
  } while (tokens_.accept(word));
  return node.operands.size() == 1 ? std::move(node.operands[0]) : finish(std::move(node), first);
}

Syntax Parser::negated() {
  const std::string_view first = tokens_.peek().text;
  if (!tokens_.accept("not") && !tokens_.accept("!")) return predicate();
  const Level level(*this);
  return operation(first, "not", negated());
}

Syntax Parser::predicate() {
  const std::string_view first = tokens_.peek().text;
  Syntax value = binary();
  while (true) {
    const bool is_test = tokens_.accept("is");
    const bool is_negated = tokens_.accept("not");
    tokens_.refuse_unsupported({"similar", "collate"});
    if (is_test) {
      value = test_of(std::move(value));
    } else if (tokens_.accept("between")) {
      Syntax least = binary();
      tokens_.expect("and");
      value = operation(first, "between", std::move(value), std::move(least), binary());
    } else if (tokens_.accept("in")) {
      value = in_of(std::move(value));
    } else if (tokens_.is_at_any({"like", "ilike"})) {
      value = like_of(std::move(value));
    } else if (tokens_.accept("rlike") || tokens_.accept("regexp")) {
      value = operation(first, "rlike", std::move(value), binary());
    } else if (is_negated) {
      tokens_.refuse_next("BETWEEN, IN or LIKE");
    } else {
      return value;
    }
    value.text = tokens_.since(first);
    if (is_negated) value = operation(first, "not", std::move(value));
  }
}

Syntax Parser::test_of(Syntax value) {
  const std::string_view first = value.text;
  if (tokens_.accept("null") || tokens_.accept("unknown")) return operation(first, "is null", std::move(value));
  if (tokens_.is_at_any({"true", "false"})) return operation(first, "<=>", std::move(value), literal());
  if (!tokens_.accept({"distinct", "from"})) tokens_.refuse_next("NULL, TRUE, FALSE or DISTINCT FROM");
  return operation(first, "not", operation(first, "<=>", std::move(value), binary()));
}

Syntax Parser::in_of(Syntax value) {
  const std::string_view first = value.text;
  Syntax node{.kind = Syntax::Kind::kOperator, .word = "in"};
  node.operands.push_back(std::move(value));
  if (tokens_.is_at_subquery()) {
    node.kind = Syntax::Kind::kInSubquery;
    node.query = subquery();
    return finish(std::move(node), first);
  }
  tokens_.expect("(");
  std::ranges::move(expressions(), std::back_inserter(node.operands));
  tokens_.expect(")");
  return finish(std::move(node), first);
}

Syntax Parser::like_of(Syntax value) {
  const std::string_view first = value.text;
  const std::string word = loose_name(tokens_.take().text);
  Syntax node = operation(first, word, std::move(value), binary());
  if (tokens_.accept("escape")) node.operands.push_back(primary());
  return finish(std::move(node), first);
}

Syntax Parser::binary(int level) {
  const auto is_at_sign = [&] {
    if (level == 0) return tokens_.is_at_any({"=", "==", "<>", "!=", "<", "<=", ">", ">=", "<=>"});
    return level == 1 ? tokens_.is_at_any({"+", "-", "||"}) : tokens_.is_at_any({"*", "/", "%", "div"});
  };
  const auto operand = [&] { return level == 2 ? unary() : binary(level + 1); };
  const std::string_view first = tokens_.peek().text;
  Syntax value = operand();
  while (is_at_sign()) {
    const std::string sign = loose_name(tokens_.take().text);
    value = operation(first, sign, std::move(value), operand());
  }
  return value;
}

Syntax Parser::unary() {
  const std::string_view first = tokens_.peek().text;
  if (tokens_.is_at("-") && tokens_.peek(1).kind == Token::Kind::kNumber && !tokens_.is_at("::", 2)) {
    tokens_.take();
    return finish({.kind = Syntax::Kind::kNumber, .word = "-" + literal().word}, first);
  }
  if (tokens_.is_at_any({"-", "+"})) {
    const Level level(*this);
    const bool is_minus = tokens_.take().text == "-";
    return operation(first, is_minus ? "negate" : "positive", unary());
  }
  tokens_.refuse_unsupported({"~"});
  Syntax value = with_suffixes(primary());
  tokens_.refuse_unsupported({"&", "|", "^", "<<", "->", "=>"});
  return value;
}

// Casts, subscripts and fields.
Syntax Parser::with_suffixes(Syntax value) {
  const std::string_view first = value.text;
  while (true) {
    Syntax node;
    if (tokens_.accept("::")) {
      node = {.kind = Syntax::Kind::kCast, .word = "cast", .type = type()};
    } else if (tokens_.accept(".")) {
      node = {.kind = Syntax::Kind::kField, .word = tokens_.take_name("the name of a field").word};
    } else if (tokens_.accept("[")) {
      node = {.kind = Syntax::Kind::kOperator, .word = "get"};
      node.operands.push_back(expression());
      tokens_.expect("]");
    } else {
      return value;
    }
    node.operands.insert(node.operands.begin(), std::move(value));
    value = finish(std::move(node), first);
  }
}

}  // namespace saltjoin::sql
