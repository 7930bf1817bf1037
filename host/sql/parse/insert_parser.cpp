// INSERT, alone or after WITH, and Hive's multi-insert, in which one FROM comes before several of them.
#include "sql/parse/statement_parser.hpp"

namespace saltjoin::sql {

bool StatementParser::is_at_inserts() const {
  if (!tokens_.is_at_any({"with", "from"})) return tokens_.is_at("insert");
  for (std::size_t ahead = 0; tokens_.peek(ahead).kind != Token::Kind::kEnd; ++ahead) {
    if (tokens_.is_at_insert(ahead)) return true;
  }
  return false;
}

// A number keeps its spelling, as in Hive, so that hr=07 of a text column is the folder hr=07.
std::optional<std::string> StatementParser::partition_constant() {
  if (tokens_.accept("null")) return std::nullopt;
  if (tokens_.is_at_any({"true", "false"})) return loose_name(tokens_.take().text);
  std::string sign = tokens_.accept("-") ? "-" : "";
  if (tokens_.peek().kind == Token::Kind::kNumber) return sign.append(tokens_.take().text);
  if (!sign.empty()) tokens_.refuse_next("a number");
  if (tokens_.is_at_any({"date", "timestamp"})) tokens_.take();
  return text("a constant").word;
}

std::vector<PartitionItem> StatementParser::partition_items() {
  std::vector<PartitionItem> items;
  tokens_.expect("(");
  do {
    PartitionItem& item = items.emplace_back(PartitionItem{tokens_.take_name("a partition column")});
    item.is_static = tokens_.accept("=");
    if (item.is_static) item.value = partition_constant();
  } while (tokens_.accept(","));
  tokens_.expect(")");
  return items;
}

InsertClause StatementParser::insert_head() {
  const std::string_view first = tokens_.peek().text;
  tokens_.expect("insert");
  InsertClause insert{.overwrites = tokens_.accept("overwrite")};
  if (!insert.overwrites && !tokens_.accept("into")) tokens_.refuse_next("INTO or OVERWRITE");
  insert.is_local = insert.overwrites && tokens_.accept({"local", "directory"});
  if (insert.overwrites && (insert.is_local || tokens_.accept("directory"))) {
    if (!tokens_.is_at("using")) insert.storage.location = text("a path");
    insert.text = tokens_.since(first);
    while (storage_clause(insert.storage)) {
    }
    return insert;
  }
  tokens_.accept("table");
  insert.table = table_name();
  insert.text = tokens_.since(first);
  if (tokens_.accept("partition")) insert.partition = partition_items();
  insert.skips_existing = insert.overwrites && !insert.partition.empty() && tokens_.accept({"if", "not", "exists"});
  if (tokens_.is_at("replace")) tokens_.refuse(tokens_.peek().text, "REPLACE WHERE is not supported");
  insert.matches_by_name = tokens_.accept({"by", "name"});
  if (!insert.matches_by_name) insert.columns = queries_.column_list();
  return insert;
}

std::vector<InsertClause> StatementParser::inserts() {
  const std::vector<NamedQuery> with = queries_.with_clause();
  const std::optional<From> source = tokens_.accept("from") ? std::optional(queries_.leading_from()) : std::nullopt;
  std::vector<InsertClause> all;
  do {
    InsertClause& insert = all.emplace_back(insert_head());
    Query query = source ? queries_.query_from(*source) : queries_.query();
    if (!with.empty())
      query = {.kind = Query::Kind::kNested, .text = query.text, .with = with, .inputs = {std::move(query)}};
    insert.query = std::make_shared<const Query>(std::move(query));
  } while (source && tokens_.is_at("insert"));
  return all;
}

}  // namespace saltjoin::sql
