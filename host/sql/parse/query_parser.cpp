// A query and its clauses, other than FROM.
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sql/parse/parser.hpp"

namespace saltjoin::sql {
namespace {

constexpr std::size_t kMostGroupingSets = 4096;

// Each unit is some columns that come and go together.
GroupingSets rollup_of(const GroupingSets& units) {
  GroupingSets sets{{}};
  for (const std::vector<std::size_t>& unit : units) {
    std::vector<std::size_t> set = sets[0];
    set.insert(set.end(), unit.begin(), unit.end());
    sets.insert(sets.begin(), std::move(set));
  }
  return sets;
}

GroupingSets product_of(const GroupingSets& first, const GroupingSets& second) {
  GroupingSets sets;
  for (const std::vector<std::size_t>& one : first) {
    for (const std::vector<std::size_t>& other : second)
      std::ranges::copy(other, std::back_inserter(sets.emplace_back(one)));
  }
  return sets;
}

GroupingSets cube_of(const GroupingSets& units) {
  GroupingSets sets{{}};
  for (const std::vector<std::size_t>& unit : units) sets = product_of(sets, {unit, {}});
  return sets;
}

std::size_t size_of_cube(std::size_t units) { return std::size_t{1} << std::min<std::size_t>(units, 32); }

}  // namespace

Names Parser::qualified_name(std::string_view what) {
  Names parts;
  do {
    parts.push_back(tokens_.take_name(what));
  } while (tokens_.accept("."));
  return parts;
}

Names Parser::column_list() {
  Names names;
  if (tokens_.is_at_subquery() || !tokens_.accept("(")) return names;
  do {
    names.push_back(tokens_.take_name("a column's name"));
    column_names.insert(loose_name(names.back().word));
  } while (tokens_.accept(","));
  tokens_.expect(")");
  return names;
}

std::shared_ptr<const Query> Parser::subquery() {
  tokens_.expect("(");
  auto inside = std::make_shared<const Query>(query());
  tokens_.expect(")");
  return inside;
}

std::vector<NamedQuery> Parser::with_clause() {
  std::vector<NamedQuery> with;
  if (!tokens_.accept("with")) return with;
  if (!tokens_.is_at("as", 1)) tokens_.refuse_unsupported({"recursive"});
  do {
    NamedQuery& named = with.emplace_back(NamedQuery{tokens_.take_name("a name for the query"), column_list()});
    tokens_.accept("as");
    named.query = subquery();
  } while (tokens_.accept(","));
  return with;
}

From Parser::leading_from() {
  const std::size_t outer_items = std::exchange(from_items_, 0);
  From source = from();
  from_items_ = outer_items;
  return source;
}

Query Parser::query_from(const From& source) {
  const std::string_view first = tokens_.peek().text;
  Query whole{.select = std::make_shared<const Select>(select(&source))};
  query_clauses(whole);
  whole.text = tokens_.since(first);
  return whole;
}

Query Parser::query() {
  const Level level(*this);
  const std::string_view first = tokens_.peek().text;
  std::vector<NamedQuery> with = with_clause();
  Query whole = set_operations(false);
  whole.with = std::move(with);
  query_clauses(whole);
  whole.text = tokens_.since(first);
  return whole;
}

// INTERSECT binds more tightly than the others. Unions of one kind become one node.
Query Parser::set_operations(bool binds_tightly) {
  const std::string_view first = tokens_.peek().text;
  const auto operand = [&] { return binds_tightly ? query_primary() : set_operations(true); };
  Query left = operand();
  for (std::size_t height = 0;
       binds_tightly ? tokens_.is_at("intersect") : tokens_.is_at_any({"union", "except", "minus"});) {
    Query both{binds_tightly            ? Query::Kind::kIntersect
               : tokens_.is_at("union") ? Query::Kind::kUnion
                                        : Query::Kind::kExcept};
    const std::string_view word = tokens_.take().text;
    if (!tokens_.accept("distinct")) both.keeps_duplicates = tokens_.accept("all");
    if (tokens_.is_at("by")) tokens_.refuse(word, capitals(word) + " BY NAME is not supported");
    if (left.kind != Query::Kind::kUnion || both.kind != left.kind || both.keeps_duplicates != left.keeps_duplicates) {
      if (++height > kMostNesting)
        tokens_.refuse(word, fmt::format("a query may nest up to {} levels deep", kMostNesting));
      both.inputs.push_back(std::move(left));
      left = std::move(both);
    }
    left.inputs.push_back(operand());
    left.text = tokens_.since(first);
  }
  return left;
}

Query Parser::query_primary() {
  const std::string_view first = tokens_.peek().text;
  Query primary;
  if (tokens_.accept("(")) {
    primary.kind = Query::Kind::kNested;
    primary.inputs.push_back(query());
    tokens_.expect(")");
  } else if (tokens_.is_at("values")) {
    primary = values();
    if (alias()) primary.column_names = column_list();
  } else if (tokens_.accept("from")) {
    const From source = leading_from();
    primary.select = std::make_shared<const Select>(select(&source));
  } else {
    tokens_.refuse_unsupported({"table"});
    primary.select = std::make_shared<const Select>(select());
  }
  primary.text = tokens_.since(first);
  return primary;
}

Query Parser::values() {
  const std::string_view first = tokens_.take().text;
  Query list{Query::Kind::kValues};
  do {
    Syntax row = expression();
    if (row.kind != Syntax::Kind::kRow) row = {.kind = Syntax::Kind::kRow, .text = row.text, .operands = {row}};
    list.rows.push_back(std::move(row));
    // After a comma, a table may follow the list.
  } while (tokens_.is_at(",") && (list.rows.back().text[0] != '(' || tokens_.is_at("(", 1)) && tokens_.accept(","));
  list.text = tokens_.since(first);
  return list;
}

void Parser::query_clauses(Query& query) {
  if (tokens_.accept({"order", "by"}) || tokens_.accept({"cluster", "by"})) query.order = sort_items();
  if (tokens_.accept({"distribute", "by"})) expressions();
  if (query.order.empty() && tokens_.accept({"sort", "by"})) query.order = sort_items();
  if (tokens_.accept("offset")) query.offset = expression();
  if (tokens_.accept("limit") && !tokens_.accept("all")) query.limit = expression();
  if (!query.offset && query.limit && tokens_.accept(",")) query.offset = std::exchange(query.limit, expression());
  if (!query.offset && tokens_.accept("offset")) query.offset = expression();
  tokens_.refuse_unsupported({"fetch", "for", "into", "window"});
}

std::vector<SortItem> Parser::sort_items() {
  std::vector<SortItem> items;
  do {
    SortItem& item = items.emplace_back(SortItem{expression()});
    if (!tokens_.accept("asc")) item.descending = tokens_.accept("desc");
    if (tokens_.accept({"nulls", "first"})) {
      item.nulls_first = true;
    } else if (tokens_.accept({"nulls", "last"})) {
      item.nulls_first = false;
    }
  } while (tokens_.accept(","));
  return items;
}

std::optional<Name> Parser::alias() {
  if (tokens_.accept("as")) return tokens_.take_name("a name");
  const Token::Kind kind = tokens_.peek().kind;
  const bool is_keyword =
      tokens_.is_at("by", 1) || tokens_.is_at_insert() ||
      tokens_.is_at_any({"anti",   "asof",      "cross", "except", "fetch",   "for",   "from",   "full",  "having",
                         "inner",  "intersect", "into",  "join",   "lateral", "left",  "limit",  "minus", "natural",
                         "offset", "on",        "outer", "pivot",  "qualify", "right", "select", "semi",  "tablesample",
                         "union",  "unpivot",   "using", "where",  "window",  "group", "order"});
  if (is_keyword || (kind != Token::Kind::kWord && kind != Token::Kind::kQuotedName)) return std::nullopt;
  return tokens_.take_name("a name");
}

// As in Hive, FROM may have come before it.
Select Parser::select(const From* source) {
  tokens_.expect("select");
  Select select;
  if (!tokens_.accept("all")) select.is_distinct = tokens_.accept("distinct");
  if (tokens_.is_at("on"))
    tokens_.refuse(tokens_.peek().text, "DISTINCT ON is not supported; QUALIFY row_number() OVER (...) = 1 does that");
  if (tokens_.peek(1).kind == Token::Kind::kNumber) tokens_.refuse_unsupported({"top"});
  do {
    Select::Item& item = select.items.emplace_back(Select::Item{expression()});
    if (tokens_.is_at("(", 1) && tokens_.accept("as")) {
      item.aliases = column_list();
    } else if (item.value.kind != Syntax::Kind::kStar) {
      item.alias = alias();
    }
  } while (tokens_.accept(","));
  if (source != nullptr) {
    select.from = *source;
  } else if (tokens_.accept("from")) {
    select.from = leading_from();
  }
  if (tokens_.accept("where")) select.where = expression();
  if (tokens_.accept({"group", "by"})) group_by(select);
  if (tokens_.accept("having")) select.having = expression();
  if (tokens_.accept("qualify")) select.qualify = expression();
  if (tokens_.accept("window")) {
    do {
      Name name = tokens_.take_name("a name for the window");
      tokens_.expect("as");
      select.windows.emplace_back(std::move(name), window());
    } while (tokens_.accept(","));
  }
  if (!select.qualify && tokens_.accept("qualify")) select.qualify = expression();
  return select;
}

void Parser::check_sets(std::size_t count) const {
  if (count > kMostGroupingSets)
    tokens_.refuse(tokens_.peek().text, fmt::format("a GROUP BY may have up to {} grouping sets", kMostGroupingSets));
}

void Parser::group_by(Select& select) {
  select.sets = {{}};
  select.groups_by_all = tokens_.accept("all");
  if (select.groups_by_all) return;
  do {
    const GroupingSets sets = grouping_element(select);
    check_sets(select.sets.size() * sets.size());
    select.sets = product_of(select.sets, sets);
  } while (tokens_.accept(","));

  // Hive's forms follow a plain list.
  if (select.sets.size() != 1) return;
  GroupingSets units;
  for (const std::size_t group : select.sets[0]) units.push_back({group});
  if (tokens_.accept({"with", "rollup"})) {
    check_sets(units.size());
    select.sets = rollup_of(units);
  } else if (tokens_.accept({"with", "cube"})) {
    check_sets(size_of_cube(units.size()));
    select.sets = cube_of(units);
  } else if (tokens_.is_at("grouping")) {
    select.sets = grouping_element(select);
  }
}

GroupingSets Parser::grouping_element(Select& select) {
  const Level level(*this);
  const bool is_rollup = tokens_.accept({"rollup", "("});
  const bool is_cube = !is_rollup && tokens_.accept({"cube", "("});
  if (!is_rollup && !is_cube && !tokens_.accept({"grouping", "sets", "("})) return {group_list(select)};
  GroupingSets sets;
  do {
    std::ranges::move(is_rollup || is_cube ? GroupingSets{group_list(select)} : grouping_element(select),
                      std::back_inserter(sets));
    check_sets(is_cube ? size_of_cube(sets.size()) : sets.size());
  } while (tokens_.accept(","));
  tokens_.expect(")");
  return is_rollup ? rollup_of(sets) : is_cube ? cube_of(sets) : sets;
}

std::vector<std::size_t> Parser::group_list(Select& select) {
  if (tokens_.accept({"(", ")"})) return {};
  Syntax item = expression();
  std::vector<Syntax> items = item.kind == Syntax::Kind::kRow ? std::move(item.operands) : std::vector{item};
  std::vector<std::size_t> numbers(items.size());
  std::iota(numbers.begin(), numbers.end(), select.groups.size());
  std::ranges::move(items, std::back_inserter(select.groups));
  return numbers;
}

}  // namespace saltjoin::sql
