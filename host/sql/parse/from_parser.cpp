// FROM: tables, and joins. As in Spark, a comma binds as tightly as JOIN does.
#include <fmt/format.h>

#include "sql/parse/parser.hpp"

namespace saltjoin::sql {

From Parser::from() {
  From left = table();
  while (true) {
    while (tokens_.is_at("lateral") && tokens_.is_at("view", 1)) left = lateral_view(std::move(left));
    std::optional<From> join = join_type();
    if (!join) break;
    const bool is_comma = join->text == ",";
    join->inputs.push_back(std::move(left));
    join->inputs.push_back(table());
    if (!is_comma && !join->is_natural && tokens_.accept("on")) {
      join->on = expression();
    } else if (!is_comma && !join->is_natural && tokens_.accept("using")) {
      join->shared_columns = column_list();
      if (join->shared_columns.empty()) tokens_.refuse_next("columns in parentheses");
    }
    left = std::move(*join);
  }
  tokens_.refuse_unsupported({"lateral", "pivot", "unpivot", "tablesample"});
  return left;
}

From Parser::lateral_view(From input) {
  const std::string_view first = tokens_.peek().text;
  if (++from_items_ > kMostTables) tokens_.refuse(first, fmt::format("a query may read up to {} tables", kMostTables));
  tokens_.accept({"lateral", "view"});
  From view{.kind = From::Kind::kGenerator, .type = tokens_.accept("outer") ? JoinType::kLeft : JoinType::kInner};
  view.inputs.push_back(std::move(input));
  if (!tokens_.is_at("(", 1)) tokens_.refuse_next("a call of explode or posexplode");
  view.on = call();
  if (!tokens_.is_at("as")) view.alias = alias();
  if (std::optional<Name> column = alias()) {
    view.column_aliases = {*column};
    while (tokens_.accept(",")) view.column_aliases.push_back(tokens_.take_name("a name"));
  }
  view.text = tokens_.since(first);
  return view;
}

// Gives a join without its inputs, whose text is its keywords.
std::optional<From> Parser::join_type() {
  const std::string_view first = tokens_.peek().text;
  From join{.kind = From::Kind::kJoin, .text = first};
  if (tokens_.accept(",") || tokens_.accept({"cross", "join"})) return join;
  if (!tokens_.is_at_any({"join", "inner", "left", "right", "full", "semi", "anti", "natural", "asof"})) return {};
  join.is_natural = tokens_.accept("natural");
  const bool is_asof = tokens_.accept("asof");
  const bool is_left = tokens_.accept("left");
  if (is_asof) {
    join.type = is_left ? JoinType::kAsofLeft : JoinType::kAsof;
  } else if (tokens_.accept("semi")) {
    join.type = JoinType::kSemi;
  } else if (tokens_.accept("anti")) {
    join.type = JoinType::kAnti;
  } else if (is_left) {
    join.type = JoinType::kLeft;
  } else if (tokens_.accept("right")) {
    join.type = JoinType::kRight;
  } else if (tokens_.accept("full")) {
    join.type = JoinType::kFull;
  }
  if (makes_pairs(join.type))
    tokens_.accept(keeps_unmatched_left(join.type) || keeps_unmatched_right(join.type) ? "outer" : "inner");
  tokens_.expect("join");
  join.text = tokens_.since(first);
  return join;
}

From Parser::table() {
  const Token& first = tokens_.peek();
  if (++from_items_ > kMostTables)
    tokens_.refuse(first.text, fmt::format("a query may read up to {} tables", kMostTables));
  From item;
  tokens_.refuse_unsupported({"lateral"});
  if (tokens_.is_at_subquery()) {
    item = {.kind = From::Kind::kQuery, .query = subquery()};
  } else if (tokens_.accept("(")) {
    const Level level(*this);
    item = from();
    tokens_.expect(")");
  } else if (tokens_.is_at("values")) {
    item = {.kind = From::Kind::kQuery, .query = std::make_shared<const Query>(values())};
  } else if (tokens_.is_at("(", 1) &&
             tokens_.is_at_any({"explode", "explode_outer", "posexplode", "posexplode_outer"})) {
    item = {.kind = From::Kind::kGenerator, .on = call()};
  } else if (first.kind == Token::Kind::kText) {
    item = {.kind = From::Kind::kPath, .parts = {{unquoted(tokens_.take()), first.text}}};
  } else {
    if (tokens_.is_at_any({"select", "where"})) tokens_.refuse_next("a table");
    item.parts = qualified_name("a table");
    if (tokens_.is_at("("))
      tokens_.refuse(first.text, "the table function " + capitals(first.text) + " is not supported");
  }
  if (item.kind != From::Kind::kJoin) item.text = tokens_.since(first.text);
  if (tokens_.is_at("as", 1) && tokens_.is_at("of", 2)) tokens_.refuse(tokens_.peek().text, "AS OF is not supported");
  if (std::optional<Name> name = alias()) {
    item.alias = std::move(name);
    item.column_aliases = column_list();
  }
  return item;
}

}  // namespace saltjoin::sql
