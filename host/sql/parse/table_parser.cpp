// CREATE TABLE, in the forms of Hive and of Spark. As in Spark, its clauses may come in any order.
#include <fmt/format.h>

#include "sql/parse/statement_parser.hpp"

namespace saltjoin::sql {
namespace {

ColumnType as_child(ColumnType type, std::string name, bool is_nullable = true) {
  type.child_name = std::move(name);
  type.is_nullable = is_nullable;
  return type;
}

bool is_quoted(const Token& token) {
  return token.kind == Token::Kind::kText || token.kind == Token::Kind::kDoubleQuoted || token.text.starts_with('"');
}

}  // namespace

From StatementParser::table_name() {
  const std::string_view first = tokens_.peek().text;
  From table{.parts = queries_.qualified_name("a table")};
  table.text = tokens_.since(first);
  return table;
}

// Texts that follow each other are one.
Name StatementParser::text(std::string_view what) {
  const std::string_view first = tokens_.peek().text;
  if (!is_quoted(tokens_.peek())) tokens_.refuse_next(fmt::format("{}, in quotes", what));
  std::string whole;
  while (is_quoted(tokens_.peek())) whole += unquoted(tokens_.take());
  return {std::move(whole), tokens_.since(first)};
}

ColumnType StatementParser::column_type(std::size_t depth) {
  if (depth > kMostNesting)
    tokens_.refuse(tokens_.peek().text, fmt::format("a type may nest up to {} levels deep", kMostNesting));
  if (tokens_.is_at_any({"array", "map", "struct"})) return nested_type(depth + 1);
  if (tokens_.accept("binary")) return {.kind = ColumnType::Kind::kBinary};
  return *queries_.type();
}

ColumnType StatementParser::nested_type(std::size_t depth) {
  using Kind = ColumnType::Kind;
  const std::string word = loose_name(tokens_.take().text);
  ColumnType type{.kind = word == "array" ? Kind::kList : word == "map" ? Kind::kMap : Kind::kStruct};
  tokens_.expect("<");
  if (type.kind == Kind::kList) {
    type.children.push_back(as_child(column_type(depth), "element"));
  } else if (type.kind == Kind::kMap) {
    ColumnType entry{.kind = Kind::kStruct, .children = {as_child(column_type(depth), "key", false)}};
    tokens_.expect(",");
    entry.children.push_back(as_child(column_type(depth), "value"));
    type.children.push_back(as_child(std::move(entry), "entries", false));
  } else {
    do {
      Name field = tokens_.take_name("a field's name");
      tokens_.accept(":");
      type.children.push_back(as_child(column_type(depth), std::move(field.word)));
      column_remarks();
    } while (tokens_.accept(","));
  }
  tokens_.expect(">");
  return type;
}

void StatementParser::column_remarks() {
  for (;;) {
    tokens_.refuse_unsupported({"default", "generated", "check"});
    if (tokens_.accept("comment")) {
      text("a comment");
    } else if (!tokens_.accept({"not", "null"})) {
      return;
    }
  }
}

std::vector<ColumnDefinition> StatementParser::column_definitions() {
  std::vector<ColumnDefinition> columns;
  tokens_.expect("(");
  do {
    if (tokens_.is_at("key", 1)) tokens_.refuse_unsupported({"primary", "foreign"});
    ColumnDefinition& column = columns.emplace_back(ColumnDefinition{tokens_.take_name("a column's name")});
    if (tokens_.is_at("(")) tokens_.refuse(column.name.text, capitals(column.name.word) + "(...) is not supported");
    if (!tokens_.is_at_any({",", ")", "comment"})) column.type = column_type(0);
    column_remarks();
  } while (tokens_.accept(","));
  tokens_.expect(")");
  return columns;
}

std::vector<Property> StatementParser::properties() {
  std::vector<Property> list;
  tokens_.expect("(");
  do {
    const std::string_view first = tokens_.peek().text;
    Property& property = list.emplace_back();
    if (is_quoted(tokens_.peek())) {
      property.key = loose_name(unquoted(tokens_.take()));
    } else {
      queries_.qualified_name("a property");
      property.key = loose_name(tokens_.since(first));
      std::erase(property.key, '`');
    }
    tokens_.accept("=");
    const bool is_bare = tokens_.peek().kind == Token::Kind::kNumber || tokens_.is_at_any({"true", "false"});
    property.value = is_bare ? std::string(tokens_.take().text) : text("a value").word;
    property.text = tokens_.since(first);
  } while (tokens_.accept(","));
  tokens_.expect(")");
  return list;
}

void StatementParser::row_format(Storage& storage) {
  if (tokens_.accept("serde")) {
    storage.serde = text("a class");
    return;
  }
  storage.serde = {"LazySimpleSerDe", tokens_.peek().text};
  tokens_.expect("delimited");
  const auto read = [&](std::initializer_list<std::string_view> words, const char* key) {
    const std::string_view first = tokens_.peek().text;
    if (!tokens_.accept(words)) return false;
    storage.properties.push_back({key, text("a text").word, tokens_.since(first)});
    return true;
  };
  while (read({"fields", "terminated", "by"}, "field.delim") || read({"escaped", "by"}, "escape.delim") ||
         read({"collection", "items", "terminated", "by"}, "collection.delim") ||
         read({"map", "keys", "terminated", "by"}, "mapkey.delim") ||
         read({"lines", "terminated", "by"}, "line.delim") ||
         read({"null", "defined", "as"}, "serialization.null.format")) {
  }
}

bool StatementParser::storage_clause(Storage& storage) {
  const std::string_view first = tokens_.peek().text;
  const auto once = [&](std::optional<Name>& clause) -> std::optional<Name>& {
    if (clause) tokens_.refuse(first, capitals(tokens_.since(first)) + " is given twice");
    return clause;
  };
  if (tokens_.accept("using")) {
    std::optional<Name>& source = once(storage.source);
    source = queries_.qualified_name("a format").back();
  } else if (tokens_.accept({"row", "format"})) {
    once(storage.serde);
    row_format(storage);
  } else if (tokens_.accept({"stored", "as", "inputformat"})) {
    std::optional<Name>& format = once(storage.stored_as);
    format = text("a class");
    if (tokens_.accept("outputformat")) text("a class");
  } else if (tokens_.accept({"stored", "as"})) {
    std::optional<Name>& format = once(storage.stored_as);
    format = tokens_.take_name("a format");
  } else if (tokens_.accept("location")) {
    std::optional<Name>& location = once(storage.location);
    location = text("a path");
  } else if (tokens_.accept("options") || tokens_.accept("tblproperties") ||
             tokens_.accept({"with", "serdeproperties"})) {
    std::ranges::move(properties(), std::back_inserter(storage.properties));
  } else if (tokens_.accept({"stored", "by"})) {
    tokens_.refuse(first, "STORED BY is not supported");
  } else {
    return false;
  }
  return true;
}

void StatementParser::pass_parentheses() {
  if (tokens_.distance_to_partner() == 0) tokens_.refuse_next("a list in parentheses");
  for (std::size_t left = tokens_.distance_to_partner() + 1; left != 0; --left) tokens_.take();
}

// These say how a writer spreads the rows over files, which changes no row.
bool StatementParser::passed_clause() {
  if (tokens_.accept("comment")) {
    text("a comment");
  } else if (tokens_.accept({"clustered", "by"})) {
    pass_parentheses();
    if (tokens_.accept({"sorted", "by"})) pass_parentheses();
    tokens_.expect("into");
    if (tokens_.peek().kind != Token::Kind::kNumber) tokens_.refuse_next("a number");
    tokens_.take();
    tokens_.expect("buckets");
  } else if (tokens_.accept({"cluster", "by"})) {
    pass_parentheses();
  } else if (tokens_.accept({"skewed", "by"})) {
    pass_parentheses();
    tokens_.expect("on");
    pass_parentheses();
    if (tokens_.is_at("directories", 2)) tokens_.refuse(tokens_.peek().text, "STORED AS DIRECTORIES is not supported");
  } else {
    return false;
  }
  return true;
}

TableDefinition StatementParser::table_definition() {
  TableDefinition table;
  if (tokens_.accept("like")) {
    table.like = table_name();
  } else if (tokens_.is_at("(") && !tokens_.is_at_subquery()) {
    table.columns = column_definitions();
  }
  for (bool goes_on = true; goes_on;) {
    if (table.partitions.empty() && !table.like && tokens_.accept({"partitioned", "by"})) {
      table.partitions = column_definitions();
    } else {
      goes_on = storage_clause(table.storage) || passed_clause();
    }
  }
  const bool has_query =
      !table.like && (tokens_.accept("as") || tokens_.is_at_any({"select", "with"}) || tokens_.is_at_subquery());
  if (has_query) table.query = std::make_shared<const Query>(queries_.query());
  return table;
}

}  // namespace saltjoin::sql
